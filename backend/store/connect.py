"""Reaching Redis: the one at REDIS_URL, or the private one in the data directory."""

import socket
import zlib
from pathlib import Path
from typing import Any

from redis import ConnectionPool, Redis, UnixDomainSocketConnection, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.store.socket_path import get_short_socket_path

OUTAGES = exceptions.ConnectionError, exceptions.TimeoutError
CONNECT_TIMEOUT_SECONDS = 5
REPLY_TIMEOUT_SECONDS = 60


class _PrivateConnection(UnixDomainSocketConnection):
    """Shortens `socket_path` on every connect, because its symlink in the temporary directory can be cleaned up."""

    def __init__(self, socket_path: Path, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._socket_path = socket_path

    def _connect(self) -> socket.socket:
        self.path = str(get_short_socket_path(self._socket_path))
        return super()._connect()  # type: ignore[no-untyped-call,no-any-return]


def studio_tag(studio_url: str) -> str:
    """For the names of what belongs to one Label Studio, and to no one project."""
    return f"{zlib.crc32(studio_url.encode()):x}"


def private_socket_link(environment: Environment) -> Path:
    """Return the path of the private Redis's socket. It is a symlink if an earlier release started the server."""
    return environment.folder("redis") / "socket"


def open_private_redis(socket_path: Path, timeout_seconds: float = REPLY_TIMEOUT_SECONDS, retries: int = 1) -> Redis:
    """Return a client of the server at `socket_path`, which may be of any length."""
    pool = ConnectionPool(
        connection_class=_PrivateConnection,
        socket_path=socket_path,
        path=str(get_short_socket_path(socket_path)),
        socket_timeout=timeout_seconds,
        socket_connect_timeout=CONNECT_TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), retries),
    )
    return Redis.from_pool(pool)


def open_redis(environment: Environment) -> Redis:
    """Connects on first use."""
    if environment.redis_url is None:
        return open_private_redis(private_socket_link(environment))
    try:
        return Redis.from_url(
            environment.redis_url.get_secret_value(),
            socket_timeout=REPLY_TIMEOUT_SECONDS,
            socket_connect_timeout=CONNECT_TIMEOUT_SECONDS,
        )
    except ValueError:
        raise SurelabelError("REDIS_URL is not a Redis address. It looks like redis://host:6379/0.") from None


def format_redis_error(error: Exception) -> str:
    """Return the message without the arguments that Redis echoes: those of HELLO include the password."""
    return str(error).partition(", with args beginning with")[0].rstrip(". ")
