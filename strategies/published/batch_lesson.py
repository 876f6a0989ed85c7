"""What Chakraborty's strategies learn: a logistic classifier, and a logistic model of each person's errors."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
lazy from sklearn.linear_model import LogisticRegression

from strategies.arrays import normalise, sum_by
from strategies.certainty import answer_likelihood
from strategies.job import Floats, Ints, Job

UNTESTED_ERROR, PRIOR_ANSWERS = 0.25, 2  # what is believed of a person at first, and how many answers that is worth


def logistic(known: Floats, labels: Ints, classes: int, asked: Floats, weights: Floats | None = None) -> Floats:
    """The class probabilities (classes, m) of the rows of `asked`, by a logistic regression on those of `known`.

    With no features, or with examples of fewer than two classes, it gives the classes' smoothed shares.
    """
    counts = np.bincount(labels, weights, classes)
    if not known.shape[1] or np.count_nonzero(counts) < 2:
        return np.repeat(((counts + 1) / (counts + 1).sum())[:, None], len(asked), axis=1)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of few examples, or of a near-converged fit
        fitted = LogisticRegression().fit(known, labels, weights)
    predicted = np.zeros((classes, len(asked)))
    predicted[fitted.classes_] = fitted.predict_proba(asked).T
    return predicted


def training_set(job: Job) -> tuple[Ints, Ints]:
    """Tasks and their labels: the qualification round's gold, and elsewhere the commonest answer."""
    said, taught = np.arange(job.classes)[:, None] == job.answers.label, job.truth.taught
    labels = sum_by(job.answers.task, said.astype(np.float64), job.tasks).argmax(axis=0)
    labels[taught] = job.truth.label[taught]
    tasks = np.union1d(job.answers.task, taught)
    return tasks, labels[tasks]


@dataclass(frozen=True)
class Marks:
    """Answers that have been judged, one entry each."""

    annotators: int
    task: Ints
    person: Ints
    wrong: Floats  # the chance that the answer is

    @classmethod
    def of(cls, job: Job) -> Self:
        """Those that something other than themselves can judge: gold, or other people's answers to the same task."""
        task, person, label = job.answers.task, job.answers.annotator, job.answers.label
        by_gold = np.isin(task, job.truth.taught)
        missed = (label[by_gold] != job.truth.label[task[by_gold]]).astype(np.float64)
        # Witnesses are weighed by gold alone. Their agreement would bring the judged answer back in.
        right = 1 - cls(job.annotators, task[by_gold], person[by_gold], missed).error_rates()
        said = np.arange(job.classes)[:, None] == label
        votes = np.log(answer_likelihood(said, right[person], 1 / max(job.classes - 1, 1)))
        wrong = 1 - normalise(sum_by(task, votes, job.tasks)[:, task] - votes)[0][label, np.arange(len(label))]
        wrong[by_gold] = missed
        judged = by_gold | (np.bincount(task, minlength=job.tasks)[task] > 1)
        return cls(job.annotators, task[judged], person[judged], wrong[judged])

    def error_rates(self) -> Floats:
        """(annotators,)"""
        errors = np.bincount(self.person, self.wrong, self.annotators) + PRIOR_ANSWERS * UNTESTED_ERROR
        return np.asarray(errors / (np.bincount(self.person, minlength=self.annotators) + PRIOR_ANSWERS))

    def error_chances(self, columns: Floats) -> Floats:
        """q in Equation 4: (annotators, tasks). columns: (tasks, d), standardised."""
        chances = np.repeat(self.error_rates()[:, None], len(columns), axis=1)
        if not columns.shape[1]:
            return chances
        points = columns / np.sqrt(columns.shape[1])  # so that many features and a short round do not fit noise
        for person in np.unique(self.person):
            own = self.person == person
            # The prior is an answer to the average task, which also lets a faultless record be fitted.
            known = np.vstack([points[self.task[own]], np.zeros(points.shape[1])])
            wrong, worth = np.append(self.wrong[own], UNTESTED_ERROR), np.append(np.ones(own.sum()), PRIOR_ANSWERS)
            weights = np.concatenate([worth * (1 - wrong), worth * wrong])
            chances[person] = logistic(np.vstack([known, known]), np.repeat([0, 1], len(known)), 2, points, weights)[1]
        return chances
