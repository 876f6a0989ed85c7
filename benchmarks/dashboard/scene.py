"""A project with simulated answers, put straight into Redis and published as the worker and the router would."""

import itertools
import time
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from backend.jobs.refit import renew
from backend.label_studio.annotations import Annotation
from backend.label_studio.questions import Question, Reading
from backend.label_studio.records import Stamp, Task
from backend.routing.ledger import Ledger
from backend.routing.presence import presence
from backend.routing.queues import refill
from backend.routing.reasons import reasons_for
from backend.routing.reporter import Reporter
from backend.routing.standing import standing_of
from backend.store.project import ProjectStore
from backend.store.registry import record_project
from backend.store.settings import Settings
from strategies.verification.draws import draw_order

REVIEWER = 1  # the annotators follow
ACCURACIES = (0.95, 0.65)  # of the first annotator and the last


class Scene:
    def __init__(self, store: ProjectStore, settings: Settings, tasks: int, annotators: int) -> None:
        self.store, self.questions = store, settings.form.questions
        self._random, self._ids = np.random.default_rng(0), itertools.count(1)
        self._accuracy = np.linspace(*ACCURACIES, annotators)
        self._order = (1 + draw_order(np.arange(1, tasks + 1), settings.seed)).tolist()
        record_project(store.redis, store.uid)
        store.save_settings(settings.model_copy(update={"reviewers": [REVIEWER]}))
        names = ["reviewer", *(f"simulated-{number}" for number in range(1, annotators + 1))]
        store.save_members({person: f"{name}@example.com" for person, name in enumerate(names, REVIEWER)})
        store.save_tasks((_task(id, []) for id in self._order), [], None)

    def answer(self, tasks: slice, answers: int, checks: int = 0) -> None:
        """These tasks, in the order of spot checks, get up to `answers` each, and the first of them a gold label."""
        done = []
        for place, id in enumerate(self._order[tasks]):
            truth = [self._any_label(question) for question in self.questions]
            people = self._random.permutation(len(self._accuracy))[:answers].tolist()
            annotations = [self._annotation(REVIEWER + 1 + one, self._accuracy[one], truth) for one in people]
            if place < checks:
                annotations.append(self._annotation(REVIEWER, 1, truth))
                self.store.save_asked(id, REVIEWER, True)
            done.append(_task(id, annotations))
        self.store.save_tasks(done, [], None)

    def publish(self) -> None:
        store, revision, settings = self.store, self.store.revision(), self.store.settings()
        assert settings is not None
        renew(store)
        standing = standing_of(store, settings, Ledger.load(store, settings, store.tasks()[0]))
        present = presence(standing.ledger, standing.team.annotators + standing.team.reviewers, time.time(), True)
        holds = refill(standing, store.holds(), present, True, {})
        store.save_holds(holds)
        if queued := {(task, person) for person, queue in holds.items() for task in queue}:
            store.save_reasons(reasons_for(standing, queued))
        watcher: Any = SimpleNamespace(tabs={}, webhooks=True, synced_at=time.time(), tasks_to_load=0)
        writer: Any = SimpleNamespace(waiting=0, queues_written=True)
        Reporter(store, watcher, writer).report(standing, holds, present, revision)

    def _any_label(self, question: Question) -> int:
        return int(self._random.integers(2 ** len(question.classes) if question.multiple else len(question.classes)))

    def _annotation(self, person: int, accuracy: float, truth: list[int]) -> Annotation:
        now = time.time()
        return Annotation(
            id=next(self._ids),
            author=person,
            readings=dict(self._readings(accuracy, truth)),
            lead_time=self._random.gamma(4, 2),
            skipped=False,
            blank=False,
            imported=False,
            ground_truth=False,
            created_at=now,
            updated_at=now,
        )

    def _readings(self, accuracy: float, truth: list[int]) -> Iterator[tuple[str, Reading]]:
        for question, true in zip(self.questions, truth, strict=True):
            label = true if self._random.random() < accuracy else self._any_label(question)
            stars = min(max(round(self._random.normal(2.5 + 1.5 * (label == true))), 1), 5)
            yield question.name, Reading(question.label(label), stars if question.confidence else None)


def _task(id: int, annotations: list[Annotation]) -> Task:
    return Task(
        id=id,
        overlap=1,
        is_labeled=False,
        annotations=annotations,
        markers={},
        other_predictions=0,
        data_digest=0,
        stamp=Stamp(0, 1, False, len(annotations), 0, 0),
    )
