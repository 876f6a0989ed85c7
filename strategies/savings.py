"""What fixed overlap would have needed for the accuracy that a job has reached.

Nobody gave the answers that it would have bought, so they are imputed. A trial draws each task's true label from the
error models' posterior, then people at random, in proportion to the work that they did. Someone who did answer the
task gives that answer, and anyone else one from their error model. Both sides are scored against the drawn labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from strategies.job import NONE, Bools, Floats, Ints
from strategies.overlap import equivalent_overlap, majority_right
from strategies.questionnaire import Questionnaire, answered_pairs
from strategies.strategy import Strategy

FEWEST_TASKS, FEWEST_COMPARED = 50, 30  # answered; answered more than once
MOST_OVERLAP = 9
TRIALS, TASKS_A_TRIAL = 40, 2000
CLASSES_AT_ONCE = 100  # with more, a trial takes fewer tasks


@dataclass(frozen=True)
class Savings:
    tasks: int
    answers: int  # the annotators', the qualification round's included
    reviews: int  # gold labels. They count as answers, and their corrections earn nothing
    accuracy: float  # of the annotators' labels, by the error models
    by_overlap: tuple[float, ...]  # that of fixed overlap, with one, two, ... answers
    overlap: float  # answers a task with which it does as well, or else as well as it can
    overlap_low: float  # the middle 90% of the trials
    overlap_high: float

    def cost(self, review_price: float = 1) -> float:
        """In answers a task. review_price: in answers too."""
        return (self.answers + review_price * self.reviews) / self.tasks

    def shares(self, review_price: float = 1) -> list[float]:
        """What was saved of the cost of fixed overlap: the estimate and the ends of its range. Below 0 is a loss."""
        return [1 - self.cost(review_price) / each for each in (self.overlap, self.overlap_low, self.overlap_high)]


def estimate_savings(plan: Questionnaire, counted: Bools) -> Savings | None:
    """Over those of the `counted` tasks that have an answer. None while there are too few to tell."""
    tasks, jobs = np.flatnonzero(counted & (plan.answers > 0)), [question.job for question in plan.questions]
    if len(tasks) < FEWEST_TASKS or (plan.answers[tasks] > 1).sum() < FEWEST_COMPARED:
        return None
    work = np.bincount(answered_pairs(jobs).annotator, minlength=jobs[0].annotators)
    parts = [_Part(strategy) for question in plan.questions for strategy in question.parts]
    size = TASKS_A_TRIAL * CLASSES_AT_ONCE // max(sum(part.classes for part in parts), CLASSES_AT_ONCE)
    random = np.random.default_rng(0)
    trials = [_trial(parts, random.choice(tasks, min(size, len(tasks))), work, random) for _ in range(TRIALS)]
    accuracy, *by_overlap = np.mean(trials, axis=0).tolist()
    overlap = equivalent_overlap(by_overlap, accuracy)
    low, high = np.quantile([equivalent_overlap(trial[1:], trial[0]) for trial in trials], [0.05, 0.95]).tolist()
    reviews = int(np.any([job.truth.label[tasks] != NONE for job in jobs], axis=0).sum())
    answers = int(plan.answers[tasks].sum())
    return Savings(
        len(tasks), answers, reviews, accuracy, tuple(by_overlap), overlap, min(low, overlap), max(high, overlap)
    )


class _Part:
    """One single-choice question, or one option of a multi-select."""

    def __init__(self, strategy: Strategy) -> None:
        job, answers = strategy.job, strategy.job.answers
        self.classes, self.label, self.posterior = job.classes, strategy.belief.label, strategy.reading.probabilities
        self._given = np.full((job.annotators, job.tasks), NONE, np.int16)
        self._given[answers.annotator, answers.task] = answers.label
        self._right = np.array([report.accuracy_by_class for report in strategy.reports(strategy.stopped)])
        self._confusion = strategy.reading.confusion

    def votes(self, tasks: Ints, truth: Ints, people: Ints, random: np.random.Generator) -> Ints:
        """people, and the reply: (overlaps, tasks)."""
        given, truths = self._given[people, tasks], np.broadcast_to(truth, people.shape)
        votes = np.where(given == NONE, truths, given)
        errs = (given == NONE) & (random.random(people.shape) >= self._right[people, truth])
        votes[errs] = _drawn(self._confusion.get_error_rows(truths[errs], people[errs]).T, random)
        return votes


def _trial(parts: Sequence[_Part], tasks: Ints, work: Ints, random: np.random.Generator) -> list[float]:
    """The accuracy of the job's labels, then that of each overlap. A task is right if all its parts are."""
    team = np.flatnonzero(work)
    # Exponential clocks, each at a person's rate of work, ring in the order of a draw without replacement.
    people = team[np.argsort(random.exponential(size=(len(tasks), len(team))) / work[team])[:, :MOST_OVERLAP].T]
    right = np.ones((1 + len(people), len(tasks)))
    for part in parts:
        truth = _drawn(part.posterior[:, tasks], random)
        right[0] *= part.label[tasks] == truth
        right[1:] *= majority_right(part.votes(tasks, truth, people, random), truth)
    return list(right.mean(axis=1).tolist())


def _drawn(weights: Floats, random: np.random.Generator) -> Ints:
    """A row for each column, in proportion to its weight."""
    running = weights.cumsum(axis=0)
    return np.asarray((running < running[-1] * random.random(weights.shape[1])).sum(axis=0))
