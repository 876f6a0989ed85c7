"""One run's split of a data set, and its simulated oracles."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.datasets import Dataset
from benchmarks.papers import uci
from benchmarks.papers.team import answered_by_all
from strategies.geometry import standardised
from strategies.job import Floats, Ints
from strategies.published.batch_lesson import logistic

FILES = {"spambase": "spambase", "sensor": "sensor_wall_following", "breast-cancer": "breast_cancer_wisconsin"}
DATA_SETS = (*FILES, "digits")
SHARES = (0.25, 0.05, 0.1, 0.4)  # to train the oracles, to test them, the initial set, the pool; the rest is the test
TEAMS = {3: slice(2, 5), 5: slice(5), 7: slice(7)}  # of the classifiers in `_oracles`


@dataclass(frozen=True)
class Trial:
    data: Dataset  # the initial training set, which is a qualification round, and then the pool
    answers: Ints  # (tasks, oracles)
    prices: Floats  # (oracles,) from 1 for the least accurate
    oracle_accuracy: Floats  # (oracles,) on their own test set
    columns: Floats  # (tasks, d) standardised
    test_columns: Floats
    test_truth: Ints

    def test_accuracy(self, tasks: Ints, labels: Ints) -> float:
        """Of a logistic regression on the initial set and these tasks of the pool."""
        initial = self.data.job.truth.taught
        known, labels = self.columns[np.append(initial, tasks)], np.append(self.data.truth[initial], labels)
        predicted = logistic(known, labels, self.data.job.classes, self.test_columns)
        return float((predicted.argmax(axis=0) == self.test_truth).mean())


@cache
def trial(folder: Path, name: str, oracles: int, seed: int) -> Trial:
    features, truth = load_digits(return_X_y=True) if name == "digits" else uci.load(folder, FILES[name])
    order = np.random.default_rng(seed).permutation(len(truth))
    taught, examined, initial, pool, test = np.split(order, (np.cumsum(SHARES) * len(order)).astype(int))
    said = _oracles(features, truth, taught, TEAMS[oracles], seed)
    accuracy, tasks = (said == truth[:, None])[examined].mean(axis=0), np.append(initial, pool)
    data = answered_by_all(name, features[tasks], truth[tasks], int(truth.max()) + 1, said[tasks])
    data.job.truth.qualifying[: len(initial)], data.job.truth.label[: len(initial)] = True, truth[initial]
    prices, columns = 1 + np.argsort(np.argsort(accuracy, kind="stable")).astype(np.float64), standardised(features)
    return Trial(data, said[tasks], prices, accuracy, columns[tasks], columns[test], truth[test])


def _oracles(features: Floats, truth: Ints, taught: Ints, team: slice, seed: int) -> Ints:
    """(rows, oracles). The paper gives no settings, so these are scikit-learn's defaults on the unscaled features."""
    classifiers = [
        KNeighborsClassifier(),
        GaussianNB(),
        SVC(),
        RandomForestClassifier(random_state=seed),
        AdaBoostClassifier(random_state=seed),
        LinearDiscriminantAnalysis(),
        DecisionTreeClassifier(random_state=seed),
    ]
    return np.column_stack([each.fit(features[taught], truth[taught]).predict(features) for each in classifiers[team]])
