"""Large simulated jobs, in which each task is answered by a few of the team."""

import numpy as np

from benchmarks.datasets import Dataset
from strategies.fitted import Models
from strategies.job import Answers, Floats, Job, Policy, Scale, Truth
from strategies.planner import Planner

ACCURACIES = 0.45, 0.9
CLASS_DISTANCE = 2.5  # between the classes' features, in standard deviations


def crowd(
    tasks: int,
    annotators: int,
    overlap: int,
    *,
    classes: int = 5,
    answered: float = 1,
    lopsided: bool = False,
    rated: bool = False,
    columns: int = 0,
    seed: int = 0,
) -> Dataset:
    """A share `answered` of the tasks have `overlap` answers each, given in random order.

    lopsided: classes differ in size, and each person has their own accuracy and mix-ups for each class.
    rated: answers carry 1 to 5 stars, more when they are right. columns: of features.
    """
    random = np.random.default_rng(seed)
    truth = random.choice(classes, tasks, p=random.dirichlet(np.full(classes, 4)) if lopsided else None)
    teams = random.random((int(tasks * answered), annotators), np.float32).argpartition(overlap - 1)[:, :overlap]
    task, place = np.divmod(random.permutation(teams.size), overlap)
    person = teams[task, place]
    bounds = _confusions(random, annotators, classes, lopsided).cumsum(axis=2)[:, :, :-1]
    label = (random.random((len(task), 1)) > bounds[person, truth[task]]).sum(axis=1)
    stars = random.normal(2.5 + (label == truth[task]), 1.1).round().clip(1, 5) if rated else np.full(len(task), np.nan)
    answers, scale = Answers(task, person, label, stars), Scale(1, 5, False) if rated else None
    job = Job(np.arange(tasks), annotators, classes, answers, scale, Truth.unknown(tasks))
    if not columns:
        return Dataset("simulated", job, None, truth)
    centres = random.normal(size=(classes, columns)) * CLASS_DISTANCE / np.sqrt(2 * columns)
    return Dataset("simulated", job, centres[truth] + random.normal(size=(tasks, columns)), truth)


def planner_of(job: Job, models: Models) -> Planner:
    """Anyone may be asked whatever they have not answered."""
    available = np.ones((job.tasks, job.annotators), bool)
    available[job.answers.task, job.answers.annotator] = False
    return Planner(job, models, Policy(), available, np.ones(job.annotators, bool))


def _confusions(random: np.random.Generator, annotators: int, classes: int, lopsided: bool) -> Floats:
    """(annotators, true class, label)"""
    right, wrong = random.uniform(*ACCURACIES, (annotators, 1, 1)), 1 - np.eye(classes)
    if lopsided:
        right = (right + random.normal(0, 0.12, (annotators, classes, 1))).clip(0.1, 0.98)
        wrong = wrong * random.exponential(size=(annotators, classes, classes))
    return np.asarray(right * np.eye(classes) + (1 - right) * wrong / wrong.sum(axis=-1, keepdims=True))
