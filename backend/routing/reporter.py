"""Publishes the router's view of a project, for `status` and the dashboard."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakSet

from backend.clock import SYSTEM_CLOCK, Clock
from backend.routing import summary
from backend.routing.presence import Presence
from backend.routing.standing import Standing
from backend.routing.watcher import Watcher
from backend.routing.writer import Writer
from backend.store.figures import Figures, Moment, form_digest
from backend.store.project import Holds, ProjectStore
from backend.store.summary import Summary

SUMMARY_SECONDS = 1
MAX_LISTED_TASK_COUNT = 8
REST_TO_WORK = 10  # on a large project, reporting takes at most about a tenth of the router's time


class Reporter:
    def __init__(self, store: ProjectStore, watcher: Watcher, writer: Writer, clock: Clock = SYSTEM_CLOCK) -> None:
        self.store, self.watcher, self.writer, self._clock = store, watcher, writer, clock
        self._figures = Figures(store)
        self._next_report = self._next_study = float("-inf")
        self._studied: WeakSet[Standing] = WeakSet()
        self._team: object = None
        self._parts: dict[str, Any] = {}
        self._reports: summary.Reports = {}
        self._last: Summary | None = None

    def report(self, standing: Standing, holds: Holds, presence: Mapping[int, Presence], revision: int) -> None:
        """Called after every step of the router. A change of the settings is reported at once."""
        now, urgent = self._clock.get_monotonic_time(), self._last is None or revision != self._last.revision
        if now < self._next_report and not urgent:
            return
        fresh = standing not in self._studied
        if fresh and (urgent or now >= self._next_study):
            self._study(standing)
            self._studied.add(standing)
            self._next_study = now + REST_TO_WORK * (self._clock.get_monotonic_time() - now)
        team = {person: list(queue) for person, queue in holds.items()}, dict(presence), dict(self.watcher.tabs)
        if fresh or team != self._team:
            self._team = team
            self._parts |= {
                "needs_absent_people": summary.count_needing_absent_people(standing, presence),
                "money": summary.describe_money(standing, holds),
                "people": summary.describe_people(standing, self._reports, self.watcher.tabs, holds, presence),
            }
        current = Summary(
            **self._parts,
            webhooks=self.watcher.webhooks,
            synced_at=self.watcher.synced_at,
            writes_waiting=self.writer.waiting,
            tasks_to_load=self.watcher.tasks_to_load,
            queues_written=self.writer.queues_written,
            recreated_tasks=sorted(standing.ledger.recreated_tasks),
            revision=revision,
        )
        if current != self._last:
            self.store.save_summary(current)
            self._figures.record(
                Moment(
                    at=self._clock.get_unix_time(),
                    statuses=current.statuses,
                    answers=current.answers,
                    spent=current.money.spent,
                )
            )
        self._last, self._next_report = current, self._clock.get_monotonic_time() + SUMMARY_SECONDS

    def _study(self, standing: Standing) -> None:
        """The slower part, which changes only with the plan."""
        self._figures.save_verdicts(standing.settings, summary.describe_tasks(standing))
        self._reports = summary.report_on_annotators(standing)
        self._parts |= {
            "statuses": summary.count_statuses(standing.plan.status),
            "answers": int(standing.plan.answers.sum()),
            "kept": int(standing.kept.sum()),
            "beyond_reviewers": summary.count_beyond_reviewers(standing),
            "overwritten_task_count": len(standing.ledger.overwritten_tasks),
            "overwritten_tasks": sorted(standing.ledger.overwritten_tasks)[-MAX_LISTED_TASK_COUNT:],
            "questions": summary.describe_questions(standing),
            "form": form_digest(standing.settings),
        }
