"""A question in which several options may be ticked: each is a yes-or-no question, and the label is the whole set."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from strategies.belief import Belief
from strategies.job import Bools, Floats, Ints, Pairs
from strategies.reports import RECENT, AnnotatorReport, wilson_interval
from strategies.strategy import Request, Strategy

TASKS_LOOKED_AT = 50


class MultiSelect:
    """Stands where a Strategy does, given one for each option."""

    def __init__(self, options: Sequence[Strategy]) -> None:
        self.options = options

    @cached_property
    def belief(self) -> Belief:
        return Belief.of_options([option.belief for option in self.options])

    @cached_property
    def stopped(self) -> Bools:
        return np.asarray(np.average([option.stopped for option in self.options], 0, self._contested) >= 0.5)

    def owed(self, answers: Ints, working: Bools) -> Bools:
        return np.asarray(np.mean([option.owed(answers, working) for option in self.options], axis=0) >= 0.5)

    def out_of_reach(self, tasks: Ints, left: Bools) -> Bools:
        return np.asarray(np.any([option.out_of_reach(tasks, left) for option in self.options], axis=0))

    def choose(self, request: Request) -> Pairs:
        """By the option that is most in doubt on the next tasks."""
        tasks = request.waiting[:TASKS_LOOKED_AT]
        return min(self.options, key=lambda option: option.belief.certainty[tasks].sum()).choose(request)

    def reports(self, stopped: Bools) -> list[AnnotatorReport]:
        """Accuracy is that of the whole set: by option, even a guesser is nearly always right about a rare one."""
        job = self.options[0].job
        person, people = job.answers.annotator, job.annotators
        given = (option.reading.probabilities[option.job.answers.label, job.answers.task] for option in self.options)
        right = reduce(np.multiply, given)
        count = np.bincount(person, minlength=people)
        # One imagined answer, as good as the team's, gives a figure to someone who has given none.
        accuracy = (np.bincount(person, right, people) + (right.sum() + 0.5) / (len(right) + 1)) / (count + 1)
        compared = np.bincount(job.answers.task, minlength=job.tasks)[job.answers.task] > 1
        trials = np.bincount(person[compared], minlength=people) + 1
        intervals = map(wilson_interval, (accuracy * trials).tolist(), trials.tolist(), strict=True)
        low, high = np.array(list(intervals)).reshape(people, 2).T
        by_option = np.array([[report.accuracy for report in option.reports(stopped)] for option in self.options])
        return [
            replace(
                commonest,
                accuracy=float(accuracy[who]),
                accuracy_low=float(low[who]),
                accuracy_high=float(high[who]),
                accuracy_by_class=tuple(by_option[:, who].tolist()),
                reason=_reason(right[compared & (person == who)][-RECENT:]) if stopped[who] else "",
            )
            for who, commonest in enumerate(self.options[int(self._contested.argmax())].reports(stopped))
        ]

    @cached_property
    def _contested(self) -> Floats:
        """(options,) how much each can show of a person: nothing, if it is never ticked or always."""
        ticks = np.array([option.job.answers.label.sum() for option in self.options], float)
        return np.asarray(ticks * (len(self.options[0].job.answers.label) - ticks) + 1)


def _reason(right: Floats) -> str:
    return (
        f"No better than guessing: about {right.sum():.0f} of their last {len(right)} checked answers are wholly right."
    )
