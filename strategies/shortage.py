"""A budget that cannot finish the job: which tasks come first, and how dear an answer may be."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from strategies.evidence import Reading
from strategies.job import NONE, Floats, Ints, Job
from strategies.strategy import Request
from strategies.value import team_prices
from strategies.verification.draws import draw_order

# Nats by which the features must explain the answers better than the class shares do: to choose the tasks, and to
# stand in for an answer that the money could buy.
TELLING, CONVINCING = 3.0, 10.0
PACE = 0.7  # of the money for second opinions, the share that is spent before every task has an answer
AT_RANDOM = 0.25  # as a share of the answered tasks, so that a class or region that the classifier missed turns up
FEWEST_TEACHERS = 4
SOONER, NEXT, LATER = range(3)


@dataclass(frozen=True)
class Shortage:
    job: Job
    reading: Reading
    request: Request
    has_features: bool
    seed: int

    @cached_property
    def shuffled(self) -> Ints:
        """(tasks,) places in a random order. Not that of spot checks, whose sample must be treated like the rest."""
        return np.argsort(draw_order(self.job.keys, self.seed + 1))

    @cached_property
    def _insight(self) -> float:
        """See TELLING. No task's prior has seen its own answers."""
        prior = self.reading.prior + 1e-300
        by_shares = (self.reading.probabilities * prior.mean(axis=1, keepdims=True) / prior).sum(axis=0)
        return float(-np.log(by_shares).sum())

    @property
    def features_tell(self) -> bool:
        """Whether the classifier's label may stand in for an answer."""
        return self._insight > (TELLING if self._for_the_classifier else CONVINCING)

    @cached_property
    def _for_the_classifier(self) -> bool:
        """There are features, and some tasks will go without an answer whoever is asked."""
        return self.has_features and bool(self.request.money.left < self._unanswered * team_prices(self.request).min())

    @property
    def room(self) -> Ints:
        """Until the features tell, nothing would show up a guesser, so no one person may do all the teaching."""
        room, limit = self.request.room, self.request.limit
        if limit is None or self.features_tell or not self._for_the_classifier:
            return room
        return np.minimum(room, -(-limit // FEWEST_TEACHERS))

    @property
    def ceiling(self) -> float:
        """The dearest answer that leaves as much for every unanswered task, where each is to get one."""
        if not self._unanswered or self.features_tell or self._for_the_classifier:
            return np.inf
        return self.request.money.left / self._unanswered

    def exploring(self, worth: Floats) -> Floats:
        """With the fresh tasks that are picked at random on top: all of them, while the classifier knows nothing."""
        fresh = self.request.answers == 0
        picked = self.shuffled < AT_RANDOM * (~fresh).sum() if self._insight > TELLING else True
        return np.where(fresh & picked, np.inf, worth)

    def tiers(self, worth: Floats, evenly: bool) -> Ints:
        """(tasks,) lower ones go first. Unless the features tell, second opinions get what first answers leave.

        evenly: by the number of answers, for a worth that does not fall as a task is answered.
        """
        if evenly:
            return np.where(self.request.answers == 0, NEXT, LATER + self.request.answers)
        tiers = np.full(self.job.tasks, NEXT)
        again = self.request.waiting[self.request.answers[self.request.waiting] > 0]
        tiers[again] = NEXT if self.features_tell else LATER
        tiers[again[np.argsort(-worth[again], kind="stable")[: self._second_opinions_due]]] = SOONER
        return tiers

    def within_means(self, tiers: Ints) -> Ints:
        """The waiting tasks, less those that would take the money of a first answer that only a colleague can give."""
        waiting = self.request.waiting
        return waiting[tiers[waiting] < LATER] if self._unanswered else waiting

    @property
    def _second_opinions_due(self) -> int:
        """They are spread over the job, as they also show who is good."""
        request, answers = self.request, self.job.answers
        started = self.job.tasks - self._unanswered
        asked = np.append(answers.task, request.queued.task[request.queued.annotator != NONE])
        so_far = len(asked) - np.count_nonzero(np.bincount(asked))
        paid = request.money.prices[answers.annotator].sum() / max(len(answers.task), 1)
        spare = request.money.left / max(paid, team_prices(request).min(), 1e-9) - self._unanswered
        return int(max(0, min(spare, PACE * (spare + so_far) * started / self.job.tasks - so_far)))

    @cached_property
    def _unanswered(self) -> int:
        """Tasks that have yet to be paid a first answer."""
        queued, unpaid = self.request.queued, np.zeros(self.job.tasks, bool)
        unpaid[self.request.waiting] = unpaid[queued.task[queued.annotator == NONE]] = True
        return int((unpaid & (self.request.answers == 0)).sum())
