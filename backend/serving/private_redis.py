"""The lifecycle of the private Redis: at most one server for a data directory, running while any process uses it.

Three lock files are in its directory. The kernel releases each when its holders exit, however they do.

- `server.lock` is held by the server process. Whether a server runs is never inferred from its replies.
- `clients.lock` is shared by `serve` and the commands. The last one to release it stops the server.
- `starting.lock` serializes starts and stops. Earlier releases take it too, but neither of the others.
"""

import logging
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from filelock import FileLock, Timeout
from redis import Redis, RedisError, ResponseError
from redis.exceptions import BusyLoadingError

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.serving.flock import is_locked, release_lock, try_lock
from backend.serving.redis_process import LOG_NAME, find_server_pids, spawn_server
from backend.store.connect import format_redis_error, open_private_redis, open_redis, private_socket_link
from backend.store.socket_path import get_short_socket_path, remove_socket_alias

log = logging.getLogger(__name__)

POLL_INTERVAL_SECONDS = 0.01
STOP_RETRY_INTERVAL_SECONDS = 1


class Timeouts(NamedTuple):
    """In seconds."""

    lock: float = 90  # longer than another process's `stop` and `start` together
    start: float = 30
    reply: float = 60
    load: float = 600
    stop: float = 30


DEFAULT_TIMEOUTS = Timeouts()


