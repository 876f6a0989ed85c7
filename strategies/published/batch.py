"""Chakraborty's batches of (task, annotator) pairs, and the baselines RR, RB and RW. See docs/paper-batch.md."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from strategies import defaults
from strategies.belief import Belief
from strategies.fitted import Model
from strategies.geometry import standardised
from strategies.job import NONE, Bools, Floats, Ints, Job, Pairs, Policy
from strategies.lesson import Lesson
from strategies.money import ROUNDING
from strategies.published.batch_lesson import Marks, logistic, training_set
from strategies.selection import density, usefulness
from strategies.strategy import Request, Strategy
lazy from strategies.published.equation5 import Problem, pair_costs, solve


class InRounds(Strategy):
    """One answer a task, bought in rounds. A logistic regression learns from the answers as they are."""

    most_answers = 1
    buys_in_rounds = True
    selection: ClassVar[str]  # unless the policy names another

    @classmethod
    def study(cls, job: Job, features: Floats | None, model: Model, policy: Policy) -> Model:
        columns = np.zeros((job.tasks, 0)) if features is None else standardised(features)
        tasks, labels = training_set(job)
        predicted = logistic(columns[tasks], labels, job.classes, columns)
        lesson = replace(Lesson.blank(job), predicted=predicted, trained_on=np.array(float(len(tasks))))
        if policy.selection == "density":
            lesson = replace(lesson, density=density(columns))
        return replace(model, lesson=cls._with_errors(lesson, Marks.of(job), columns))

    @classmethod
    def _with_errors(cls, lesson: Lesson, marks: Marks, columns: Floats) -> Lesson:
        rates = marks.error_rates().astype(np.float32)
        return replace(lesson, errors=np.broadcast_to(rates[:, None], (len(rates), len(columns))))

    @cached_property
    def lesson(self) -> Lesson:
        lesson = self.model.lesson or Lesson.blank(self.job)
        if len(lesson.errors):
            return lesson
        return replace(lesson, errors=np.broadcast_to(np.float32(0.5), (self.job.annotators, self.job.tasks)))

    @cached_property
    def belief(self) -> Belief:
        """The label is the paper's: the one answer, or else the classifier's. The paper has no certainty, so that is
        the chance which the default strategy's models give to this label."""
        answers, chances = self.job.answers, np.ascontiguousarray(self.reading.probabilities.T)
        count = np.bincount(answers.task, minlength=self.job.tasks)
        probabilities = np.where(count[:, None] > 0, chances, self.lesson.predicted.T)
        label, alone = probabilities.argmax(axis=1), np.flatnonzero(count[answers.task] == 1)
        task, said = answers.task[alone], answers.label[alone]
        label[task] = said
        certainty = chances[np.arange(len(label)), label]
        # People and the classifier may be misled by the same things, and with one answer a task nothing would show it.
        # So the classifier can cast doubt on an answer, but not make it surer than the person is.
        certainty[task] = np.minimum(certainty[task], self.reading.right[said, alone])
        return Belief.from_certainty(probabilities, label, certainty)

    def choose(self, request: Request) -> Pairs:
        allowed = request.available[request.waiting] & (request.room > 0)
        if request.limit is not None:  # work goes to someone absent only if nobody else may take it
            allowed &= request.working | ~(allowed @ request.working)[:, None]
        allowed &= self._eligible(request)
        if not (takers := allowed.any(axis=0)).any():
            return Pairs.none()
        # A free answer counts towards the round as the cheapest paid one does, or a round would have no end.
        paid = request.money.prices > 0
        prices = np.where(paid, request.money.prices, min(request.money.prices[paid], default=defaults.PRICE))
        budget = min(self.policy.round_budget, request.money.left if paid[takers].any() else np.inf)
        selection = self.policy.selection or self.selection
        worth = usefulness(selection, self.lesson.predicted, self.lesson.density, request.place)[request.waiting]
        return self._round(request, allowed, worth, prices, max(budget, prices[takers].min()))

    def _eligible(self, request: Request) -> Bools:
        """(waiting, annotators), or what broadcasts to it: the pairs that the strategy would consider."""
        return np.ones(1, bool)

    @abstractmethod
    def _round(self, request: Request, allowed: Bools, worth: Floats, prices: Floats, budget: float) -> Pairs:
        """allowed: (waiting, annotators). worth: (waiting,). The budget buys at least one answer."""


