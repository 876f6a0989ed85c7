"""Every answer with what it counts as, in one table that is updated a task at a time."""

import itertools
import math
import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import Self

import numpy as np

from backend.label_studio.records import Task, digest
from backend.routing.accounts import Accounts
from backend.routing.classification import Entry, Kind, classify_answers, encode_readings, entry_type
from backend.routing.recovery import find_review_requests
from backend.schemas.settings import QuestionSchema
from backend.store.project import Payments, ProjectStore, Recovery
from backend.store.settings import Settings, Team
from strategies.defaults import PRICE
from strategies.job import Ints

TASKS_AT_ONCE = 5000


class Ledger:
    def __init__(
        self, settings: Settings, kept: Mapping[int, int], asked: set[tuple[int, int]], payments: Payments
    ) -> None:
        self.settings = settings
        self.asked = asked
        self.unmatched_payments: set[tuple[int, int]] = set()
        self.recovery: Recovery | None = None
        self.overwritten_tasks: set[int] = set()  # those on which a user overwrote another user's answer
        self.recreated_tasks: set[int] = set()  # they count as deleted
        self.accounts = Accounts(payments)
        self.tasks: Ints = np.empty(0, np.int64)  # ids, sorted
        self.entries = np.empty(0, entry_type(len(settings.form.questions)))  # oldest first
        self.kept: set[int] = set()  # finished before `connect`, and untouched since
        self.pending: dict[int, list[Entry] | None] = {}  # noted, and not yet in the table; None for a deleted task
        self.notes = 0  # how many changes have been noted
        self._digests_when_kept = dict(kept)
        self._hashes: dict[int, int] = {}
        self._digest: int | None = None
        self._encode = lru_cache(maxsize=4096)(partial(encode_readings, settings.form.questions))

    @classmethod
    def load(cls, store: ProjectStore, settings: Settings, tasks: Mapping[int, Task] | None = None) -> Self:
        """Without `tasks`, of those that are stored."""
        ledger = cls(settings, store.kept(), store.asked(), store.payments())
        ledger.recovery, ledger.unmatched_payments = store.get_recovery(), store.get_unmatched_payments()
        unread = store.each_task() if tasks is None else iter(tasks.values())
        while some := {task.id: task for task in itertools.islice(unread, TASKS_AT_ONCE)}:
            ledger.update(some, some)
        return ledger

    def knows(self, task: int) -> bool:
        return task in self._hashes

    def keep(self, kept: Mapping[int, int]) -> None:
        """Before the tasks are first noted."""
        self._digests_when_kept |= kept

    def note(self, tasks: Mapping[int, Task], changed: Iterable[int]) -> None:
        """`changed` holds the ids of tasks that may have been added, changed or deleted."""
        for id in changed:
            task, before = tasks.get(id), self._hashes.pop(id, None)
            entries = self._list_entries(task) if task else None
            self.recreated_tasks.discard(id)
            if task and task.is_recreated:
                self.recreated_tasks.add(id)
                task = entries = None
            is_overwritten = task and any(annotation.overwritten for annotation in task.annotations)
            (self.overwritten_tasks.add if is_overwritten else self.overwritten_tasks.discard)(id)
            is_kept = task and id in self._digests_when_kept and self._digests_when_kept[id] == task.answers_digest()
            (self.kept.add if is_kept else self.kept.discard)(id)
            if entries is not None:
                self._hashes[id] = hash((*entries, is_kept))
            if self._hashes.get(id) != before:
                self.pending[id] = entries
                self.notes += 1

    def commit(self) -> set[int]:
        """Bring what was noted into the table, which takes time in proportion to its size. Returns those tasks."""
        pending, self.pending = self.pending, {}
        if pending:
            ids = np.fromiter(pending, np.int64)
            present = np.array([id for id, entries in pending.items() if entries is not None], np.int64)
            self.tasks = np.sort(np.append(self.tasks[~np.isin(self.tasks, ids)], present), kind="stable")
            fresh = np.array([entry for entries in pending.values() for entry in entries or ()], self.entries.dtype)
            fresh = fresh.take(np.argsort(fresh["annotation"], kind="stable"))
            staying = self.entries.compress(~np.isin(self.entries["task"], ids))
            self.entries = _merged(staying, fresh)
            self._digest = None
        return set(pending)

    def update(self, tasks: Mapping[int, Task], changed: Iterable[int]) -> None:
        self.note(tasks, changed)
        self.commit()

    def finish_loading(self, store: ProjectStore) -> None:
        """Call it once every task is up to date, while holding the lease."""
        if self.recovery:
            store.finish_recovery(self.asked)
            self.recovery = None
        if self.unmatched_payments:
            store.save_payments(self.accounts.settle({}))
            store.clear("unmatched_payments")
            self.unmatched_payments = set()

    def settle_former_annotators(self, team: Team) -> None:
        """A reviewer's answers get their amount at once. Those that have none were an annotator's, and are not free."""
        for person in team.reviewers:
            (price,) = self.settings.options.terms([team.names.get(person, "")]).prices.tolist()
            self.accounts.settle_stored(person, PRICE if math.isnan(price) else price)

    def pending_answers(self) -> set[tuple[int, int]]:
        """The (task, person) pairs that are noted, and were not in the table. Skips count; imports do not."""
        noted = {e[:3] for entries in self.pending.values() for e in entries or () if not math.isnan(e[6])}
        if not noted:
            return set()
        is_noted = np.isin(self.entries["annotation"], [entry[0] for entry in noted])
        known = self.entries.compress(is_noted)[["annotation", "task", "person"]].tolist()
        return {(task, user) for _, task, user in noted.difference(known)}

    def pending_deletions(self) -> set[int]:
        return {id for id, entries in self.pending.items() if entries is None}

    def of_kind(self, *kinds: Kind) -> np.ndarray:
        return self.entries.compress(np.any([self.entries["kind"] == kind for kind in kinds], axis=0))

    def people_started(self) -> Ints:
        """Those who have answered or skipped something themselves."""
        return np.unique(self.entries["person"][~np.isnan(self.entries["made_at"])])

    def digest(self) -> int:
        """Changes when a refit would see something new."""
        taught = [self.settings.decisions.settled.get(task) for task in self.settings.qualifying]
        if self._digest is None:
            self._digest = zlib.crc32(self.entries.tobytes(), zlib.crc32(self.tasks.tobytes()))
        options = self.settings.options
        money = options.prices, options.price, options.price_by_accuracy, options.budget
        return digest([self._digest, self.settings.qualifying, taught, money])

    def model_digest(self) -> int:
        """Changes when a fitted model no longer applies."""
        questions = [QuestionSchema.serialize(question) for question in self.settings.form.questions]
        return digest([questions, self.settings.options.strategy, self.settings.options.selection])

    def _list_entries(self, task: Task) -> list[Entry]:
        """Also charges the task's new answers, and during a recovery adds its review requests to `asked`."""
        if self.recovery:
            self.asked |= find_review_requests(task, self.recovery)
        if not task.annotations:
            return []
        entries, chargeable = classify_answers(task, self.settings, self.asked, self._encode)
        for user, annotations in chargeable.items():
            self.accounts.charge_answer(annotations, user, is_paid=(task.id, user) in self.unmatched_payments)
        return entries


def _merged(entries: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Both are in order of annotation. Numpy moves rows many times faster as plain bytes than field by field."""
    plain = f"V{entries.itemsize}"
    places = np.searchsorted(entries["annotation"], others["annotation"])
    return np.insert(entries.view(plain), places, others.view(plain)).view(entries.dtype)
