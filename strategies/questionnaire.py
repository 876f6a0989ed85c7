"""What replay and the server both call: the plan for whole tasks, which may ask several questions."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np

from strategies.fitted import Models
from strategies.job import NONE, Bools, Floats, Ints, Job, Pairs, Policy, Status
from strategies.money import Money
from strategies.planner import Planner

# A task has the first of these that any of its questions has.
WEAKEST_FIRST = (Status.OPEN, Status.REVIEW, Status.MODEL, Status.AGREED, Status.CERTAIN, Status.GOLD)
BLANKS_TO_GIVE_UP = 3  # more people who left a question blank than answered it


class Questionnaire:
    """jobs, models: one for each question, over the same tasks and annotators. The rest is as for Planner.

    pins: pairs to ask before all others, whatever the task's status. Nobody else gets a pinned task meanwhile.
    weighed: a plan on the same jobs, models and policy, whose weighing of the answers is shared.
    """

    questions: list[Planner]
    answers: Ints  # (tasks,) people who have answered any question

    def __init__(
        self,
        jobs: Sequence[Job],
        models: Sequence[Models] | None,
        policy: Policy,
        available: Bools,
        waited_for: Bools,
        money: Money | None = None,
        pins: Pairs | None = None,
        weighed: Questionnaire | None = None,
    ) -> None:
        self.money = money or Money.unlimited(len(waited_for))
        self.answers = np.bincount(answered_pairs(jobs).task, minlength=len(available))
        qualifying = np.flatnonzero(jobs[0].truth.qualifying)
        row, person = np.nonzero(available[qualifying])
        pins = Pairs.joined([pins or Pairs.none(), Pairs(qualifying[row], person)])
        self.pins = pins.take(np.flatnonzero(available[pins] & self.money.affordable[pins.annotator]))
        if len(jobs) > 1:  # a question that people leave blank must not take a task round the whole team
            available = available & (self.answers < policy.max_answers)[:, None]
        self.questions = [
            Planner(
                job,
                models[place] if models else None,
                policy,
                self._worth_asking(job, available),
                waited_for,
                self.money,
                weighed.questions[place].parts if weighed else None,
            )
            for place, job in enumerate(jobs)
        ]

    @cached_property
    def status(self) -> Ints:
        statuses = np.array([question.verdicts.status for question in self.questions])
        return np.select([(statuses == status).any(axis=0) for status in WEAKEST_FIRST], WEAKEST_FIRST)

    @cached_property
    def certainty(self) -> Floats:
        """(tasks,) that of the least certain question."""
        return np.asarray(np.min([question.verdicts.certainty for question in self.questions], axis=0))

    @cached_property
    def wanted(self) -> Bools:
        return np.asarray(np.any([question.wanted for question in self.questions], axis=0))

    @property
    def stopped(self) -> Bools:
        """(annotators,) those who get no fresh tasks."""
        return self._dealer.stopped

    @property
    def priority(self) -> Floats:
        return np.asarray(np.min([question.priority for question in self.questions], axis=0))

    def assign(self, room: Ints, queued: Pairs, limit: int | None = None, money: Money | None = None) -> Pairs:
        """See Planner.assign. Pins come first, then what the other questions need, then the dealer's."""
        money, dealer = money or self.money.after(queued), self._dealer
        given = money.within(self._pinned(room, queued)).take(slice(limit))
        for question in [*(other for other in reversed(self.questions) if other is not dealer), dealer]:
            held_back = self.pins.task
            if question is not dealer:
                held_back = np.append(held_back, np.flatnonzero(dealer.wanted & (self.answers == 0)))
            more = question.assign(
                room - np.bincount(given.annotator, minlength=len(room)),
                Pairs.joined([queued, given, Pairs.held_back(held_back)]),
                None if limit is None else limit - len(given.task),
                money.after(given),
            )
            given = Pairs.joined([given, more])
        return given

    def reviews(self, count: int) -> Ints:
        """Each question's, in turn. They draw their spot checks in the same order, so most serve all."""
        if len(self.questions) == 1:
            return self.questions[0].reviews(count)
        turns = zip_longest(*(question.reviews(count).tolist() for question in self.questions), fillvalue=NONE)
        return np.array([task for task in dict.fromkeys(chain(*turns)) if task != NONE][:count], np.int64)

    @cached_property
    def _dealer(self) -> Planner:
        """The question that deals out fresh tasks: the first to stop those whom at least half of the questions stop."""
        guessers = np.mean([question.stopped for question in self.questions], axis=0) >= 0.5
        return min(self.questions, key=lambda question: int((question.stopped != guessers).sum()))

    def _worth_asking(self, job: Job, available: Bools) -> Bools:
        if len(job.answers.task) == self.answers.sum():
            return available
        given = np.bincount(job.answers.task, minlength=job.tasks)
        return np.asarray(available & (self.answers - 2 * given < BLANKS_TO_GIVE_UP)[:, None])

    def _pinned(self, room: Ints, queued: Pairs) -> Pairs:
        taken, left, chosen = set(zip(*queued, strict=True)), room.tolist(), list[int]()
        for place, pair in enumerate(zip(*self.pins, strict=True)):
            if pair not in taken and left[pair[1]] > 0:
                left[pair[1]] -= 1
                taken.add(pair)
                chosen.append(place)
        return self.pins.take(np.array(chosen, np.int64))


def answered_pairs(jobs: Sequence[Job]) -> Pairs:
    """Each (task, annotator) that has an answer to any question, once."""
    pairs = Pairs.joined([Pairs(job.answers.task, job.answers.annotator) for job in jobs])
    if len(jobs) == 1:
        return pairs
    return pairs.take(np.sort(np.unique(pairs.task * jobs[0].annotators + pairs.annotator, return_index=True)[1]))
