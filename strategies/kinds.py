"""Answers of one kind are weighed alike, so a large job needs a likelihood for each kind, not for each answer."""

import numpy as np
from scipy.sparse import csr_array

from strategies.arrays import sum_by
from strategies.job import Floats, Ints, Job

SURENESS_STEP = 0.15  # log-odds
CARELESS_STEPS = 12
MOST_KINDS = 4_000_000  # that could occur; beyond this, few answers would share one


class Kinds:
    """Each answer is a kind of its own."""

    example: Ints | slice = slice(None)  # the answer that stands for each kind
    size: Ints | int = 1  # how many answers are of it

    def __init__(self, job: Job) -> None:
        self._task, self._tasks = job.answers.task, job.tasks

    def by_answer(self, values: Floats, answers: Ints | slice = slice(None)) -> Floats:
        """(..., kinds) spread out as (..., answers)."""
        return values[..., answers]

    def by_task(self, values: Floats) -> Floats:
        """(rows, kinds) added up over each task's answers: (rows, tasks)."""
        return sum_by(self._task, values, self._tasks)

    def by_kind(self, values: Floats) -> Floats:
        """(rows, tasks) added up over each kind's answers: (rows, kinds)."""
        return values.take(self._task, axis=1)


class PooledKinds(Kinds):
    """The answers that share a key are one kind, for which the oldest of them stands."""

    def __init__(self, job: Job, key: Ints) -> None:
        sizes = np.bincount(key)
        oldest, used = np.full(len(sizes), len(key)), sizes > 0
        np.minimum.at(oldest, key, np.arange(len(key)))
        self.example, self.size, self._kind = oldest[used], sizes[used], (used.cumsum() - 1).take(key)
        places = job.answers.task.astype(np.int32), self._kind.astype(np.int32)
        self._tally = csr_array((np.ones(len(key)), places), shape=(job.tasks, len(self.size)))

    def by_answer(self, values: Floats, answers: Ints | slice = slice(None)) -> Floats:
        return np.asarray(values.take(self._kind[answers], axis=-1))

    def by_task(self, values: Floats) -> Floats:
        return np.ascontiguousarray((self._tally @ values.T).T)

    def by_kind(self, values: Floats) -> Floats:
        return np.ascontiguousarray((self._tally.T @ values.T).T)


def pooled(job: Job, surer: Floats, careless: Floats) -> Kinds:
    """Pool one person's answers that have the same label, and nearly the same confidence and chance of being a guess.

    surer, careless: (answers,).
    """
    # The steps are finest near 0 and 1, where a small difference in the chance counts most.
    attention = np.arcsin(np.sqrt(careless, dtype=np.float32)) * (CARELESS_STEPS * 2 / np.pi)
    key, span = job.answers.label * job.annotators + job.answers.annotator, job.classes * job.annotators
    for value in surer / SURENESS_STEP, attention:
        level = np.rint(value).astype(np.int32)
        level -= level.min()
        key += level * np.int64(span)
        span *= int(level.max()) + 1
    return PooledKinds(job, key) if span <= MOST_KINDS else Kinds(job)
