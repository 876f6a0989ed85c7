"""A labeled job whose true accuracy is known, and a reviewer to check it."""

from dataclasses import dataclass

import numpy as np

from strategies.belief import Belief
from strategies.job import NONE, Answers, Bools, Floats, Ints, Job, Policy, Truth
from strategies.verification.verification import Verification


@dataclass
class World:
    """The annotators' label is always class 0, so a task's true class is 1 where they are wrong."""

    raw: Floats
    answers: Ints
    right: Bools
    truth: Truth
    settled: Bools
    policy: Policy

    @classmethod
    def of(cls, tasks: int, accuracy: float | Floats, raw: float | Floats = 0.99, seed: int = 0) -> World:
        right = np.random.default_rng(seed).random(tasks) < accuracy
        answers, settled = np.full(tasks, 2), np.ones(tasks, bool)
        return cls(np.full(tasks, raw), answers, right, Truth.unknown(tasks), settled, Policy(0.9, seed=seed))

    @property
    def gold(self) -> Bools:
        return self.truth.label != NONE

    @property
    def accuracy(self) -> float:
        return float((self.right | self.gold).mean())

    def look(self) -> Verification:
        task = np.repeat(np.arange(len(self.raw)), self.answers)
        answers = Answers(task, 0 * task, 0 * task, np.full(len(task), np.nan))
        job = Job(np.arange(len(self.raw)), 1, 2, answers, None, self.truth)
        belief = Belief.of(np.column_stack([self.raw, 1 - self.raw]))
        return Verification(job, belief, self.settled, self.policy, by_model=np.zeros(job.tasks, bool))

    def label(self, tasks: Ints) -> None:
        self.truth.label[tasks] = ~self.right[tasks]

    def supply(self, tasks: Ints) -> None:
        self.label(tasks)
        self.truth.supplied[tasks] = True

    def check(self, most: int = 10**6) -> Verification:
        """Do the checks that are asked for, five at a time."""
        while len(tasks := (found := self.look()).next_checks[: min(5, most)]):
            self.label(tasks)
            most -= len(tasks)
        return found
