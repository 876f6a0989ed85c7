"""Ni and Ling's learner: a decision tree after C4.5, which WEKA calls J48."""

import warnings

import numpy as np
from scipy.special import betaincinv
lazy from sklearn import config_context
lazy from sklearn.tree import DecisionTreeClassifier

from strategies.job import Floats, Ints

FEWEST_IN_A_LEAF, PRUNING_CONFIDENCE = 2, 0.25  # J48's defaults


def tree_probabilities(examples: Floats, labels: Ints, weights: Floats, classes: int, points: Floats) -> Floats:
    """Learn from the rows of `examples`, and give each row of `points` the class shares of its leaf: (classes, n).

    Values must fit in single precision. Laplace's correction keeps a leaf of two examples from claiming certainty.
    """
    grown = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=FEWEST_IN_A_LEAF, random_state=0)
    with config_context(skip_parameter_validation=True, assume_finite=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # many classes, and few examples as yet
        tree = grown.fit(np.asfortranarray(examples, np.float32), labels, weights, check_input=False).tree_
    counts = np.zeros((classes, tree.node_count))
    counts[grown.classes_] = tree.value[:, 0].T * tree.weighted_n_node_samples
    shares = (counts + 1) / (counts.sum(axis=0) + classes)
    kept = _pruned(counts, tree.children_left.tolist(), tree.children_right.tolist())
    return np.asarray(shares[:, kept[tree.apply(np.asarray(points, np.float32))]])


def _pruned(counts: Floats, left: list[int], right: list[int]) -> Ints:
    """The node that stands for each, once every split is undone that does not lower a pessimistic count of errors."""
    total, most = counts.sum(axis=0), counts.max(axis=0)
    errors = (total * betaincinv(total - most + 1, most, 1 - PRUNING_CONFIDENCE)).tolist()
    splits, undone = [node for node, child in enumerate(left) if child > node], set[int]()
    for node in reversed(splits):  # children are numbered after their parent
        if (below := errors[left[node]] + errors[right[node]]) < errors[node]:
            errors[node] = below
        else:
            undone.add(node)
    kept = list(range(len(left)))
    for node in splits:
        if kept[node] in undone:
            kept[left[node]] = kept[right[node]] = kept[node]
    return np.array(kept)
