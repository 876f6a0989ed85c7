import os
import resource
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from filelock import FileLock
from redis import Redis, ResponseError

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.serving import redis_process
from backend.serving.flock import is_locked
from backend.serving.private_redis import PrivateRedis, Timeouts, redis_for_command
from backend.store.connect import open_redis, private_socket_link
from tests.backend.serving.redis_servers import run_server
from tests.waiting import wait_until

LONG_NAME = ", ".join(["a long name"] * 10)
# Increments a counter, prints the server's pid, and stays a client until its standard input closes.
CLIENT_SCRIPT = """
import sys
from backend.environment import Environment
from backend.serving.private_redis import redis_for_command
with redis_for_command(Environment(surelabel_data_dir=sys.argv[1], redis_url=None)) as redis:
    redis.incr("counter")
    print(redis.info()["process_id"], flush=True)
    sys.stdin.read()
    redis.incr("counter")
"""


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def get_pid(redis):
    return redis.info()["process_id"]


def list_servers(environment):
    """Return the pids of the processes in the Redis directory, found independently of the code under test."""
    directory = str(environment.folder("redis").resolve())
    return [process.pid for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == directory]


def start_client(environment, **variables):
    command = [sys.executable, "-c", CLIENT_SCRIPT, str(environment.folder())]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, env=os.environ | variables, text=True, **pipes)


def finish_client(client):
    _, errors = client.communicate(timeout=60)
    assert client.returncode == 0, errors


def kill_client_of_new_server(environment):
    """Return the pid of a server whose parent was killed."""
    with start_client(environment) as client:
        pid = int(client.stdout.readline())
        client.kill()
    return pid


def is_rejecting_writes(redis):
    try:
        redis.set("filler", "x" * 1000)
    except ResponseError as error:
        return str(error).startswith("MISCONF")
    return False


@contextmanager
def run_unlocked_server(environment):
    """Run a server as commit a2ff788 does: without a lock, and with a symlink to a socket in a temporary directory."""
    socket_path = Path(tempfile.mkdtemp()) / "redis.sock"
    private_socket_link(environment).symlink_to(socket_path)
    try:
        with run_server(environment.folder("redis"), "port 0", f"unixsocket {socket_path}") as process:
            wait_until(socket_path.exists)
            yield process
    finally:
        shutil.rmtree(socket_path.parent, ignore_errors=True)


@pytest.fixture
def temporary_directory(monkeypatch):
    """This process's temporary directory, with a path short enough for sockets."""
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        monkeypatch.setattr(tempfile, "tempdir", directory)
        yield Path(directory)


@pytest.fixture(params=["short", LONG_NAME], ids=["short path", "long path"])
def environment(request, temporary_directory):
    with tempfile.TemporaryDirectory(dir="/tmp") as directory:
        environment = Environment(surelabel_data_dir=Path(directory) / request.param, redis_url=None)
        yield environment
        leaked = list_servers(environment)
        for pid in leaked:
            os.kill(pid, signal.SIGKILL)
    assert leaked == []


def test_only_this_user_can_reach_it(environment, temporary_directory):
    with redis_for_command(environment) as redis:
        socket = private_socket_link(environment).resolve()
        assert redis.config_get("port") == {"port": "0"}
        assert (get_mode(socket), get_mode(socket.parent), get_mode(environment.folder())) == (0o600, 0o700, 0o700)
        assert Redis.from_url(f"unix://{redis.get_connection_kwargs()['path']}").ping()
    assert not socket.exists()
    assert list(temporary_directory.iterdir()) == []


def test_data_outlives_the_server(environment):
    with redis_for_command(environment) as redis:
        redis.set("answer", "cat")
    with redis_for_command(environment) as redis:
        assert redis.get("answer") == b"cat"


def test_a_command_leaves_a_running_server_running(environment):
    with redis_for_command(environment) as served:
        with redis_for_command(environment) as redis:
            redis.set("answer", "dog")
        assert served.get("answer") == b"dog"


def test_the_server_outlives_the_client_that_started_it_while_another_remains(environment):
    first = start_client(environment)
    pid = int(first.stdout.readline())
    with redis_for_command(environment) as redis:
        finish_client(first)  # times out if the server has inherited its pipes
        assert (get_pid(redis), redis.get("counter")) == (pid, b"2")


def test_concurrent_clients_lose_no_write(environment):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: finish_client(start_client(environment)), range(4)))
    with redis_for_command(environment) as redis:
        assert redis.get("counter") == b"8"


def test_the_lock_is_held_until_the_server_exits_after_its_parent_is_killed(environment):
    pid, lock = kill_client_of_new_server(environment), environment.folder("redis") / "server.lock"
    assert is_locked(lock)
    with redis_for_command(environment) as redis:
        assert list_servers(environment) == [pid]
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not is_locked(lock))
    with redis_for_command(environment) as redis:
        assert redis.get("counter") == b"1"


def test_a_client_with_another_temporary_directory_reaches_the_same_server(environment):
    with tempfile.TemporaryDirectory(dir="/tmp") as private_directory:
        client = start_client(environment, TMPDIR=private_directory)
        pid = int(client.stdout.readline())
    with redis_for_command(environment) as redis:  # the other directory is deleted, so it is invisible
        assert list_servers(environment) == [get_pid(redis)] == [pid]
        finish_client(client)


