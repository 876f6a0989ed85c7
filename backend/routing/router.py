"""One project's loop: follow Label Studio, plan, and write the difference."""

from dataclasses import replace
from functools import partial
from typing import Self

from backend.clock import SYSTEM_CLOCK, Clock
from backend.jobs.schedule import Schedule
from backend.label_studio.project import StudioProject
from backend.label_studio.session import Session
from backend.routing.courtesy import make_way
from backend.routing.intake import finished_earlier
from backend.routing.ledger import Ledger
from backend.routing.mirror import Mirror
from backend.routing.planning import Planning
from backend.routing.reporter import Reporter
from backend.routing.watcher import SettingsChanged, Watcher
from backend.routing.writer import Writer
from backend.store.lease import Lease
from backend.store.project import ProjectStore
from backend.store.settings import Settings

IDLE_WAIT_SECONDS = 0.25


class Router:
    """Use it in a `with` block, and call `step` over and over."""

    def __init__(
        self, store: ProjectStore, settings: Settings, session: Session, lease: Lease, clock: Clock = SYSTEM_CLOCK
    ) -> None:
        self.store, self.settings, self.lease = store, settings, lease
        studio = StudioProject(session, settings.project)
        project = studio.read(store.uid)  # before the long load, as this is tried again and again while it fails
        self.mirror = Mirror(studio, settings.form, *store.tasks(), clock)
        self.mirror.earlier_tasks = store.get_earlier_tasks()
        self.watcher = Watcher(store, settings, self.mirror, project, clock)
        self.ledger = Ledger.load(store, settings, self.mirror.tasks)
        self.planning = Planning(store, self.ledger, self.watcher, session.now, clock)
        self._make_way = partial(make_way, store.redis, session, clock)
        self.writer = Writer(self.mirror, lease.check, self._make_way, clock)
        self.reporter = Reporter(store, self.watcher, self.writer, clock)
        self.schedule = Schedule(store, settings, clock)
        self._intake, self._revision, self._cursor = store.intake(), -1, self.mirror.cursor

    def __enter__(self) -> Self:
        self.watcher.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.watcher.stop()

    def step(self) -> None:
        news = self.store.take_news(0 if self.writer.busy else IDLE_WAIT_SECONDS)
        if news and not self.writer.busy:
            self._make_way()
        with self.mirror.lock:
            self.lease.check()
            self._follow_settings()
            self.watcher.hear(news)
            self._record_changes()
            self._route()
        if trouble := self.watcher.trouble:
            raise trouble.with_traceback(None)

    def _follow_settings(self) -> None:
        """The lead's controls take effect here. Whatever changes how tasks are read starts a new router."""
        if (revision := self.store.revision()) == self._revision:
            return
        settings = self.store.settings()
        if settings is None or not settings.connected or settings.label_config != self.settings.label_config:
            raise SettingsChanged
        new_team = settings.team(self.watcher.members) != self.settings.team(self.watcher.members)
        self.settings = self.ledger.settings = self.watcher.settings = self.schedule.settings = settings
        self._revision = revision
        if new_team:
            self.watcher.survey_soon()

    def _record_changes(self) -> None:
        tasks, cursor, changed = self.mirror.tasks, self.mirror.cursor, self.mirror.take_changed()
        present = [tasks[id] for id in changed if id in tasks]
        if self._intake is not None:
            new = [task for task in present if not self.ledger.knows(task.id)]
            self.store.add_kept(kept := finished_earlier(new, self.settings.connected_at, self._intake))
            self.ledger.keep(kept)
        if changed or (cursor is None) != (self._cursor is None):
            self.store.save_tasks(present, changed - tasks.keys(), cursor)
            self.ledger.note(tasks, changed)
            self.writer.suspects |= changed
            self._cursor = cursor
        if cursor is not None:
            self._finish_loading()

    def _finish_loading(self) -> None:
        self.ledger.finish_loading(self.store)
        if self.mirror.earlier_tasks:
            self.mirror.earlier_tasks = {}
            self.store.clear("earlier_tasks")
        if self._intake is not None:
            self._intake = None
            self.store.save_intake(None)

    def _route(self) -> None:
        model_info, planning = self.store.blob_info("model"), self.planning
        self.schedule.keep_fresh(self.ledger, None if self.mirror.behind else self.mirror.tasks, model_info)
        if (standing := planning.plan(model_info, self._revision)) is None:
            return
        postponed = self.watcher.postponed
        self.writer.suspects |= planning.take_moved() | postponed
        try:
            if self.watcher.trouble is None:
                self.writer.write(replace(planning.wishes, postponed=postponed, members=len(self.watcher.members)))
        finally:
            self.watcher.writes_pressing = self.writer.busy and not self.writer.queues_written
            self.reporter.report(standing, planning.holds, planning.presence, self._revision)
