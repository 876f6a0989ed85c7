"""A simulated team in which everyone has answered every question of every task."""

from dataclasses import dataclass

import numpy as np

from strategies.job import NONE, Answers, Bools, Floats, Ints, Job, Scale, Truth
from strategies.set_arrays import sets_of

STARS = Scale(1, 5, False)


@dataclass(frozen=True)
class Asked:
    job: Job
    truth: Ints  # (tasks,) NONE where the question does not apply


class Team:
    """People err on 5% to 30% of single choices. The first `guessers` of them do not look at the task."""

    def __init__(self, tasks: int, people: int, seed: int, guessers: int = 0) -> None:
        self.tasks, self.people, self.guessers = tasks, people, guessers
        self.random = np.random.default_rng(seed)
        self.error = self.random.permutation(np.linspace(0.05, 0.3, people))

    def single(self, classes: int, difficulty: float = 1, applies: float = 1) -> Asked:
        """applies: the share of tasks on which it is not left blank."""
        truth, shape = self.random.integers(classes, size=self.tasks), (self.tasks, self.people)
        wrong = self.random.random(shape) < difficulty * self.error
        labels = (truth[:, None] + wrong * self.random.integers(1, classes, shape)) % classes
        labels[:, : self.guessers] = self.random.integers(classes, size=(self.tasks, self.guessers))
        blank = self.random.random(self.tasks) >= applies
        truth[blank] = labels[blank] = NONE
        return self._asked(labels, truth, classes, multiple=False)

    def several(self, options: int, ticks: float = 1.5) -> Asked:
        """`ticks` options apply to the mean task, the nth 1/n as often as the first. A person misses each of them at
        half their rate of error, and as often ticks a wrong one."""
        share = 1 / np.arange(1, options + 1)
        share /= share.sum()
        truth = self.random.random((self.tasks, options)) < ticks * share
        slip = self.error[:, None] / 2 * np.where(truth[:, None], 1, share)
        ticked = truth[:, None] ^ (self.random.random(slip.shape) < slip)
        ticked[:, : self.guessers] = self.random.random((self.tasks, self.guessers, options)) < ticks * share
        return self._asked(_sets(ticked), _sets(truth), options, multiple=True)

    def one_path(self, nodes: int) -> Asked:
        """A taxonomy that allows several paths, of which everyone picks one."""
        single = self.single(nodes)
        picked = np.eye(nodes, dtype=bool)
        labels = _sets(picked[single.job.answers.label]).reshape(self.tasks, self.people)
        return self._asked(labels, _sets(picked[single.truth]), nodes, multiple=True)

    def _asked(self, labels: Ints, truth: Ints, classes: int, multiple: bool) -> Asked:
        task, person = np.nonzero(labels != NONE)
        answers = Answers(task, person, labels[task, person], self._stars((labels == truth[:, None])[task, person]))
        job = Job(np.arange(self.tasks), self.people, classes, answers, STARS, Truth.unknown(self.tasks), multiple)
        return Asked(job, truth)

    def _stars(self, right: Bools) -> Floats:
        return np.asarray(self.random.normal(2.9 + right, 1).round().clip(STARS.low, STARS.high))


def _sets(ticked: Bools) -> Ints:
    return sets_of(ticked.reshape(-1, ticked.shape[-1])).reshape(ticked.shape[:-1])
