"""Runs at equal pace in which one annotator is, becomes or stops being careless."""

from dataclasses import dataclass

import numpy as np

from benchmarks.datasets import Dataset, simulate
from benchmarks.equal_pace import until_finished
from strategies.job import NONE, Bools, Floats, Policy
from strategies.planner import Planner

TEAM = (0.85, 0.9, 0.85, 0.8, 0.75)  # the first is the one who changes
CLASSES = 3
GOOD_ANSWERS = 60  # before they start guessing


@dataclass(frozen=True)
class Watched:
    stopped_after: Floats  # (annotators,) their answers when first stopped; infinite if never
    covered: Bools  # (annotators,) the last interval holds the share of their answers that were right
    last: Planner


def true_accuracies(dataset: Dataset, planner: Planner | None = None) -> Floats:
    """(annotators,) over the answers that the planner has, or all of them."""
    answers, people = (planner.job if planner else dataset.job).answers, dataset.job.annotators
    truth = dataset.truth[answers.task]
    known = np.bincount(answers.annotator, truth != NONE, people)
    return np.asarray(np.bincount(answers.annotator, answers.label == truth, people) / np.maximum(known, 1))


def watch(dataset: Dataset, policy: Policy) -> Watched:
    stopped_after = np.full(dataset.job.annotators, np.inf)
    for planner in until_finished(dataset, policy):
        given = np.bincount(planner.job.answers.annotator, minlength=dataset.job.annotators)
        stopped_after = np.minimum(stopped_after, np.where(planner.stopped, given, np.inf))
    reports = zip(planner.annotator_reports(), true_accuracies(dataset, planner), strict=True)
    return Watched(stopped_after, np.array([r.accuracy_low <= true <= r.accuracy_high for r, true in reports]), planner)


def answers_until_stopped(seed: int) -> float:
    """How many guesses a good simulated annotator who starts guessing gives before being stopped."""
    dataset = _changing_team(seed)
    for planner in until_finished(dataset, Policy(0.9, seed=seed)):
        given = int((planner.job.answers.annotator == 0).sum())
        if planner.stopped[0]:
            return given - GOOD_ANSWERS
        if given == GOOD_ANSWERS:
            _answer_from_now_on(dataset, planner, 1 / CLASSES, seed)
    return np.inf


def answers_until_trusted(seed: int) -> float:
    """How many answers a stopped simulated annotator who becomes good again gives before getting work back."""
    dataset, stopped_after = _changing_team(seed, first=1 / CLASSES), None
    for planner in until_finished(dataset, Policy(0.9, seed=seed)):
        given = int((planner.job.answers.annotator == 0).sum())
        if stopped_after is None and planner.stopped[0]:
            stopped_after = given
            _answer_from_now_on(dataset, planner, TEAM[0], seed)
        elif stopped_after is not None and not planner.stopped[0]:
            return given - stopped_after
    return np.inf


def _changing_team(seed: int, first: float = TEAM[0]) -> Dataset:
    return simulate((first, *TEAM[1:]), 600, CLASSES, seed, rated=True)


def _answer_from_now_on(dataset: Dataset, planner: Planner, accuracy: float, seed: int) -> None:
    """Rewrite, in place, the answers that the first annotator has yet to give."""
    file, given = dataset.job.answers, planner.job.answers
    other = simulate((accuracy, *TEAM[1:]), dataset.job.tasks, CLASSES, seed, rated=True).job.answers
    later = (file.annotator == 0) & ~np.isin(file.task, given.task[given.annotator == 0])
    file.label[later], file.confidence[later] = other.label[later], other.confidence[later]
