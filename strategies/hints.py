"""What a task's features say about its class. Each task is scored by classifiers fitted without its label.

A score is an offset from the mean of the classifier's own training targets. The mean of all targets would not do: it
contains the held-out label.
"""

import numpy as np
lazy from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from strategies.arrays import distances
from strategies.geometry import column_variances
from strategies.job import Floats, Ints
from strategies.relevance import compute_relevance

# What the linear, kernel and tree classifiers are thought to be worth, until the answers show it.
HINT_WEIGHTS, HINT_WEIGHT_SD = (0.8, 0.8, 0.3), 0.4
FEWEST_EXAMPLES, MOST_EXAMPLES = 20, 8000
PENALTIES = np.logspace(-1.5, 2.5, 9).tolist()
FOLDS, LANDMARKS, TREE_PAIRS = 4, 150, 16
FOREST, TREE_SHARE, MOST_SPLITS_TRIED = 32, 0.65, 40


def class_hints(columns: Floats, labels: Floats, answered: Ints, seed: int, thorough: bool = False) -> Floats:
    """Scores from each classifier, roughly in log-odds: (classifiers, classes, tasks).

    columns: (tasks, d), standardised. labels: (classes, tasks), probabilities from the answers alone.
    thorough: for hints that may become labels. They start sooner, take longer, and claim less from doubtful answers.
    """
    if len(answered) < (2 * FOLDS if thorough else FEWEST_EXAMPLES):
        return np.zeros((len(HINT_WEIGHTS), *labels.shape))
    answered = answered[:: -(-len(answered) // MOST_EXAMPLES)]
    shares = labels[:, answered].mean(axis=1)
    targets, spreads = (labels.T - shares).astype(columns.dtype, copy=False), column_variances(columns)
    # Doubtful labels lie nearer to the average than the truth does, by the ratio of the two variances.
    of_truth, of_labels = shares @ (1 - shares), targets[answered].var(axis=0).sum() + 1e-3
    targets *= len(shares) * of_truth / of_labels
    linear = _ridge(columns / np.sqrt(spreads.sum()), targets[answered], answered)
    trees = (_forest if thorough else _trees)(columns, targets, answered, seed)
    scores = linear, _kernel(columns, spreads, targets, answered, seed), trees
    examples = len(answered) * (of_labels / (of_truth + 1e-3) if thorough else 1)
    trust = examples / (examples + FEWEST_EXAMPLES)  # a few examples can fit by luck
    hints = trust * np.array([score.T for score in scores])
    # The prior keeps the hint weights near HINT_WEIGHTS, so fitting them does not remove the scores of noise features.
    hints *= compute_relevance(np.tensordot(HINT_WEIGHTS, hints[:, :, answered], 1), labels[:, answered])
    return hints


def _ridge(basis: Floats, targets: Floats, rows: Ints) -> Floats:
    """Predict every row of `basis`, each of `rows` by leave-one-out, at the penalty with the least such error.

    The intercept is refitted without the held-out row. Centred targets sum to zero, so with a fixed intercept and as
    many columns as rows, the other rows would determine the held-out target exactly.
    """
    row_count = len(rows)
    if row_count < 2:
        return np.zeros((len(basis), targets.shape[1]), basis.dtype)
    centred, targets = basis[rows], targets - targets.mean(axis=0)
    centred -= (centre := centred.mean(axis=0))
    variances, axes = np.linalg.eigh(centred.T @ centred)
    rotated = centred @ axes
    moments, squares = rotated.T @ targets, rotated**2

    def solve(penalty: float) -> tuple[Floats, Floats]:
        shrink = 1 / (variances[:, None] + penalty)
        leverage = squares @ shrink + 1 / row_count
        return moments * shrink, (rotated @ (moments * shrink) - leverage * targets) / (1 - leverage)

    slopes, held_out = min(map(solve, PENALTIES), key=lambda solved: float(((solved[1] - targets) ** 2).sum()))
    coefficients = axes @ slopes
    predicted: Floats = basis @ coefficients - centre @ coefficients
    predicted[rows] = held_out + targets / (row_count - 1)  # the other rows' mean is -target / (row_count - 1)
    return predicted


def _kernel(columns: Floats, spreads: Floats, targets: Floats, answered: Ints, seed: int) -> Floats:
    """Kernel ridge on Nystroem features, with each column stretched by how much it tells of the class."""
    predicted = np.zeros_like(targets)
    landmarks = np.random.default_rng(seed).permutation(len(columns))[:LANDMARKS]
    for fold in range(FOLDS):
        train, test = answered[answered % FOLDS != fold], np.arange(fold, len(columns), FOLDS)
        if not len(train):
            continue
        known, wanted = columns[train], targets[train] - targets[train].mean(axis=0)
        noise = (known**2).sum(axis=0) * (wanted**2).sum(axis=1).mean() + 1e-9
        stretch = np.sqrt(np.maximum(((known.T @ wanted) ** 2).sum(axis=1) / noise - 1, 0) + 0.1)
        stretch /= np.sqrt(spreads @ stretch**2)
        marks = columns[landmarks] * stretch
        variances, axes = np.linalg.eigh(np.exp(-distances(marks, marks)))
        whiten = axes[:, variances > 1e-4] / np.sqrt(variances[variances > 1e-4])
        basis = np.exp(-distances(columns[np.concatenate([train, test])] * stretch, marks)) @ whiten
        predicted[test] = _ridge(basis, wanted, np.arange(len(train)))[len(train) :]
    return predicted


def _trees(columns: Floats, targets: Floats, answered: Ints, seed: int) -> Floats:
    """Extremely randomised trees, each grown on half of the tasks and asked about the other half."""
    random, points = np.random.default_rng(seed), columns.astype(np.float32, order="C", copy=False)
    predicted = np.zeros_like(targets)
    for pair in range(TREE_PAIRS):
        heads = random.random(len(points)) < 0.5
        for half in (heads, ~heads):
            if len(train := answered[half[answered]]) and not half.all():
                tree = ExtraTreeRegressor(min_samples_leaf=4, max_features=0.3, random_state=pair)
                tree.fit(points[train], targets[train] - targets[train].mean(axis=0), check_input=False)
                predicted[~half] += tree.predict(points[~half], check_input=False).reshape(-1, targets.shape[1])
    return predicted / TREE_PAIRS


def _forest(columns: Floats, targets: Floats, answered: Ints, seed: int) -> Floats:
    """Trees that search for their splits, each asked about the tasks that it was not grown on."""
    random, points = np.random.default_rng(seed), columns.astype(np.float32, order="C", copy=False)
    tried = int(np.clip(0.3 * points.shape[1], 1, MOST_SPLITS_TRIED))
    predicted, votes = np.zeros_like(targets), np.zeros((len(targets), 1))
    for number in range(FOREST):
        train, unseen = random.permutation(answered)[: int(TREE_SHARE * len(answered))], np.ones(len(points), bool)
        unseen[train] = False
        tree = DecisionTreeRegressor(min_samples_leaf=3, max_features=tried, random_state=number)
        tree.fit(points[train], targets[train] - targets[train].mean(axis=0), check_input=False)
        predicted[unseen] += tree.predict(points[unseen], check_input=False).reshape(-1, targets.shape[1])
        votes[unseen] += 1
    return np.asarray(predicted / votes.clip(1))
