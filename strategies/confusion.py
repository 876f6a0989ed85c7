"""Each annotator's confusion matrix, computed from the weights that weights.py lays out."""

from abc import ABC, abstractmethod

import numpy as np

from strategies.arrays import compute_entropy_terms, sum_by
from strategies.job import Floats, Ints
from strategies.weights import TERMS, compute_team_cells

MIN_TOTAL = 1e-12  # with one class there is no incorrect label to normalise over


class Confusion(ABC):
    """An error share is P(label | true class, annotator, the answer is incorrect)."""

    odds_factor: Floats  # (true class, annotators) multiplies the odds of a correct answer

    @abstractmethod
    def get_error_shares(self, label_and_annotator: Ints) -> Floats:
        """Return (true class, n). label_and_annotator: (n,), label * annotator count + annotator."""

    @abstractmethod
    def get_error_rows(self, true_classes: Ints, annotators: Ints) -> Floats:
        """Return the error shares (n, label) of n pairs of a true class and an annotator."""

    @abstractmethod
    def distribute_errors(self, errors: Floats, annotators: Ints | slice) -> Floats:
        """Spread error probabilities (annotators, n, true class) over the labels: (annotators, n, label)."""

    @abstractmethod
    def compute_entropy(self) -> Floats:
        """Return the entropy of the error shares: (annotators, true class)."""

    @abstractmethod
    def compute_gradients(
        self, label_and_annotator: Ints, errors: Floats, by_class: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Return the log-likelihood's gradient by leaning (label, annotators), by personal cell (cells, annotators)
        and by team cell (true class, label).

        errors: (true class, n), the expected count of incorrect answers for each of `label_and_annotator`.
        by_class: (true class, annotators), the gradient by the log-odds of a correct answer.
        """


def build_confusion(team: Floats, people: Floats, classes: int) -> Confusion:
    """Return the representation that matches the row count of `people`."""
    return (DenseConfusion if len(people) == len(team) else FactoredConfusion)(team, people, classes)


class DenseConfusion(Confusion):
    """With a personal cell for every (true class, label)."""

    def __init__(self, team: Floats, people: Floats, classes: int) -> None:
        leaning = team[TERMS : TERMS + classes, None] + people[TERMS : TERMS + classes]
        cells = people[TERMS + classes :].reshape(classes, classes, people.shape[1])
        scores = np.exp(compute_team_cells(team, classes)[:, :, None] + cells + leaning)
        diagonal = np.diag_indices(classes)
        correct = scores[diagonal]
        scores[diagonal] = 0
        total = scores.sum(axis=1) + MIN_TOTAL
        self.odds_factor = correct * max(classes - 1, 1) / total
        self.error_shares: Floats = scores / total[:, None]  # (true class, label, annotators)

    def get_error_shares(self, label_and_annotator: Ints) -> Floats:
        return self.error_shares.reshape(len(self.error_shares), -1).take(label_and_annotator, axis=1)

    def get_error_rows(self, true_classes: Ints, annotators: Ints) -> Floats:
        return self.error_shares[true_classes, :, annotators]

    def distribute_errors(self, errors: Floats, annotators: Ints | slice) -> Floats:
        return np.asarray(errors @ self.error_shares.transpose(2, 0, 1)[annotators])

    def compute_entropy(self) -> Floats:
        return np.asarray(compute_entropy_terms(self.error_shares.transpose(2, 0, 1)).sum(axis=2))

    def compute_gradients(
        self, label_and_annotator: Ints, errors: Floats, by_class: Floats
    ) -> tuple[Floats, Floats, Floats]:
        classes, annotator_count = by_class.shape
        counts = sum_by(label_and_annotator, errors, classes * annotator_count).reshape(classes, classes, -1)
        by_cell = counts - self.error_shares * (counts.sum(axis=1) + by_class)[:, None]
        by_cell[np.diag_indices(classes)] = by_class
        return by_cell.sum(axis=0), by_cell.reshape(classes**2, annotator_count), by_cell.sum(axis=2)


class FactoredConfusion(Confusion):
    """Without personal off-diagonal cells. An error share is then team[class, label] * leaning[label, annotator]
    / total[class, annotator], so no array is of classes x classes x annotators."""

    def __init__(self, team: Floats, people: Floats, classes: int) -> None:
        leaning, diagonal = np.split(people[TERMS:], 2) if len(people) > TERMS else np.zeros((2, 1, people.shape[1]))
        self._leaning: Floats = np.exp(team[TERMS : TERMS + classes, None] + leaning)
        self._team: Floats = np.exp(compute_team_cells(team, classes))
        correct = self._team.diagonal()[:, None] * self._leaning * np.exp(diagonal)
        np.fill_diagonal(self._team, 0)
        self._total: Floats = self._team @ self._leaning + MIN_TOTAL
        self.odds_factor = correct * max(classes - 1, 1) / self._total

    def get_error_shares(self, label_and_annotator: Ints) -> Floats:
        label, annotator = np.divmod(label_and_annotator, self._total.shape[1])
        shares: Floats = self._team.take(label, axis=1)
        shares *= self._leaning.take(label_and_annotator)
        shares /= self._total.take(annotator, axis=1)
        return shares

    def get_error_rows(self, true_classes: Ints, annotators: Ints) -> Floats:
        totals = self._total[true_classes, annotators, None]
        return np.asarray(self._team[true_classes] * self._leaning.T[annotators] / totals)

    def distribute_errors(self, errors: Floats, annotators: Ints | slice) -> Floats:
        scaled_errors = errors / self._total.T[annotators, None]
        return np.asarray(scaled_errors @ self._team * self._leaning.T[annotators, None])

    def compute_entropy(self) -> Floats:
        leaning, total = self._leaning, self._total
        unnormalised = compute_entropy_terms(self._team) @ leaning + self._team @ compute_entropy_terms(leaning)
        return np.asarray((unnormalised / total + np.log(total)).T)

    def compute_gradients(
        self, label_and_annotator: Ints, errors: Floats, by_class: Floats
    ) -> tuple[Floats, Floats, Floats]:
        classes, annotator_count = by_class.shape
        label, annotator = np.divmod(label_and_annotator, annotator_count)
        expected = (sum_by(annotator, errors, annotator_count) + by_class) / self._total
        observed = np.bincount(label_and_annotator, errors.sum(axis=0), by_class.size).reshape(by_class.shape)
        by_leaning = observed - self._leaning * (self._team.T @ expected) + by_class
        by_team_cell = sum_by(label, errors, classes) - self._team * (expected @ self._leaning.T)
        np.fill_diagonal(by_team_cell, by_class.sum(axis=1))
        return by_leaning, by_class, by_team_cell
