"""The default strategy: learned error models, and the most certainty for the money."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from strategies.arrays import normalise
from strategies.assignment import Dispatcher
from strategies.attention import is_stopped
from strategies.belief import Belief
from strategies.deference import deferring
from strategies.fitted import Model
from strategies.geometry import standardised
from strategies.job import Bools, Floats, Ints, Job, Pairs, Policy
from strategies.lesson import Lesson
from strategies.relevance import restore_scale
from strategies.selection import density, usefulness
from strategies.shortage import Shortage
from strategies.stopping import cross_checked, learning_payback, out_of_reach
from strategies.strategy import Request, Strategy
from strategies.value import Buyer, team_prices

A_GUESS = 0.9  # an answer this likely to be a guess does not count as the one that every task needs


class Default(Strategy):
    reads_error_models = True

    @classmethod
    def study(cls, job: Job, features: Floats | None, model: Model, policy: Policy) -> Model:
        if policy.selection != "density" or features is None:
            return replace(model, lesson=None)
        return replace(model, lesson=replace(Lesson.blank(job), density=density(standardised(features))))

    @cached_property
    def belief(self) -> Belief:
        probabilities = np.ascontiguousarray(self.reading.probabilities.T)
        belief = Belief.of(deferring(probabilities, self.job) if self.model.regions.any() else probabilities)
        if not self.job.budgeted or self._predicted is self.reading.probabilities:
            return belief
        tasks = self._unanswered_tasks
        labels = self._predicted[:, tasks].argmax(axis=0)
        return belief.replace_labels(tasks, labels, probabilities[tasks, labels])

    @cached_property
    def stopped(self) -> Bools:
        return is_stopped(self.model.careless)

    def owed(self, answers: Ints, working: Bools) -> Bools:
        """A cross-check, or a first answer that is no guess."""
        evidence = self.evidence
        heeded = np.bincount(evidence.task[evidence.careless <= A_GUESS], minlength=self.job.tasks)
        unchecked = (answers == 1) & cross_checked(evidence, self.reading, self._payback(working))
        return np.asarray((heeded == 0) | unchecked)

    def out_of_reach(self, tasks: Ints, left: Bools) -> Bools:
        answers_by = np.bincount(self.job.answers.annotator, minlength=self.job.annotators)
        return out_of_reach(self.model, self.belief.certainty[tasks], self.policy.target, left, answers_by)

    def choose(self, request: Request) -> Pairs:
        selection, ceiling, teaching = self.policy.selection, np.inf, False
        if request.short_of_money:
            shortage = Shortage(self.job, self.reading, request, bool(self.model.regions.any()), self.policy.seed)
            worth = self._usefulness(selection or "margin", shortage.shuffled)
            worth = worth if selection else shortage.exploring(worth)
            tiers = shortage.tiers(worth, evenly=selection == "random")
            waiting = shortage.within_means(tiers)
            request = _reordered(replace(request, waiting=waiting, room=shortage.room), tiers, worth, shortage.shuffled)
            ceiling, teaching = shortage.ceiling, shortage.features_tell
        elif selection:
            request = _reordered(request, request.urgency, self._usefulness(selection, request.place), request.place)
        buyer = Buyer(self.policy, request, ceiling, teaching) if len(np.unique(team_prices(request))) > 1 else None
        answered_by, payback = self.job.answers.annotator, self._payback(request.working)
        return Dispatcher(self.model, self.belief.probabilities, answered_by, payback, request, buyer).assign()

    def _usefulness(self, selection: str, place: Ints) -> Floats:
        typical = (self.model.lesson or Lesson.blank(self.job)).density
        return usefulness(selection, self._predicted, typical, place)

    @cached_property
    def _predicted(self) -> Floats:
        """(classes, tasks) the probabilities that select tasks and model labels. See `restore_scale`."""
        scores = restore_scale(np.tensordot(self.model.hint_weights, self.model.hints, 1))
        if scores is None:
            return self.reading.probabilities
        predicted, tasks = self.reading.probabilities.copy(), self._unanswered_tasks
        predicted[:, tasks] = normalise(self.model.class_scores[:, None] + scores[:, tasks])[0]
        return predicted

    @cached_property
    def _unanswered_tasks(self) -> Ints:
        unanswered = np.bincount(self.job.answers.task, minlength=self.job.tasks) == 0
        unanswered[self.job.truth.taught] = False
        return np.flatnonzero(unanswered)

    def _payback(self, working: Bools) -> float:
        return learning_payback(self.job.tasks, int(working.sum()))


def _reordered(request: Request, tiers: Ints, worth: Floats, ties: Ints) -> Request:
    """By tier, then by falling worth. Each of the three is (tasks,)."""
    place = np.argsort(np.lexsort((ties, -worth)))
    waiting = request.waiting[np.lexsort((place[request.waiting], tiers[request.waiting]))]
    return replace(request, waiting=waiting, place=place, urgency=tiers)
