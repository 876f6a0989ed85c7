"""A job's result, task by task and by name: what every format is written from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from backend.label_studio.questions import Label, Question
from strategies.chances import class_chances
from strategies.job import NONE, Status
from strategies.planner import Planner
from strategies.questionnaire import Questionnaire

_STATUSES = tuple(Status)


class Vote(NamedTuple):
    annotator: str
    label: Label
    confidence: float | str | None  # as it was stated
    independent: bool = True  # false if its writer had a colleague's answer in the editor


class Verdict(NamedTuple):
    """On one question of one task."""

    question: Question
    label: Label | None
    certainty: float | None
    status: Status
    probabilities: list[float]  # in the order of the classes; none without a label
    votes: list[Vote]


class Outcome(NamedTuple):
    task: int | str
    certainty: float | None  # of the least certain question that has a label
    status: Status
    answers: int
    verdicts: tuple[Verdict, ...]

    @property
    def finished(self) -> bool:
        return self.status in (Status.AGREED, Status.CERTAIN, Status.GOLD)

    @property
    def by_model(self) -> bool:
        return any(verdict.status == Status.MODEL for verdict in self.verdicts)


@dataclass(frozen=True)
class Results:
    tasks: Sequence[int | str]
    annotators: Sequence[str]
    questions: Sequence[Question]
    plan: Questionnaire
    data: Mapping[Any, Mapping[str, Any]]  # by task; only Label Studio's format holds it
    dependent_votes: Collection[tuple[int, int]] = ()  # (task index, annotator index)

    def __iter__(self) -> Iterator[Outcome]:
        by_task = zip(*map(self._verdicts, self.questions, self.plan.questions, strict=True), strict=True)
        columns = self.tasks, self.plan.status.tolist(), self.plan.answers.tolist(), by_task
        for task, status, answers, verdicts in zip(*columns, strict=True):
            certainty = min((verdict.certainty for verdict in verdicts if verdict.certainty is not None), default=None)
            yield Outcome(task, certainty, _STATUSES[status], answers, verdicts)

    def _verdicts(self, question: Question, planner: Planner) -> Iterator[Verdict]:
        verdicts, named = planner.verdicts, cache(question.label)
        columns = verdicts.label.tolist(), verdicts.certainty.tolist(), verdicts.status.tolist()
        rows = zip(*columns, class_chances(verdicts, question.multiple), self._votes(question, planner), strict=True)
        for label, certainty, status, chances, votes in rows:
            if label == NONE:
                yield Verdict(question, None, None, _STATUSES[status], [], votes)
            else:
                yield Verdict(question, named(label), certainty, _STATUSES[status], chances.tolist(), votes)

    def _votes(self, question: Question, planner: Planner) -> Iterator[list[Vote]]:
        """Each task's, oldest first."""
        answers = planner.job.answers.take(np.argsort(planner.job.answers.task, kind="stable"))
        control = question.confidence
        stated: dict[float, float | str] = {
            value: int(value) if value.is_integer() else value
            for value in np.unique(answers.confidence[~np.isnan(answers.confidence)]).tolist()
        }
        stated |= zip(control.values, control.words, strict=True) if control else ()
        # A large job has few different votes, so each is made once.
        people, labels, confidences = answers.annotator.tolist(), answers.label.tolist(), answers.confidence.tolist()
        vote = cache(lambda who, label, confidence: Vote(self.annotators[who], question.label(label), confidence))
        votes, ends = (
            list(map(vote, people, labels, map(stated.get, confidences), strict=True)),
            planner.verdicts.answers.cumsum(),
        )
        if self.dependent_votes:
            for index, pair in enumerate(zip(answers.task.tolist(), people, strict=True)):
                if pair in self.dependent_votes:
                    votes[index] = votes[index]._replace(independent=False)
        return map(votes.__getitem__, starmap(slice, pairwise([0, *ends.tolist()])))
