"""The directions of feature space along which an annotator's accuracy may vary, and a test of whether it does."""

import numpy as np
from scipy.special import expit

from strategies.arrays import sum_by
from strategies.evidence import Evidence, Reading
from strategies.job import Floats
from strategies.learning import compute_residuals
from strategies.weights import REGION_SD, REGION_TERMS

LOG_BAYES_FACTOR_THRESHOLD = 3.0


def compute_region_relevance(evidence: Evidence, reading: Reading) -> float:
    """Return the factor, in (0, 1], by which to shrink the regions: near 0 unless accuracy varies along them.

    reading: of `evidence`, with all region weights at 0.
    """
    table, annotator_count = evidence.table, evidence.job.annotators
    residuals = reading.slope * compute_residuals(evidence, reading)[1].sum(axis=0)
    # Centred by annotator: a skill that has not converged would pass for an effect of the tasks routed to them.
    counts = np.bincount(table.person, minlength=annotator_count).clip(1)
    residuals -= (np.bincount(table.person, residuals, annotator_count) / counts)[table.person]
    scores = table.terms[REGION_TERMS] * residuals
    gradient, information = (sum_by(table.person, values, annotator_count) for values in (scores, scores**2))
    by_annotator = _compute_log_bayes_factor(gradient, information)
    by_team = _compute_log_bayes_factor(gradient.sum(axis=1), information.sum(axis=1))
    return float(expit(max(by_annotator, by_team, 0) - LOG_BAYES_FACTOR_THRESHOLD))


def _compute_log_bayes_factor(gradient: Floats, information: Floats) -> float:
    """Laplace's approximation, for independent normal(0, REGION_SD) weights against weights of 0."""
    precision_ratio = 1 + information * REGION_SD**2
    return float(((gradient * REGION_SD) ** 2 / precision_ratio - np.log(precision_ratio)).sum() / 2)
