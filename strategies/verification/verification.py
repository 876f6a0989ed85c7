"""What the spot checks say about one moment of a job, gathered over its batches."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from strategies.belief import Belief
from strategies.job import NONE, Bools, Floats, Ints, Job, Policy
from strategies.verification.accuracy import Accuracy, measure_accuracy
from strategies.verification.draws import batches, draw_order
from strategies.verification.findings import Batch, Findings


class Verification:
    """Stateless, deterministic and cheap enough to build after every answer.

    belief: uncalibrated, and must not use a task's own gold label outside the qualification round.
    settled: (tasks,) no more answers are wanted or possible at policy.target, on the annotators' evidence alone.
    by_model: (tasks,) nobody answered, and the label is the classifier's.
    """

    certainty: Floats  # (tasks,) calibrated certainty of the top label, never above the raw one; raw without checks
    certain: Bools
    verified: Bools  # checks cover this task, and it is not waiting for more of them
    working_target: float  # no task at or above this raw certainty is asked again; at least policy.target
    hopeless: Bools  # more answers are not worth asking for, though the task is below the working target
    draw_order: Ints  # all tasks, in the order in which they are drawn

    def __init__(self, job: Job, belief: Belief, settled: Bools, policy: Policy, by_model: Bools) -> None:
        truth, (_, label, raw, evidence) = job.truth, belief
        answers = np.bincount(job.answers.task, minlength=job.tasks)
        reached, gold = settled & (answers > 0) & (raw >= policy.target), truth.label != NONE
        answers += by_model  # the classifier's word is checked as one answer would be
        whole = Batch(reached, settled, evidence, answers, gold, label == truth.label, truth.supplied, truth.declined)
        self.draw_order, self._target = draw_order(job.keys, policy.seed), policy.target
        # The classifier errs in its own ways, so its labels are sampled and calibrated apart from people's.
        groups = [tasks[by_model[tasks] == kind] for kind in (False, True) for tasks in batches(truth, self.draw_order)]
        self._batches = [(tasks, Findings(whole.take(tasks), policy)) for tasks in groups if len(tasks)]
        self._people_only = not by_model.any()
        self.certainty, self._unverified = raw.copy(), ~gold
        self.certain, self.verified, ask_again, give_up = np.zeros((4, job.tasks), bool)
        for tasks, found in self._batches:
            if found.verified:
                # Checks may lower a certainty but not raise it: they hold few doubtful tasks to learn that from.
                self.certainty[tasks] = np.minimum(raw[tasks], found.reading.mean)
                self.certain[tasks], self.verified[tasks] = found.certain, ~found.awaiting_checks
                ask_again[tasks], give_up[tasks] = found.ask_again, found.give_up
                self._unverified[tasks] = False
        self.working_target = float(np.nextafter(raw[ask_again].max(), 1)) if ask_again.any() else policy.target
        self.hopeless = give_up | (reached & ~ask_again & (raw < self.working_target))

    @cached_property
    def next_checks(self) -> Ints:
        """Tasks to hand the reviewer now, in order; empty when no more checks are useful."""
        # A batch with no verdict yet comes before one that is being refined.
        waiting = sorted(self._batches, key=lambda batch: batch[1].verified)
        return np.concatenate([np.zeros(0, np.int64), *(tasks[found.next_checks] for tasks, found in waiting)])

    @cached_property
    def checked(self) -> Ints:
        """The tasks of the random sample that have their gold label."""
        samples = (tasks[found.sample][found.batch.gold[found.sample]] for tasks, found in self._batches)
        return np.concatenate([np.zeros(0, np.int64), *samples])

    @cached_property
    def accuracy(self) -> Accuracy:
        accuracy = measure_accuracy([found for _, found in self._batches], self._target, int(self._unverified.sum()))
        # Where the budget ran out, a shortfall says nothing of what the team could reach.
        return accuracy if self._people_only else replace(accuracy, reachable=None)
