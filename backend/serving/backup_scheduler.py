"""Backs up each project whenever it has changed."""

import logging
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from redis import Redis, RedisError

from backend.clock import SYSTEM_CLOCK, Clock
from backend.environment import Environment
from backend.errors import SurelabelError, unexpected
from backend.serving.archive import back_up_project
from backend.serving.backup_files import build_backup_path, rotate_backups
from backend.store.connect import open_redis
from backend.store.project import ProjectStore
from backend.store.registry import known_projects

log = logging.getLogger(__name__)

CHECK_INTERVAL_SECONDS = 2
ANSWERS_INTERVAL_SECONDS = 300  # Label Studio has the answers too; it does not have the settings
RETRY_INTERVAL_SECONDS = 60
IDLE_TO_WORK_RATIO = 10
SHUTDOWN_TIMEOUT_SECONDS = 10


class _Version(NamedTuple):
    revision: int
    progress: object


class _LastBackup(NamedTuple):
    version: _Version | None  # None if it failed
    finished_at: float
    min_interval_seconds: float


class BackupScheduler:
    def __init__(self, environment: Environment, redis: Redis, clock: Clock = SYSTEM_CLOCK) -> None:
        self._environment, self._redis, self._clock = environment, redis, clock
        self._last_backups: dict[str, _LastBackup] = {}

    def back_up_changed_projects(self, is_shutdown: bool = False) -> None:
        for store in known_projects(self._redis):
            started_at, last = self._clock.get_monotonic_time(), self._last_backups.get(store.uid)
            idle_seconds = started_at - last.finished_at if last and not is_shutdown else math.inf
            if last and idle_seconds < last.min_interval_seconds:
                continue
            try:
                if not (version := self._back_up_if_changed(store, last and last.version, idle_seconds)):
                    continue
                error_message = None
            except RedisError:
                raise
            except (SurelabelError, OSError) as error:
                version, error_message = None, f"The automatic backup failed: {error}"
            except Exception as error:  # other projects must still be backed up
                log.exception("Project %s: the automatic backup failed", store.project)
                version, error_message = None, unexpected(error)
            finished_at = self._clock.get_monotonic_time()
            interval = IDLE_TO_WORK_RATIO * (finished_at - started_at) if version else RETRY_INTERVAL_SECONDS
            self._last_backups[store.uid] = _LastBackup(version, finished_at, interval)
            store.save_problem("backup", error_message)

    def _back_up_if_changed(self, store: ProjectStore, last: _Version | None, idle_seconds: float) -> _Version | None:
        """Return the version that was backed up, if any."""
        settings = store.settings()
        if settings is None or settings.studio_url != self._environment.studio_url:
            return None
        summary = store.summary()
        version = _Version(store.revision(), summary and (summary.statuses, summary.answers, summary.money.spent))
        if version == last or (last and last.revision == version.revision and idle_seconds < ANSWERS_INTERVAL_SECONDS):
            return None
        path = build_backup_path(self._environment, store.uid, self._clock.get_unix_time())
        if not back_up_project(self._environment, store, path):
            return None
        rotate_backups(path)
        return version


@contextmanager
def run_automatic_backups(environment: Environment) -> Iterator[None]:
    """Back up in a thread while the block runs, and once more at its end."""
    scheduler, stop = BackupScheduler(environment, open_redis(environment)), threading.Event()

    def run_until_stopped() -> None:
        is_shutdown = False
        while not is_shutdown:
            is_shutdown = stop.wait(CHECK_INTERVAL_SECONDS)
            with suppress(RedisError):  # `serve` reports the outage
                scheduler.back_up_changed_projects(is_shutdown)

    thread = threading.Thread(target=run_until_stopped, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(SHUTDOWN_TIMEOUT_SECONDS)