class Batch(InRounds):
    selection = "entropy"

    @classmethod
    def _with_errors(cls, lesson: Lesson, marks: Marks, columns: Floats) -> Lesson:
        directions = columns.T / np.maximum(np.linalg.norm(columns, axis=1), ROUNDING)
        errors = marks.error_chances(columns)
        return replace(lesson, points=directions.astype(np.float32), errors=errors.astype(np.float32))

    def _round(self, request: Request, allowed: Bools, worth: Floats, prices: Floats, budget: float) -> Pairs:
        people, waiting = np.flatnonzero(allowed.any(axis=0)), request.waiting
        costs = np.full((len(people), self.job.tasks), np.inf)
        offered = pair_costs(self.lesson.errors[people][:, waiting], prices[people], worth)
        costs[:, waiting] = np.where(allowed[:, people].T, offered, np.inf)
        limit = len(waiting) if request.limit is None else request.limit
        queued = np.unique(request.queued.task[request.queued.annotator != NONE])
        problem = Problem(costs, self.lesson.points, prices[people], budget, request.room[people], limit, queued)
        batch = solve(problem, self.policy.solver)
        batch = batch.take(np.argsort(costs[batch.annotator, batch.task], kind="stable"))
        return Pairs(batch.task, people[batch.annotator])


class RandomAnnotator(InRounds):
    """RR: tasks at random, each to a person drawn from those whom the rest of the round can pay."""

    selection = "random"

    def _round(self, request: Request, allowed: Bools, worth: Floats, prices: Floats, budget: float) -> Pairs:
        random = np.random.default_rng([self.policy.seed, len(self.job.answers.task), len(request.queued.task)])
        room, left, given = request.room * allowed.any(axis=0), budget + ROUNDING, list[tuple[int, int]]()
        for row in np.argsort(-worth, kind="stable"):
            able = (room > 0) & (prices <= left)
            if len(given) == request.limit or not able.any():
                break
            if len(people := np.flatnonzero(allowed[row] & able)):
                person = int(random.choice(people))
                left, room[person] = left - prices[person], room[person] - 1
                given.append((request.waiting[row], person))
        return Pairs(*np.array(given, np.int64).reshape(-1, 2).T)


class BestAnnotator(RandomAnnotator):
    """RB: tasks at random, each to the best person who can be had for it."""

    def _eligible(self, request: Request) -> Bools:
        """Someone at work on a full queue is waited for. Whoever has neither room nor a queue is away."""
        order = self._ranking(request.money.prices)
        busy = np.isin(np.arange(len(order)), request.queued.annotator) & (request.limit is None)
        at_hand = request.working & request.money.affordable & (busy | (request.room > 0))
        rivals = (request.available[request.waiting] & at_hand)[:, order]
        first = np.where(rivals.any(axis=1), rivals.argmax(axis=1), len(order))
        return np.asarray(np.argsort(order) <= first[:, None])

    def _ranking(self, prices: Floats) -> Ints:
        """Best first. Among equal records the dearer person counts as better, as in Equation 3."""
        return np.lexsort((-prices, self.lesson.errors.mean(axis=1)))


class WorstAnnotator(BestAnnotator):
    """RW."""

    def _ranking(self, prices: Floats) -> Ints:
        return super()._ranking(prices)[::-1]


BATCH_STRATEGIES: dict[str, type[Strategy]] = {
    "batch": Batch,
    "rr": RandomAnnotator,
    "rb": BestAnnotator,
    "rw": WorstAnnotator,
}
