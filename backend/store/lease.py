"""The right to write to a project in Label Studio. A router holds it, and gives way to `connect` and `disconnect`."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import RedisError
from redis.exceptions import LockNotOwnedError

from backend.errors import SurelabelError
from backend.store.project import ProjectStore

LEASE_SECONDS = 5
PATIENCE_SECONDS = 180


class LeaseLost(Exception):
    """Somebody else may be writing by now."""


class Lease:
    def __init__(self, store: ProjectStore) -> None:
        self._store = store
        self._lock = store.redis.lock(store.key("lease"), timeout=LEASE_SECONDS, thread_local=False)
        self._ended, self._held_until = threading.Event(), 0.0

    @property
    def held(self) -> bool:
        """A process that was suspended has lost it, though it has not yet been told."""
        return not self._ended.is_set() and time.time() < self._held_until

    @property
    def wanted_by_a_command(self) -> bool:
        return bool(self._store.redis.exists(self._store.key("lease:wanted")))

    @property
    def must_be_given_up(self) -> bool:
        """Also after an earlier holder has overrun its time: what it stored since may be out of date."""
        return bool(self._store.redis.exists(self._store.key("lease:wanted"), self._store.key("lease:overrun")))

    @property
    def taken(self) -> bool:
        return bool(self._lock.locked())

    def check(self) -> None:
        if not self.held:
            raise LeaseLost

    def acquire(self) -> bool:
        self._held_until = time.time() + LEASE_SECONDS
        if acquired := bool(self._lock.acquire(blocking=False)):
            self._store.redis.delete(self._store.key("lease:overrun"))
            threading.Thread(target=self._renew, daemon=True).start()
        return acquired

    def release(self) -> None:
        self._ended.set()
        with suppress(RedisError):  # it runs out by itself
            try:
                self._lock.release()
            except LockNotOwnedError:
                self._store.redis.set(self._store.key("lease:overrun"), 1, ex=PATIENCE_SECONDS)

    def _renew(self) -> None:
        try:
            while not self._ended.wait(LEASE_SECONDS / 5):
                asked_at = time.time()
                self._lock.reacquire()
                self._held_until = asked_at + LEASE_SECONDS
        except RedisError:
            self._ended.set()


@contextmanager
def router_paused(store: ProjectStore) -> Iterator[None]:
    lease, deadline = Lease(store), time.monotonic() + PATIENCE_SECONDS
    while not lease.acquire():
        if time.monotonic() > deadline:
            raise SurelabelError("The project's router is busy and did not pause. Try again in a minute.")
        store.redis.set(store.key("lease:wanted"), 1, px=1000)
        time.sleep(0.1)
    try:
        yield
    finally:
        lease.release()
