"""What one batch's checks say about its tasks: which are certain, which are worth more answers, what to check next."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from strategies.job import Bools, Floats, Ints, Policy
from strategies.verification.curve import Curve, Reading
from strategies.verification.draws import drawn_so_far, ready_to_check

FEWEST_CHECKS = 20
CHECKS_A_STEP = 10  # the curve takes checks in steps, so that one check cannot flip tasks back and forth
# Margins, in standard deviations of the curve's posterior.
CAUTION = 1.645  # for the certain tasks as a set: 95%, one-sided
DECIDED = 2.0  # beyond this, more checks are unlikely to change a task's status
WORTH_TRYING = 1.0  # for spending more answers on a task, were they all to agree
MOST_UNDECIDED = 0.2  # share of tasks; checking stops below it
LEAST_GAIN = 0.02  # in certainty, for more answers that would probably not make a task certain


@dataclass(frozen=True)
class Batch:
    """Tasks that are sampled together. One entry a task, in draw order."""

    reached: Bools  # the target, on the annotators' evidence alone
    settled: Bools
    evidence: Floats  # log odds of the annotators' label
    answers: Ints
    gold: Bools
    right: Bools  # the annotators' label is the gold one
    supplied: Bools
    declined: Bools

    def take(self, tasks: Ints) -> Batch:
        return Batch(*(getattr(self, field.name)[tasks] for field in fields(self)))


class Findings:
    """Arrays have one entry a task of the batch. Until it is `verified`, the curve's findings must not be used."""

    def __init__(self, batch: Batch, policy: Policy) -> None:
        self.batch, self.policy = batch, policy
        self.done = batch.gold | batch.declined
        self.drawn = np.arange(len(self.done)) < drawn_so_far(self.done)
        self.sample = np.flatnonzero(self.drawn & self.done & (batch.answers > 0))
        self.checks = int(batch.gold[self.sample].sum())
        self.checks_needed = min(max(FEWEST_CHECKS - self.checks, 0), int((~batch.gold).sum()))
        self.verified = self.checks_needed == 0
        # Enough to expect ten wrong labels at the target, within 100 to 400, and never most of the batch.
        useful = round(10 / np.clip(1 - policy.target, 0.025, 0.1))
        self.room = max(min(useful, len(self.done) // 2) - len(self.sample), 0)
        self.user_drew = batch.supplied.sum() >= FEWEST_CHECKS

    @cached_property
    def curve(self) -> Curve:
        batch, sample = self.batch, self.sample
        if self.room and not self.user_drew:
            sample = sample[: len(sample) // CHECKS_A_STEP * CHECKS_A_STEP]
        sample = sample[batch.evidence[sample] >= 0]  # the curve starts at even odds
        # Reviewers skip what is unclear, so a skip counts as a toss-up and not as an average task.
        right = np.where(batch.gold, batch.right, 0.5)
        return Curve.fit(batch.evidence[sample], batch.answers[sample], right[sample])

    @cached_property
    def reading(self) -> Reading:
        return self.curve.read(self.batch.evidence, self.batch.answers)

    @cached_property
    def likely(self) -> Bools:
        """Reaches the target both before and after calibration."""
        return self.batch.reached & (self.reading.mean >= self.policy.target)

    @cached_property
    def certain(self) -> Bools:
        # Early on the bar is higher, or the next few checks might take the status away again.
        return self._safe_set(DECIDED if self.early else CAUTION)

    @cached_property
    def early(self) -> bool:
        """Too much of the sample is still to come to stop checking, or to spend answers on its word."""
        if self.user_drew:
            return bool((self.batch.supplied & ~self.batch.settled & (self.batch.answers == 0)).any())
        return self.room > len(self.sample)

    @cached_property
    def wants_checks(self) -> bool:
        """More checks could change the status of many tasks. A user who brought a sample is asked for no more."""
        if self.user_drew or not self.room:
            return False
        if self.early:
            return True
        return bool((self._possible & ~self._safe_set(DECIDED)).sum() > MOST_UNDECIDED * self.batch.reached.sum())

    @cached_property
    def ask_again(self) -> Bools:
        """Reached the target only before calibration, and more answers could make it certain."""
        # Answers cannot be taken back, so none go to a task that may be short only of checks.
        waits = (self._possible & self.early) | (self.likely & self.wants_checks)
        return self.batch.reached & ~self.certain & ~waits & self._within_reach

    @cached_property
    def awaiting_checks(self) -> Bools:
        return self._possible & ~self.certain & ~self.ask_again & (self.early or self.wants_checks)

    @cached_property
    def give_up(self) -> Bools:
        """Not settled, out of reach of the target, and would gain little from each further answer."""
        stuck = ~self._within_reach & (self._best_case.mean - self.reading.mean < LEAST_GAIN * self._answers_left)
        return (self.batch.answers > 0) & ~self.batch.settled & stuck

    @property
    def hopeful(self) -> Bools:
        return self.certain | self.awaiting_checks | self.ask_again

    @cached_property
    def finished(self) -> Bools:
        """Has the annotators' last word, on their evidence alone."""
        return (self.batch.answers > 0) & (self.batch.settled | self.give_up | self.batch.gold)

    @property
    def next_checks(self) -> Ints:
        if not self.verified:
            # A reviewer who skips this much is not asked for ever.
            skipped = int((self.batch.declined & self.drawn).sum())
            wanted = max(self.room, self.checks_needed) if skipped < 2 * FEWEST_CHECKS else 0
            return ready_to_check(self.done, self.batch.settled)[:wanted]
        ready = ready_to_check(self.done, self.batch.settled | self.give_up)
        # Tasks that were passed over are always wanted: they are the harder ones, and they widen the interval.
        return ready[: max(self.room * self.wants_checks, int(self.drawn[ready].sum()))]

    @cached_property
    def _possible(self) -> Bools:
        return self.batch.reached & (self.reading.mean + DECIDED * self.reading.spread >= self.policy.target)

    def _safe_set(self, caution: float) -> Bools:
        """The most of the likely tasks, surest first, whose share of right labels is safely at the target or above."""
        bound = self.reading.mean - caution * self.reading.spread
        ranked = np.flatnonzero(self.likely)[np.argsort(-bound[self.likely])]
        mean, spread = self.reading.mean[ranked], self.reading.spread[ranked]
        # An error in the curve is shared by all tasks; luck is each task's own, and matters in a small set.
        noise = np.sqrt(spread.cumsum() ** 2 + (mean * (1 - mean)).cumsum())
        ends_a_tie = np.diff(bound[ranked], append=-np.inf) < 0
        safe = ranked[((mean - self.policy.target).cumsum() >= caution * noise) & ends_a_tie]
        return self.likely & (bound >= float(bound[safe].min(initial=np.inf)))

    @cached_property
    def _best_case(self) -> Reading:
        """If every answer still allowed agreed with the label, each as telling as a good one in this batch."""
        evidence, answers = self.batch.evidence, self.batch.answers
        each = evidence[answers > 0] / answers[answers > 0]
        good = np.partition(each, len(each) * 3 // 4)[len(each) * 3 // 4] if len(each) else 0
        return self.curve.read(evidence + self._answers_left * good, answers + self._answers_left)

    @cached_property
    def _answers_left(self) -> Ints:
        return np.maximum(self.policy.max_answers - self.batch.answers, 0)

    @cached_property
    def _within_reach(self) -> Bools:
        (mean, spread), target = self._best_case, self.policy.target
        gains = ~self.likely | (mean - self.reading.mean >= LEAST_GAIN)
        margin = np.where(gains, WORTH_TRYING, CAUTION) * spread
        return (mean - margin >= target) & (self._answers_left > 0)
