"""Measuring from outside: memory, Label Studio's log and database, and a flood of webhooks."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.speed.live.shift import Shift
from benchmarks.speed.live.studios import Studio

_WRITE = re.compile(r'"(?:POST /api/predictions|PATCH /api/tasks|DELETE /api/(?:predictions|projects))/')


@contextmanager
def repeating(look: Callable[[], None], seconds: float) -> Iterator[None]:
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(seconds):
            look()

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def memory(pid: int) -> dict[int, int]:
    """Bytes by process, for it and its descendants, with shared pages shared out (PSS)."""
    sizes, root = {}, psutil.Process(pid)
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            sizes[process.pid] = process.memory_full_info().pss
    return sizes


def writes(log: Path) -> int:
    """That Label Studio has served to Surelabel so far. Its own server logs each call twice."""
    return len(set(filter(_WRITE.search, log.read_text().splitlines())))


class Markers:
    """When each person was given a task. Spent markers are deleted, so `look` must be called every few seconds."""

    def __init__(self, studio: Studio) -> None:
        self._query, self._made = studio.query, dict[int, tuple[int, float]]()

    def look(self) -> None:
        newer = f"id > {max(self._made, default=0)}"
        for id, version, made in self._query(f"select id, model_version, created_at from prediction where {newer}"):
            moment = datetime.fromisoformat(made).replace(tzinfo=UTC).timestamp()
            self._made[int(id)] = int(version.split(":")[2]), moment

    def waits(self, shift: Shift) -> list[float]:
        """From the end of each Submit to that person's next new task. Someone whose queue was deeper than it need
        be gets none until their next answer, and that wait is counted too."""
        waits = []
        for person, sent, answered in shift.submits:
            given = [made for owner, made in self._made.values() if owner == person and made > sent]
            waits += [max(min(given) - answered, 0)] if given else []
        return waits


def flood(url: str, headers: dict[str, str], body: Any, per_second: int, seconds: float) -> list[float]:
    """How long each post took. They go out on time whatever the replies do, each on a new connection."""
    limits = httpx.Limits(max_keepalive_connections=0)
    with httpx.Client(headers=headers, limits=limits, trust_env=False) as client, ThreadPoolExecutor(32) as pool:

        def post() -> float:
            began = time.perf_counter()
            assert client.post(url, json=body).json() == {"status": "accepted"}
            return time.perf_counter() - began

        start, posts = time.perf_counter(), []
        for number in range(int(per_second * seconds)):
            time.sleep(max(start + number / per_second - time.perf_counter(), 0))
            posts.append(pool.submit(post))
        return [done.result() for done in posts]
