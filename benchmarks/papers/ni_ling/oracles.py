"""The paper's ten simulated oracles, faithful or unfaithful, and the split of a data set."""

from dataclasses import dataclass

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.papers.team import answered_by_all
from strategies.arrays import distances
from strategies.job import Floats, Ints
from strategies.published.tree import tree_probabilities

KINDS = ("faithful", "unfaithful")
SHAPES = ("linear",) * 3 + ("normal",) * 3 + ("dual normal",) * 4
TEST_SHARE, LARGEST_POOL = 0.25, 1000
TAUGHT_SHARE = 0.2  # of the examples, for an unfaithful oracle
OFFSET, LEAST_CONFIDENCE = 0.55, 0.5


@dataclass(frozen=True)
class World:
    pool: Dataset
    test_features: Floats
    test_truth: Ints


def world(features: Floats, truth: Ints, kind: str, seed: int) -> World:
    random, classes = np.random.default_rng(seed), int(truth.max()) + 1
    points = (features - features.min(axis=0)) / np.maximum(np.ptp(features, axis=0), 1e-12)
    test, rest = np.split(random.permutation(len(truth)), [int(TEST_SHARE * len(truth))])
    pool, answers = rest[:LARGEST_POOL], []
    for shape in SHAPES:
        curve = confidence_curve(points[rest], shape, random)
        if kind == "faithful":
            confidence = curve[: len(pool)]
            mistake = (truth[pool] + random.integers(1, classes, len(pool))) % classes
            answers.append((np.where(random.random(len(pool)) < confidence, truth[pool], mistake), confidence))
        else:
            seen = random.choice(rest, int(TAUGHT_SHARE * len(truth)), replace=False, p=curve / curve.sum())
            shares = tree_probabilities(points[seen], truth[seen], np.ones(len(seen)), classes, points[pool])
            answers.append((shares.argmax(axis=0), shares.max(axis=0)))
    labels, confidence = map(np.column_stack, zip(*answers, strict=True))
    return World(
        answered_by_all(kind, features[pool], truth[pool], classes, labels, confidence), features[test], truth[test]
    )


def confidence_curve(points: Floats, shape: str, random: np.random.Generator) -> Floats:
    """(n,) from 1 at a random example, the centre of expertise, to 0.5 at the example farthest from it."""
    if shape == "dual normal":
        return np.maximum(confidence_curve(points, "normal", random), confidence_curve(points, "normal", random))
    away = distances(points, points[[random.integers(len(points))]])[:, 0]
    away /= away.max()
    if shape == "linear":
        return 1 - (1 - LEAST_CONFIDENCE) * away
    # The paper's normal density less 0.55, with the width and the unit of distance that give it those two ends.
    return np.asarray((1 + OFFSET) * ((LEAST_CONFIDENCE + OFFSET) / (1 + OFFSET)) ** (away**2) - OFFSET)
