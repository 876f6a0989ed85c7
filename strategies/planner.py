"""One question's plan, under any strategy: each task's status, and who is asked what next."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from strategies.catalogue import STRATEGIES
from strategies.fitted import Model, Models
from strategies.forecast import answers_to_finish
from strategies.job import NONE, Bools, Floats, Ints, Job, Pairs, Policy, Status
from strategies.money import Money
from strategies.multi_select import MultiSelect
from strategies.reports import AnnotatorReport
from strategies.strategy import Request, Strategy
from strategies.verification.verification import Verification
from strategies.why import Why

SECOND_OPINION, FRESH, NEAR_MISS, FINISHED = range(4)
NEAR = 0.6  # of the target's odds
RECENT_SHARE, RECENT_ANSWERS = 0.2, 100
NEXT_FOR_CHECKS = 30


@dataclass(frozen=True)
class Verdicts:
    """One row a task."""

    probabilities: Floats  # (tasks, classes), before spot checks and gold
    label: Ints  # NONE with no answer, no gold and no model's label
    certainty: Floats
    status: Ints  # Status values
    answers: Ints


class Planner:
    """A view of one moment of a job. Cheap: build a new one after each answer.

    models: may be fitted on fewer answers than the job has, but must be aligned with its tasks and annotators.
    available: (tasks, annotators), who may still be asked what.
    waited_for: (annotators,), False for someone whose absence must not keep a task open.
    parts: those of another planner with the same job, models and policy, which spares weighing the answers again.
    """

    stopped: Bools  # (annotators,) no better than chance
    wanted: Bools  # (tasks,) open, or gold from the user's sample that annotators have yet to finish
    by_model: Bools  # (tasks,) left to the classifier, whether or not gold overrules it

    def __init__(
        self,
        job: Job,
        models: Models | None,
        policy: Policy,
        available: Bools,
        waited_for: Bools,
        money: Money | None = None,
        parts: list[Strategy] | None = None,
    ) -> None:
        self.job, self.policy, self.money = job, policy, money or Money.unlimited(job.annotators)
        self.models = models or tuple(map(Model.initial, job.parts))
        kind = STRATEGIES[policy.strategy]
        parts = parts or [kind(part, model, policy) for part, model in zip(job.parts, self.models, strict=True)]
        self.parts = parts
        self.strategy = strategy = MultiSelect(parts) if job.multiple else parts[0]
        self.most_answers = min(policy.max_answers, kind.most_answers or policy.max_answers)
        self.stopped, belief = strategy.stopped, strategy.belief
        affordable = self.money.affordable
        self._unasked = available
        self._available = available = available if affordable.all() else available & affordable
        self._working = waited_for & ~self.stopped
        count = np.bincount(job.answers.task, minlength=job.tasks)
        self._raw = raw = np.where(count > 0, belief.certainty, 0)

        possible = (available @ self._working) & (count < self.most_answers)
        ran_out = self.money.has_budget and bool((waited_for & ~affordable).any())
        if not (ran_out or job.budgeted):  # every task gets an answer, from whoever there is
            possible[count == 0] = available[count == 0].any(axis=1)
        owed, short = possible & strategy.owed(count, self._working), raw < policy.target
        self._owed = owed
        doubtful = np.flatnonzero(possible & short & ~owed)
        possible[doubtful] = ~strategy.out_of_reach(doubtful, available[doubtful] & self._working)
        self.by_model = by_model = self._left_to_the_model((count == 0) & ~possible & ran_out)
        self.verification = checks = Verification(job, belief, ~owed & ~(possible & short), policy, by_model)

        gold, wanted = job.truth.label != NONE, owed | (possible & (raw < checks.working_target) & ~checks.hopeless)
        status = np.select(
            [gold, by_model, checks.certain & (count > 0), wanted, ~short & (count > 0) & ~checks.verified],
            [Status.GOLD, Status.MODEL, Status.CERTAIN, Status.OPEN, Status.AGREED],
            Status.REVIEW,
        )
        self.wanted = (status == Status.OPEN) | (wanted & gold & job.truth.supplied)
        labelled = (count > 0) | by_model
        label = np.where(gold, job.truth.label, np.where(labelled, belief.label, NONE))
        certainty = np.where(gold, 1.0, np.where(labelled, checks.certainty, 0.0))
        self.verdicts = Verdicts(belief.probabilities, label, certainty, status, count)

    @cached_property
    def priority(self) -> Floats:
        """(tasks,) in [0, 1], lowest first: second opinions, then fresh tasks; finished ones last."""
        return np.minimum((self._urgency + self._place / max(self.job.tasks, 1)) / FINISHED, 1)

    @cached_property
    def answers_to_finish(self) -> float:
        return answers_to_finish(self.verdicts.answers, self.wanted, self.most_answers)

    @cached_property
    def money_to_finish(self) -> float:
        """At the mean of today's prices over the answers so far."""
        shares = np.bincount(self.job.answers.annotator, minlength=self.job.annotators) + self._working
        return self.answers_to_finish * float(self.money.prices @ shares / max(shares.sum(), 1))

    def assign(self, room: Ints, queued: Pairs, limit: int | None = None, money: Money | None = None) -> Pairs:
        """Up to room[a] more open tasks for each person and `limit` in all, most urgent first; none that is queued.

        If the limit is below the total room, the best people for the most urgent tasks are chosen. Otherwise everyone
        works, each on the tasks where they add most compared with their team-mates.
        money: what is free to commit, if that is not all that `queued` leaves.
        """
        money = money or self.money.after(queued)
        room = np.where(money.affordable, np.minimum(room, money.quota).clip(0), 0).astype(np.int64)
        waiting = self._waiting[~np.isin(self._waiting, queued.task)]
        if not (room.any() and len(waiting)) or limit == 0:
            return Pairs.none()
        request = Request(
            waiting=waiting,
            room=room,
            limit=limit,
            queued=queued,
            money=money,
            short_of_money=self.money.has_budget and self.money.left < self.money_to_finish,
            available=self._available,
            working=self._working,
            stopped=self.stopped,
            answers=self.verdicts.answers,
            urgency=self._urgency,
            place=self._place,
        )
        return money.within(self.strategy.choose(request))

    def reviews(self, count: int) -> Ints:
        """The next tasks for the reviewer: the qualification round, spot checks, then `review`, least certain first."""
        truth, checks = self.job.truth, self.verification.next_checks
        first = np.concatenate([np.flatnonzero(truth.qualifying), checks])
        doubtful = np.setdiff1d(np.flatnonzero(self.verdicts.status == Status.REVIEW), first)
        tasks = np.concatenate([first, doubtful[np.argsort(self.verdicts.certainty[doubtful], kind="stable")]])
        allowed = (truth.label == NONE) & ~truth.declined & (truth.cohort != NONE)
        return np.asarray(tasks[allowed[tasks]][:count], np.int64)

    @cached_property
    def whys(self) -> Ints:
        """(tasks,) why each has its status, as a place in Why."""
        status, answers, reached = self.verdicts.status, self.verdicts.answers, self._raw >= self.policy.target
        is_open, in_review = status == Status.OPEN, status == Status.REVIEW
        causes = {
            Why.UNANSWERED: is_open & (answers == 0),
            Why.IN_DOUBT: is_open & ~reached,
            Why.OWED: is_open & self._owed,
            Why.RECHECKED: is_open,
            Why.NOT_BACKED: in_review & reached,
            Why.MOST_ANSWERS: in_review & (answers >= self.most_answers),
            Why.NOBODY_LEFT: in_review & ~(self._unasked @ self._working),
            Why.NO_MONEY: in_review & ~(self._available @ self._working),
            Why.OUT_OF_REACH: in_review,
        } | {Why[own.name]: status == own for own in (Status.GOLD, Status.MODEL, Status.CERTAIN, Status.AGREED)}
        return np.select(list(causes.values()), list(map(list(Why).index, causes)))

    def annotator_reports(self) -> list[AnnotatorReport]:
        return self.strategy.reports(self.stopped)

    def _left_to_the_model(self, unanswerable: Bools) -> Bools:
        """Only if the model tells tasks apart: without features it has one label for all."""
        if not unanswerable.any():
            return unanswerable
        unanswered = np.bincount(self.job.answers.task, minlength=self.job.tasks) == 0
        chances = self.strategy.belief.probabilities[unanswered & ~self.job.truth.qualifying]
        return unanswerable & bool(len(chances) and np.ptp(chances, axis=0).max() > 1e-9)

    @cached_property
    def _place(self) -> Ints:
        place = np.empty(self.job.tasks, np.int64)
        place[self.verification.draw_order] = np.arange(self.job.tasks)
        return place

    @cached_property
    def _urgency(self) -> Ints:
        """A near miss is an old task that a refit left just short of the target. The next refit may well close it
        again, so it waits for the fresh tasks, unless the reviewer is about to need it."""
        job, raw, target, answers = self.job, self._raw, self.policy.target, len(self.job.answers.task)
        old = np.ones(job.tasks, bool)
        old[job.answers.task[-max(RECENT_ANSWERS, int(RECENT_SHARE * answers)) :]] = False
        near = (raw < target) & (raw * (1 - target) > NEAR * target * (1 - raw))
        checked = ((job.truth.label != NONE) & ~job.truth.supplied).sum() + job.truth.declined.sum()
        near_miss = old & near & (self._place >= checked + NEXT_FOR_CHECKS)
        tiers = [~self.wanted, self.verdicts.answers == 0, near_miss], [FINISHED, FRESH, NEAR_MISS]
        return np.select(*tiers, SECOND_OPINION)

    @cached_property
    def _waiting(self) -> Ints:
        order = self.verification.draw_order[self.wanted[self.verification.draw_order]]
        return order[np.argsort(self._urgency[order].astype(np.int8), kind="stable")]
