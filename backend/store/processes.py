"""Which routers and workers are running. Each subscribes to a channel of its own, which ends however it does."""

import os
import socket
import time
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from redis import Redis, RedisError

from backend.store.connect import studio_tag

PING_SECONDS = 5


class Process(NamedTuple):
    name: str
    host: str


def stay_listed(redis: Redis, studio_url: str, name: str) -> NoReturn:
    channel = f"{_prefix(redis, studio_url)}{name}:{socket.gethostname()}:{os.getpid()}"
    while True:
        with suppress(RedisError), redis.pubsub() as subscription:
            subscription.subscribe(channel)
            while True:
                while subscription.get_message(timeout=PING_SECONDS):
                    pass
                subscription.ping()  # finds a connection that broke in silence
        time.sleep(1)


def running_processes(redis: Redis, studio_url: str) -> list[Process]:
    prefix = _prefix(redis, studio_url)
    channels: Any = redis.pubsub_channels(f"{prefix}*")
    return [Process(*channel.decode().removeprefix(prefix).split(":")[:2]) for channel in channels]


def _prefix(redis: Redis, studio_url: str) -> str:
    """A server's numbered databases share their channels."""
    return f"surelabel:running:{redis.get_connection_kwargs().get('db', 0)}:{studio_tag(studio_url)}:"