class PrivateRedis:
    """One client's use of the server. Does nothing when REDIS_URL is set."""

    def __init__(self, environment: Environment, timeouts: Timeouts = DEFAULT_TIMEOUTS) -> None:
        self.environment, self._timeouts = environment, timeouts
        self._process: subprocess.Popen[bytes] | None = None
        self._client_lock: BinaryIO | None = None

    def ensure_running(self) -> None:
        """Register as a client, start the server unless one runs, and wait until it has loaded its data."""
        if self.environment.redis_url:
            return
        with self._lock_lifecycle():
            self._client_lock = self._client_lock or try_lock(self._directory / "clients.lock", shared=True)
            if not self._is_listening():
                if self._has_locked_server():  # its socket was deleted, and only a restart binds a new one
                    self._stop_server()
                self._start_server()
        self._wait_until_loaded()

    def stop(self, include_unlocked: bool = False) -> None:
        """Unregister, and stop the server if no other client remains.

        include_unlocked: also stop a server of an earlier release, whose clients cannot be counted.
        """
        if self._client_lock is None:
            return
        release_lock(self._client_lock)
        self._client_lock = None
        try:
            with self._lock_lifecycle():
                if is_locked(self._directory / "clients.lock"):
                    return
                if self._has_locked_server() or (include_unlocked and self._is_listening()):
                    self._stop_server()
                remove_socket_alias(self._socket_path)
        except SurelabelError as error:  # must not replace the caller's result or exception
            log.warning("%s", error)

    @property
    def _socket_path(self) -> Path:
        return private_socket_link(self.environment)

    @property
    def _directory(self) -> Path:
        return self._socket_path.parent

    @contextmanager
    def _lock_lifecycle(self) -> Iterator[None]:
        path = self._directory / "starting.lock"
        try:
            with FileLock(path, timeout=self._timeouts.lock):
                yield
        except Timeout:
            hint = "Resume or stop the Surelabel process that holds it."
            raise SurelabelError(f"Timed out after {self._timeouts.lock:g} s acquiring {path}. {hint}") from None
        except OSError as error:
            hint = "Check its permissions and free space."
            raise SurelabelError(f"Cannot run Redis in {path.parent}: {error}. {hint}") from None

    def _is_child_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def _has_locked_server(self) -> bool:
        return self._is_child_running() or is_locked(self._directory / "server.lock")

    def _is_listening(self) -> bool:
        path = self._socket_path
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            try:
                # The symlink of an earlier release leads to the temporary directory, where any user can reuse a name.
                if path.is_symlink() and path.readlink().parent.lstat().st_uid != os.getuid():
                    return False
                probe.connect(str(get_short_socket_path(path)))
            except BlockingIOError:  # its backlog is full
                return True
            except OSError:
                return False
        return True

    def _start_server(self) -> None:
        lock = try_lock(self._directory / "server.lock")
        try:
            if (pids := find_server_pids(self._directory)) or lock is None:
                raise SurelabelError(
                    f"Another Redis{_format_pids(pids)} is using {self._directory}, and its socket is unreachable. "
                    "Stop `surelabel serve`, send that process SIGTERM if it remains, and retry."
                )
            self._socket_path.unlink(missing_ok=True)
            self._process = spawn_server(self._socket_path, lock)
        finally:
            if lock:
                lock.close()  # without unlocking: the server has a copy of the descriptor
        if not _wait_until(lambda: self._is_listening() or not self._is_child_running(), self._timeouts.start):
            raise self._build_error(f"Timed out after {self._timeouts.start:g} s waiting for Redis to listen")
        if not self._is_child_running():
            raise self._build_error("Redis did not start")

    def _wait_until_loaded(self) -> None:
        with open_private_redis(self._socket_path, self._timeouts.reply, retries=0) as redis:
            try:
                is_loaded = _wait_until(lambda: _has_loaded(redis), self._timeouts.load)
            except RedisError as error:
                raise self._build_error(f"Redis does not answer: {format_redis_error(error)}") from None
        if not is_loaded:
            raise self._build_error(f"Timed out after {self._timeouts.load:g} s waiting for Redis to load its data")

    def _stop_server(self) -> None:
        """Never sends SIGKILL, which would lose the writes that are not yet in the append-only file."""
        deadline = time.monotonic() + self._timeouts.stop
        while time.monotonic() < deadline:  # Redis refuses to stop while it writes its first append-only file
            self._request_shutdown()
            if _wait_until(
                lambda: not (self._has_locked_server() or self._is_listening()), STOP_RETRY_INTERVAL_SECONDS
            ):
                self._remove_socket_symlink()
                return
        server = f"Redis{_format_pids(find_server_pids(self._directory))}"
        raise self._build_error(f"Timed out after {self._timeouts.stop:g} s waiting for {server} to stop")

    def _request_shutdown(self) -> None:
        if self._process and self._is_child_running():
            self._process.terminate()
        elif self._is_listening():  # also reaches a server in another PID namespace
            with open_private_redis(self._socket_path, STOP_RETRY_INTERVAL_SECONDS, 0) as redis, suppress(RedisError):
                redis.shutdown()
        else:
            for pid in find_server_pids(self._directory):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)

    def _remove_socket_symlink(self) -> None:
        """Clean up after a server of an earlier release, which holds no lock to wait for."""
        if self._socket_path.is_symlink():
            _wait_until(lambda: not find_server_pids(self._directory), self._timeouts.stop)
            with suppress(OSError):
                self._socket_path.readlink().parent.rmdir()
            self._socket_path.unlink()

    def _build_error(self, message: str) -> SurelabelError:
        return SurelabelError(f"{message}. See {self._directory / LOG_NAME}, and check the free disk space.")


@contextmanager
def redis_for_command(environment: Environment) -> Iterator[Redis]:
    """The server's Redis. If `serve` is not running, the private one is started for as long as the command needs it."""
    private = PrivateRedis(environment)
    try:
        private.ensure_running()
        with open_redis(environment) as redis:
            yield redis
    except RedisError as error:
        hint = "Check REDIS_URL." if environment.redis_url else "Try again."
        if str(error).startswith("MISCONF"):
            hint = "Free some space on its disk."
        raise SurelabelError(f"Redis failed: {format_redis_error(error)}. {hint}") from None
    finally:
        private.stop()


def _has_loaded(redis: Redis) -> bool:
    try:
        redis.ping()
    except BusyLoadingError:
        return False
    except ResponseError:  # such as MISCONF on a full disk, when reads still work
        pass
    return True


def _wait_until(condition: Callable[[], bool], timeout_seconds: float) -> bool:
    """Return whether `condition` became true within `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_INTERVAL_SECONDS)
    return True


def _format_pids(pids: list[int]) -> str:
    return f" (pid {', '.join(map(str, pids))})" if pids else ""
