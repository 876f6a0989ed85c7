"""What a strategy has learned from the features, beside the error models."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from strategies.arrays import take_last
from strategies.job import Floats, Ints, Job


@dataclass(frozen=True)
class Lesson:
    points: NDArray[np.float32]  # (d, tasks) the features, on the strategy's own scale; d is 0 without any
    density: Floats  # (tasks,) from 0 to 1: how typical of the pool each task is
    predicted: Floats  # (classes, tasks) by the strategy's classifier
    errors: NDArray[np.float32]  # (annotators, tasks) the chance of a wrong answer; no rows if it is not modelled
    trained_on: Floats  # () the examples behind `predicted`

    @classmethod
    def blank(cls, job: Job) -> Self:
        nothing = np.zeros((0, job.tasks), np.float32)
        predicted = np.full((job.classes, job.tasks), 1 / job.classes)
        return cls(nothing, np.ones(job.tasks), predicted, nothing, np.array(0.0))

    def realigned(self, tasks: Ints, annotators: Ints) -> Self:
        """See Model.realigned."""
        errors = take_last(self.errors, tasks, 0.5)
        return replace(
            self,
            points=take_last(self.points, tasks),
            density=take_last(self.density, tasks, 1),
            predicted=take_last(self.predicted, tasks, 1 / len(self.predicted)),
            errors=take_last(errors.T, annotators, 0.5).T if len(errors) else errors,
        )
