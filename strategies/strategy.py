"""The interface of a strategy: what it learns, how it reads the answers, and whom it asks what.

The planner does the rest for all of them alike: statuses, spot checks, the limit on answers, and the money.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from strategies.belief import Belief
from strategies.evidence import Evidence, Reading
from strategies.fitted import Model
from strategies.job import Bools, Floats, Ints, Job, Pairs, Policy
from strategies.money import Money
from strategies.reports import AnnotatorReport, annotator_reports

SMALLEST_ROUND, ROUND_GROWTH = 10, 0.1


@dataclass(frozen=True)
class Request:
    """A call for more work. The planner drops whatever in the reply is beyond the money."""

    waiting: Ints  # the tasks that may be handed out, none of them queued: by urgency, then by place
    room: Ints  # (annotators,) how many more each may get; 0 for anyone whom the money no longer buys
    limit: int | None  # how many in all. Below the total room, the strategy may choose who works
    queued: Pairs  # the annotator is NONE for a task that is merely held back
    money: Money  # after paying for the queued work
    short_of_money: bool  # the budget is not expected to finish the job
    available: Bools  # (tasks, annotators) who may still be asked what
    working: Bools  # (annotators,) waited for, and not stopped
    stopped: Bools  # (annotators,)
    answers: Ints  # (tasks,) so far
    urgency: Ints  # (tasks,) the tier of each: lower ones go first
    place: Ints  # (tasks,) in the order of spot checks, which is random


class Strategy(ABC):
    """An instance is a view of one moment of a job, and cheap to make. What is slow belongs in `study`."""

    most_answers: ClassVar[int | None] = None  # for a task, if the strategy itself limits them
    reads_error_models: ClassVar[bool] = False  # so that replay may put off fitting them until the end
    buys_in_rounds: ClassVar[bool] = False  # a call of `choose` spends policy.round_budget; replay studies after each

    def __init__(self, job: Job, model: Model, policy: Policy) -> None:
        self.job, self.model, self.policy = job, model, policy

    @classmethod
    @abstractmethod
    def study(cls, job: Job, features: Floats | None, model: Model, policy: Policy) -> Model:
        """The model with its lesson renewed. Of the gold labels it may read only those of the qualification round."""

    @classmethod
    def round_size(cls, answers: int, tasks: int) -> int:
        """How many answers replay asks for before it studies again."""
        return max(SMALLEST_ROUND, int(ROUND_GROWTH * min(answers, tasks)))

    @cached_property
    @abstractmethod
    def belief(self) -> Belief:
        """For a task with no answer, what the classifier makes of it."""

    @abstractmethod
    def choose(self, request: Request) -> Pairs:
        """Available pairs within the room and the limit, no task twice, most urgent first.

        With a limit below the total room, the reply is empty only if no working person with room may take any task.
        """

    @cached_property
    def stopped(self) -> Bools:
        """(annotators,) those who get no more work, as they are no better than chance."""
        return np.zeros(self.job.annotators, bool)

    def owed(self, answers: Ints, working: Bools) -> Bools:
        """(tasks,) those that need another answer whatever their certainty."""
        return np.equal(answers, 0)

    def out_of_reach(self, tasks: Ints, left: Bools) -> Bools:
        """Which of these doubtful tasks to give up. left: (n, annotators), who could still be asked."""
        return np.zeros(len(tasks), bool)

    def reports(self, stopped: Bools) -> list[AnnotatorReport]:
        return annotator_reports(self.evidence, self.reading, self.model, stopped)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.job, self.model)

    @cached_property
    def reading(self) -> Reading:
        return self.evidence.read(self.model)
