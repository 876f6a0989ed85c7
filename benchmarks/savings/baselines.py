"""What a lead can do without Surelabel: random annotators, in a fixed number or until one label leads."""

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.savings.curves import MOST_ANSWERS, Curve, Point
from strategies.arrays import sum_by, turn_within
from strategies.certainty import posterior
from strategies.job import Answers, Floats, Job

DRAWS = 10


def fixed_overlap(dataset: Dataset) -> Curve:
    """One to five answers on every task."""
    return [_measure(dataset, most=overlap, lead=overlap) for overlap in range(1, 6)]


def agreement_rule(dataset: Dataset) -> Curve:
    """Ask until one label is one to four votes ahead."""
    return [_measure(dataset, MOST_ANSWERS, lead) for lead in range(1, 5)]


def _measure(dataset: Dataset, most: int, lead: int) -> Point:
    """With whichever of majority vote and Dawid-Skene turns out better."""
    job, runs = dataset.job, []
    for draw in range(DRAWS):
        random = np.random.default_rng(draw)
        answers = _ask(job, most, lead, random)
        votes = sum_by(answers.task, np.eye(job.classes)[:, answers.label], job.tasks)
        labels = votes + 1e-3 * random.random(votes.shape), _dawid_skene(job, answers, votes / votes.sum(axis=0))
        runs.append([len(answers.task) / job.tasks, *(dataset.accuracy(score.argmax(axis=0)) for score in labels)])
    cost, *accuracies = np.mean(runs, axis=0).tolist()
    return Point(cost, max(accuracies))


def _ask(job: Job, most: int, lead: int, random: np.random.Generator) -> Answers:
    answers = job.answers.take(random.permutation(len(job.answers.task)))
    turn, votes = turn_within(answers.task, job.tasks), np.zeros((job.tasks, job.classes))
    asked = np.zeros(len(turn), bool)
    for step in range(most):
        second, first = np.sort(votes, axis=1)[:, -2:].T
        now = (turn == step) & (first - second < lead)[answers.task]
        votes[answers.task[now], answers.label[now]] += 1
        asked |= now
    return answers.take(np.flatnonzero(asked))


def _dawid_skene(job: Job, answers: Answers, belief: Floats) -> Floats:
    cell = answers.annotator * job.classes + answers.label
    for _ in range(30):
        counts = sum_by(cell, belief[:, answers.task], job.annotators * job.classes) + 0.01
        counts = counts.reshape(job.classes, job.annotators, job.classes)
        likelihood = (counts / counts.sum(axis=2, keepdims=True)).reshape(job.classes, -1)[:, cell]
        log_prior = np.log(belief.mean(axis=1, keepdims=True) + 1e-9) + np.zeros_like(belief)
        belief = posterior(log_prior, answers.task, likelihood)[0]
    return belief
