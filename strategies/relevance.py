"""A likelihood-ratio test of whether out-of-sample class scores predict the labels better than class frequencies do."""

import numpy as np
from scipy.special import expit

from strategies.arrays import normalise
from strategies.job import Floats

# In nats. Cross-validation uses each pair of examples in both directions, which can double the statistic, so the
# threshold is higher than a chi-squared test's. docs/method.md has the measured false positive rate.
LOG_RATIO_THRESHOLD = 8.0
TRANSITION_SLOPE = 2.0  # log-odds of relevance for each nat
MAX_UNSUPPORTED_SCORE = 0.01  # log-odds; above 0, so that scores which fail the test still rank the tasks
SCORE_SCALES = np.geomspace(0.05, 6.4, 8)  # root mean squares, in log-odds
MIN_SUPPORTED_SCALE = 0.2  # a root mean square below this marks scores as shrunk
DECISION_SCALE = 0.5


def compute_relevance(scores: Floats, labels: Floats) -> float:
    """Return the factor, in (0, 1], by which to shrink `scores`: near 0 unless they predict `labels` beyond chance.

    scores: (classes, examples) log-odds, each predicted without that example. labels: (classes, examples) posteriors.
    """
    # Relative to the mean, because a single answer may never make a rare class the most probable one.
    observed = (labels / (labels.mean(axis=1, keepdims=True) + 1e-12)).argmax(axis=0)
    one_hot = (np.arange(len(labels))[:, None] == observed).astype(np.float64)
    # Posteriors weigh examples by confidence. One-hot labels have more power while annotator accuracy is underrated.
    log_ratio = max(compute_log_likelihood_ratio(scores, each) for each in (labels, one_hot))
    minimum = MAX_UNSUPPORTED_SCORE / max(float(abs(scores).max()), 1.0)
    return max(minimum, float(expit(TRANSITION_SLOPE * (log_ratio - LOG_RATIO_THRESHOLD))))


def restore_scale(scores: Floats) -> Floats | None:
    """Return shrunk `scores` at a root mean square of DECISION_SCALE, or None if they are zero or not shrunk.

    Scores that are too weak to support a certainty are still the best available basis for selecting tasks and labels.
    """
    scale = float(np.sqrt((scores**2).mean())) if scores.size else 0.0
    return scores * (DECISION_SCALE / scale) if 0 < scale < MIN_SUPPORTED_SCALE else None


def compute_log_likelihood_ratio(scores: Floats, labels: Floats) -> float:
    """Return the log-likelihood, at least 0, that the best multiple of `scores` adds to the class frequencies."""
    frequencies = labels.mean(axis=1, keepdims=True) + 1e-12
    likelihoods, unit_scores = labels / frequencies, scores / (np.sqrt((scores**2).mean()) + 1e-12)
    priors = (normalise(np.log(frequencies) + scale * unit_scores)[0] for scale in SCORE_SCALES)
    return max(0.0, *(float(np.log((prior * likelihoods).sum(axis=0) + 1e-300).sum()) for prior in priors))
