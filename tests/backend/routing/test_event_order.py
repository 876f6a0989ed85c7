"""Whatever the order of webhooks, polls, doubles and drops, the same history leaves the same answers."""

import random
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pytest

from backend.label_studio.payloads import News
from backend.label_studio.project import Totals
from backend.label_studio.records import AnnotationJson, TaskJson
from backend.routing.census import catch_up
from backend.routing.mirror import Mirror
from backend.routing.standing import Standing
from backend.routing.watcher import Watcher
from backend.store.project import ProjectStore
from backend.store.settings import Team
from tests.backend import builders as build

PEOPLE = [2, 3, 4]


class History:
    """Label Studio's side: random answers, skips, edits, imports and deletions, with their webhooks."""

    def __init__(self, seed):
        self.random, self.clock, self.webhooks = random.Random(seed), 1.0, []
        self.annotations, self.updated = {}, dict.fromkeys(range(1, 7), self.clock)
        self.while_reading = lambda: None

    def advance(self):
        self.clock += 1
        pick, id = self.random.choice, int(self.clock)
        action = pick(["answer"] * 6 + ["edit"] * 3 + ["delete", "import", "drop task"])
        if action == "import" or not self.updated:
            self._save(id, task=100 + id, completed_by=pick(PEOPLE), updated_by=None, created_at=self.clock)
            self.webhooks.append(News.TASKS)
        elif action == "answer" or not self.annotations:
            person, skipped = pick(PEOPLE), self.random.random() < 0.15
            fields = {"completed_by": person, "updated_by": person, "was_cancelled": skipped, "created_at": self.clock}
            self._save(id, task=pick(list(self.updated)), **fields)
            self.webhooks.append(News.ANSWER)
        elif action == "edit":
            self._save(**dict(pick(list(self.annotations.values()))))
            self.webhooks.append(News.TASKS)
        elif action == "delete":
            gone = self.annotations.pop(pick(list(self.annotations)))
            self.updated[gone.task] = self.clock
            self.webhooks.append(News.TASKS)
        else:
            del self.updated[task := pick(list(self.updated))]
            self.annotations = {id: other for id, other in self.annotations.items() if other.task != task}
            self.webhooks.append(News.PROJECT)

    def _save(self, id, **fields):
        result = build.annotation_json(label=self.random.choice(["cat", "dog", "no such class"]))["result"]
        stars = self.random.choice([1, 3, 5, 0, -1, 1e308, "five", None])
        result.append({"from_name": "confidence", "to_name": "item", "type": "rating", "value": {"rating": stars}})
        self.annotations[id] = saved = AnnotationJson(**fields | {"id": id, "result": result, "updated_at": self.clock})
        self.updated[saved.task] = self.clock

    def cursor(self):
        return self.clock

    def tasks(self, changed_since=0, after=0):
        yield self.tasks_by_id([id for id, at in self.updated.items() if at > changed_since and id > after])

    def tasks_by_id(self, ids):
        found = [self._task(id) for id in ids if id in self.updated]
        self.while_reading()  # so the reply is out of date when it arrives
        return found

    def annotated_after(self, annotation, ids):
        return [
            self._task(id) for id in {new.task for new in self.annotations.values() if new.id > annotation} & {*ids}
        ]

    def stamps_after(self, after):
        return {id: self._task(id).stamp() for id in sorted(id for id in self.updated if id > after)[:4]}

    def totals(self, after, last):
        return Totals(len(self.updated), len(self.annotations), 0)

    def _task(self, id):
        annotations = [annotation for annotation in self.annotations.values() if annotation.task == id]
        return TaskJson(
            id=id,
            data={},
            annotations=annotations,
            predictions=[],
            overlap=99,
            is_labeled=False,
            updated_at=datetime.fromtimestamp(self.updated[id], UTC),
            total_annotations=len(annotations),
            cancelled_annotations=0,
            total_predictions=0,
        )


def follow(history, order, store, events=60):
    """The ledger of a router to which `order` deals the news."""
    ledger = build.ledger()
    mirror = Mirror(history, ledger.settings.form, {}, None)
    watcher = Watcher(store, ledger.settings, mirror, SimpleNamespace(overlap_rules=()))
    catch_up(mirror)

    def something_happens():
        if history.clock <= events and order.random() < 0.6:
            history.advance()
        recent = history.webhooks[-order.choice([1, 1, 3, events]) :]
        watcher.queued = order.choices(list(mirror.tasks) or [1], k=4)
        watcher.hear(order.choices(recent, k=order.randrange(3)) if recent else [])
        ledger.update(mirror.tasks, mirror.take_changed())

    history.while_reading = something_happens
    while history.clock <= events:
        order.choice([something_happens] * 4 + [mirror.poll, lambda: catch_up(mirror)])()
    history.while_reading = lambda: None
    catch_up(mirror)
    watcher.hear(order.sample(history.webhooks, 20))
    catch_up(mirror)
    ledger.update(mirror.tasks, mirror.take_changed())
    return ledger


@pytest.mark.parametrize("seed", range(12))
def test_any_order_gives_the_same_answers_and_sound_certainties(redis, seed):
    for order in range(5):
        history = History(seed)
        ledger = follow(history, random.Random(order), ProjectStore(redis, build.UID))
        read_afresh = build.ledger(*(task.read(ledger.settings.form) for task in next(history.tasks())))
        assert ledger.tasks.tolist() == read_afresh.tasks.tolist()
        assert ledger.entries.tobytes() == read_afresh.entries.tobytes()

    unfitted = Standing(ledger, Team(PEOPLE, []), [], None)
    for standing in (unfitted, unfitted.refitted(None)):
        (planner,) = standing.plan.questions
        probabilities = planner.parts[0].belief.probabilities
        assert np.isfinite(probabilities).all() and (probabilities >= 0).all()
        assert probabilities.sum(1) == pytest.approx(np.ones(len(ledger.tasks)))
