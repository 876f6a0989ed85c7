"""What is known about a labeling job. Tasks, annotators and classes are numbered from zero."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from strategies import defaults
from strategies.set_arrays import ticks_in

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

NONE = -1


class Status(IntEnum):
    OPEN = 0
    AGREED = 1
    CERTAIN = 2
    REVIEW = 3
    GOLD = 4
    MODEL = 5  # nobody answered, as the budget ran out, and the label is the classifier's


class Pairs(NamedTuple):
    task: Ints
    annotator: Ints

    @classmethod
    def none(cls) -> Pairs:
        return cls.held_back(np.zeros(0, np.int64))

    @classmethod
    def held_back(cls, tasks: Ints) -> Pairs:
        """Tasks that are in nobody's queue, and yet not to be handed out."""
        return cls(tasks, np.full(len(tasks), NONE))

    @classmethod
    def joined(cls, parts: Sequence[Pairs]) -> Pairs:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def take(self, rows: Ints | slice) -> Pairs:
        return Pairs(self.task[rows], self.annotator[rows])


@dataclass(frozen=True)
class Scale:
    """The range on which confidence is stated: a probability (0-1, 0-100) or just an order (stars, ranked words)."""

    low: float
    high: float
    is_probability: bool


@dataclass(frozen=True)
class Answers:
    """One row an answer, oldest first, at most one for each (task, annotator)."""

    task: Ints
    annotator: Ints
    label: Ints
    confidence: Floats  # in the units of the job's scale; NaN where not stated

    def take(self, rows: Ints) -> Answers:
        return Answers(self.task[rows], self.annotator[rows], self.label[rows], self.confidence[rows])


@dataclass(frozen=True)
class Truth:
    """What reviewers and the user have said, one entry a task."""

    label: Ints  # NONE where there is no gold label
    supplied: Bools  # the label came in a random sample that the user drew
    declined: Bools  # the reviewer was asked, and skipped
    cohort: Ints  # 0, then one higher for each import made after checks began; NONE is never sent to a reviewer
    qualifying: Bools  # everyone answers it, and models may learn from its gold label, so it is no spot check

    @classmethod
    def unknown(cls, tasks: int) -> Truth:
        supplied, declined, qualifying = np.zeros((3, tasks), bool)
        return cls(np.full(tasks, NONE), supplied, declined, np.zeros(tasks, np.int64), qualifying)

    @property
    def taught(self) -> Ints:
        """The tasks whose gold label a model may read."""
        return np.flatnonzero(self.qualifying & (self.label != NONE))


@dataclass(frozen=True)
class Job:
    """The answers to one question."""

    keys: Ints  # a lasting number for each task, so that random draws survive imports and deletions
    annotators: int
    classes: int
    answers: Answers
    scale: Scale | None
    truth: Truth
    multiple: bool = False  # the classes are options, of which any may be ticked, and a label is a set of them
    prices: Floats | None = None  # (annotators,) as the lead set them, NaN where they follow accuracy: a hint of skill
    budgeted: bool = False  # the money may run out, so tasks without an answer may need the classifier's label

    @property
    def tasks(self) -> int:
        return len(self.keys)

    @property
    def parts(self) -> list[Job]:
        """As single-choice jobs: itself, or a yes-or-no question for each option."""
        return self._options if self.multiple else [self]  # cached, a job would hold itself and outlive its use

    @cached_property
    def _options(self) -> list[Job]:
        said, true = (ticks_in(labels, self.classes).T for labels in (self.answers.label, self.truth.label))
        return list(map(self._option, said, true, strict=True))

    def _option(self, said: Bools, true: Bools) -> Job:
        answers = replace(self.answers, label=said.astype(np.int64))
        truth = replace(self.truth, label=np.where(self.truth.label == NONE, NONE, true))
        return replace(self, classes=2, answers=answers, truth=truth, multiple=False)


@dataclass(frozen=True)
class Policy:
    target: float = defaults.TARGET
    max_answers: int = defaults.MAX_ANSWERS
    seed: int = 0
    strategy: str = defaults.STRATEGIES[0]
    selection: str | None = None  # one of defaults.SELECTIONS, in place of the strategy's own
    round_budget: float = defaults.ROUND_BUDGET  # for the strategies that buy in rounds
    solver: str = defaults.SOLVERS[0]  # of Chakraborty's Equation 5