def test_a_client_reconnects_after_the_temporary_directory_is_cleaned(environment, temporary_directory):
    with redis_for_command(environment) as redis:
        pid = get_pid(redis)
        for path in temporary_directory.iterdir():
            path.unlink()
        redis.connection_pool.disconnect()
        assert get_pid(redis) == pid


@pytest.mark.parametrize("environment", [LONG_NAME], indirect=True)
def test_a_symlink_name_that_is_taken_is_skipped(environment, temporary_directory):
    alias = Path(open_redis(environment).get_connection_kwargs()["path"]).parent
    alias.unlink()
    alias.symlink_to(temporary_directory)
    with redis_for_command(environment) as redis:
        assert Path(redis.get_connection_kwargs()["path"]).samefile(private_socket_link(environment))


def test_a_server_whose_socket_was_deleted_is_restarted_with_its_data(environment):
    client = start_client(environment)
    pid = int(client.stdout.readline())
    private_socket_link(environment).unlink()
    with redis_for_command(environment) as redis:
        assert list_servers(environment) == [get_pid(redis)] != [pid]
        finish_client(client)
        assert redis.get("counter") == b"2"


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_server_that_cannot_write_is_not_duplicated(environment):
    # A file size limit fails writes as a full disk does. The server inherits the mask, so it survives that.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGXFSZ})
    with redis_for_command(environment) as served:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        served.set("answer", "cat")
        pid = get_pid(served)
        limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, limits[1]))
        wait_until(lambda: is_rejecting_writes(served))
        with pytest.raises(SurelabelError, match="Free some space"), redis_for_command(environment) as redis:
            assert list_servers(environment) == [pid]
            assert redis.get("answer") == b"cat"
            redis.set("answer", "dog")
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
        wait_until(lambda: not is_rejecting_writes(served))
    with redis_for_command(environment) as redis:
        assert redis.get("answer") == b"cat"


def test_a_suspended_server_times_out_and_is_not_duplicated(environment, caplog):
    pid = kill_client_of_new_server(environment)
    os.kill(pid, signal.SIGSTOP)
    private = PrivateRedis(environment, Timeouts(reply=0.2, stop=0.2))
    with pytest.raises(SurelabelError, match="Redis does not answer: Timeout"):
        private.ensure_running()
    private.stop()
    assert f"Timed out after 0.2 s waiting for Redis (pid {pid}) to stop" in caplog.text
    assert list_servers(environment) == [pid]
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not list_servers(environment))


def test_waiting_for_another_process_to_start_it_times_out(environment):
    with (
        FileLock(environment.folder("redis") / "starting.lock"),
        pytest.raises(SurelabelError, match=r"Timed out after 0\.2 s acquiring .*starting\.lock"),
    ):
        PrivateRedis(environment, Timeouts(lock=0.2)).ensure_running()


def test_a_corrupt_append_only_file_is_reported_with_the_log(environment):
    with redis_for_command(environment) as redis:
        redis.set("answer", "cat")
    for path in environment.folder("redis").rglob("*.aof"):
        path.write_text("not a command\n")
    with pytest.raises(SurelabelError, match=r"redis\.log"), redis_for_command(environment):
        pass


def test_an_unlocked_server_is_reused_and_only_serve_stops_it(environment):
    with run_unlocked_server(environment) as process:
        with redis_for_command(environment) as redis:
            redis.set("answer", "cat")
        assert list_servers(environment) == [process.pid]
        served = PrivateRedis(environment)
        served.ensure_running()
        served.stop(include_unlocked=True)
        assert process.wait(30) == 0
    with redis_for_command(environment) as redis:
        assert redis.get("answer") == b"cat"


def test_an_unlocked_server_without_a_socket_blocks_a_second_one(environment):
    with run_unlocked_server(environment) as process:
        shutil.rmtree(private_socket_link(environment).readlink().parent)
        with pytest.raises(SurelabelError, match=rf"pid {process.pid}\)"), redis_for_command(environment):
            pass
        assert list_servers(environment) == [process.pid]
    with redis_for_command(environment) as redis:  # replaces the dangling symlink
        assert redis.ping()


@pytest.mark.skipif(not shutil.which("lsof"), reason="needs lsof")
def test_lsof_finds_the_server_where_there_is_no_proc(environment):
    directory = environment.folder("redis")
    with redis_for_command(environment) as redis:
        assert redis_process._find_server_pids_with_lsof(directory) == [get_pid(redis)]
        assert redis_process._find_server_pids_with_lsof(environment.folder()) == []


@pytest.mark.parametrize(("version", "is_chosen"), [("6.0.16", False), ("6.2.0", True), ("10.0.0", True)])
def test_the_demo_extra_replaces_an_executable_that_is_too_old(version, is_chosen, tmp_path, monkeypatch):
    executable = tmp_path / "redis-server"
    executable.write_text(f"#!/bin/sh\necho 'Redis server v={version} sha=00000000:0'\n")
    executable.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (redis_process.find_executable() == str(executable)) == is_chosen


def test_an_unreachable_redis_is_named_without_its_password(tmp_path):
    environment = Environment(surelabel_data_dir=tmp_path, redis_url=f"unix://:hunter2@{tmp_path}/none.sock")
    with pytest.raises(SurelabelError, match="Check REDIS_URL") as error, redis_for_command(environment) as redis:
        redis.ping()
    assert "hunter2" not in str(error.value)
