"""Fill annotators' queues."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from strategies.fitted import Model
from strategies.job import NONE, Bools, Floats, Ints, Pairs
from strategies.routing import information_gain, match
from strategies.strategy import Request
from strategies.value import Buyer

CHOICE = 30  # how far beyond their room a person may look down the list for tasks that suit them
PATIENCE = 0.05  # nats that a task gains for each CHOICE tasks of seniority, so that none is passed over for good
TASKS_AT_ONCE = 400
PROBATION_GAP = 30  # answers by the others between two probation tasks
TRIAL = 10  # answers that a newcomer to a long job gives before their price counts against them
WELCOME, AWAY = 2, 30  # tasks at any price, for someone who has given none of the last AWAY answers a head


@dataclass(frozen=True)
class Dispatcher:
    model: Model
    probabilities: Floats  # (tasks, classes)
    answered_by: Ints  # (answers,)
    payback: float  # see learning_payback
    request: Request
    buyer: Buyer | None  # None where all prices are the same

    def assign(self) -> Pairs:
        waiting, room = self.request.waiting, self.request.room
        limit = int(room.sum()) if self.request.limit is None else self.request.limit
        given = [self._probation(waiting, room)]
        everyone_works = limit >= int(room.sum())
        welcoming = everyone_works and self.buyer is not None
        while True:
            waiting, limit = waiting[~np.isin(waiting, given[-1].task)], limit - len(given[-1].task)
            room = room - np.bincount(given[-1].annotator, minlength=len(room))
            if welcoming and limit > 0:
                batch = self._batch(waiting, np.minimum(room, self._welcome), limit, everyone_works, choosy=False)
                welcoming = False
            elif limit <= 0 or not len((batch := self._batch(waiting, room, limit, everyone_works)).task):
                break
            given.append(batch)
        pairs = Pairs.joined(given)
        return pairs.take(np.lexsort((self.request.place[pairs.task], self.request.urgency[pairs.task])))

    def _batch(self, waiting: Ints, room: Ints, limit: int, everyone_works: bool, choosy: bool = True) -> Pairs:
        people = np.flatnonzero(room)
        if not len(people):
            return Pairs.none()
        allowed = self._allowed(waiting, people)
        if everyone_works:
            seen = min(limit, TASKS_AT_ONCE) + CHOICE
            columns = list(allowed.T)
            if self.buyer:  # tasks that wait for an expert must not hide the fresh ones from everyone else
                columns += list(allowed.T & (self.request.answers[waiting] == 0))
            rows = np.unique(np.concatenate([np.flatnonzero(column)[:seen] for column in columns]))
        else:
            rows = np.flatnonzero(allowed.any(axis=1))[: min(limit, TASKS_AT_ONCE)]
            if limit > TASKS_AT_ONCE:  # leave the later batches their share of the best people
                room = -(-room * TASKS_AT_ONCE // limit)
        if not len(rows):
            return Pairs.none()
        tasks, allowed = waiting[rows], allowed[rows]
        available = self.request.available[tasks]
        mates = available & self.request.working
        if self.buyer:
            offers = self.buyer.offers(self.model, tasks, self.probabilities[tasks], self.payback)
            gain, rivals = offers.worth, mates & (self._present if everyone_works else room > 0)
            refused = offers.above(self.buyer.ceiling, rivals)
            if everyone_works and choosy:
                refused |= offers.poor(rivals & ~refused)
            allowed &= ~refused[:, people]
        else:
            gain = information_gain(self.model, tasks, self.probabilities[tasks], self.payback, available)
        worth = gain - (gain * mates).sum(axis=1, keepdims=True) / np.maximum(mates.sum(axis=1, keepdims=True), 1)
        if everyone_works:
            worth -= (1e6 * self.request.urgency[tasks] + PATIENCE / CHOICE * self.request.place[tasks])[:, None]
        row, column = match(worth[:, people], allowed, room[people], in_turns=everyone_works)
        return Pairs(tasks[row], people[column])

    @cached_property
    def _held(self) -> Ints:
        """(annotators,) tasks in each person's queue."""
        holders = self.request.queued.annotator
        return np.bincount(holders[holders != NONE], minlength=len(self.request.room))

    @cached_property
    def _present(self) -> Bools:
        """(annotators,) those whom a task may wait for."""
        return ((self.request.room > 0) | (self._held > 0)) & self.request.money.affordable

    @cached_property
    def _welcome(self) -> Ints:
        """(annotators,) tasks to give even at poor value: a newcomer's trial, and a start for whoever sits down."""
        people = len(self._held)
        trial = int(np.ceil(TRIAL * self.payback**2)) - np.bincount(self.answered_by, minlength=people)
        away = np.bincount(self.answered_by[-AWAY * int(self._present.sum()) :], minlength=people) == 0
        return np.asarray((np.maximum(trial, WELCOME * away) - self._held).clip(0), np.int64)

    def _allowed(self, tasks: Ints, people: Ints) -> Bools:
        """Someone who is stopped may still give a task its only answer, if it has nobody else."""
        allowed = self.request.available[:, people][tasks]
        if self.request.stopped[people].any():
            orphan = (self.request.answers[tasks] == 0) & ~(self.request.available[tasks] @ self.request.working)
            allowed[np.ix_(~orphan, self.request.stopped[people])] = False
        return allowed

    def _probation(self, waiting: Ints, room: Ints) -> Pairs:
        """One fresh task, for the stopped person who has waited longest. It stays open until someone else answers."""
        idle = self.request.stopped & (room > 0) & (self._held == 0)
        if not idle.any() or self.request.stopped[self.answered_by[-PROBATION_GAP:]].any():
            return Pairs.none()
        # The last tasks are kept from them: the job must not end up waiting for an answer that does not count.
        fresh = waiting[self.request.answers[waiting] == 0][self.request.working.sum() :]
        last_answer = np.zeros(len(room), np.int64)
        last_answer[self.answered_by] = np.arange(len(self.answered_by))
        for person in np.flatnonzero(idle)[np.argsort(last_answer[idle], kind="stable")]:
            if len(tasks := fresh[self.request.available[fresh, person]]):
                return Pairs(tasks[:1], np.array([person]))
        return Pairs.none()
