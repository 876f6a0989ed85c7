"""The calibration curve: how often a label is right, given the evidence for it and the number of answers behind it.

    P(right) = (1 - floor) * sigmoid(shift + slope * evidence / answers ** overlap)

`evidence` is the annotator model's log odds for its top label. `overlap` is 0 where people err independently and 1
where further answers only repeat the first. `floor` is the share of tasks that everyone gets wrong. The posterior is
a weight on each of a fixed set of curves that stand for the prior, tabulated once, so an update is a few weighted sums.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from strategies.belief import MOST_EVIDENCE
from strategies.job import Floats, Ints

CURVES = 2048
# Knots of the table, even in log(1 + evidence) and in log(answers).
EVIDENCE_KNOTS = 32
ANSWER_KNOTS, MOST_ANSWERS = 9, 64.0


class Reading(NamedTuple):
    """The posterior of P(right), for each of some labels."""

    mean: Floats
    spread: Floats  # standard deviation


@dataclass(frozen=True)
class Curve:
    mean: Floats  # (knots,)
    spread: Floats

    @classmethod
    def fit(cls, evidence: Floats, answers: Ints, right: Floats) -> Curve:
        """One entry a check. `right` is 1, 0, or in between for an outcome that is not known."""
        table = _table()
        knots, shares = _nearest_knots(evidence, answers)
        hits, misses = (np.bincount(knots.ravel(), (shares * n).ravel(), len(table.right)) for n in (right, 1 - right))
        # einsum, because a matrix product starts threads, and on a busy machine that is several times slower.
        seen = np.flatnonzero(hits + misses)
        likelihood = np.einsum("k,kc->c", hits[seen], table.log_right[seen])
        likelihood += np.einsum("k,kc->c", misses[seen], table.log_wrong[seen])
        weights = np.exp(likelihood - likelihood.max())
        weights /= weights.sum()
        mean, squared = np.einsum("kc,c->k", table.right, weights), np.einsum("kc,c->k", table.squared, weights)
        return cls(mean, np.sqrt(np.maximum(squared - mean**2, 0)))

    def read(self, evidence: Floats, answers: Ints) -> Reading:
        knots, shares = _nearest_knots(evidence, answers)
        return Reading((self.mean[knots] * shares).sum(axis=0), (self.spread[knots] * shares).sum(axis=0))


class _Table(NamedTuple):
    """Each is (knots, curves)."""

    right: Floats
    squared: Floats
    log_right: Floats
    log_wrong: Floats


@cache
def _table() -> _Table:
    floor, shift, slope, overlap = _prior_curves()
    evidence = np.expm1(np.linspace(0, np.log1p(MOST_EVIDENCE), EVIDENCE_KNOTS))[:, None, None]
    answers = np.geomspace(1, MOST_ANSWERS, ANSWER_KNOTS)[:, None]
    right = ((1 - floor) * expit(shift + evidence * (slope / answers**overlap))).reshape(-1, CURVES)
    return _Table(right, right**2, np.log(right), np.log1p(-right))


def _prior_curves() -> tuple[Floats, Floats, Floats, Floats]:
    """Floor, shift, slope and overlap, spread evenly over the prior: each (CURVES,)."""
    # Multiples of irrational numbers fill the unit cube more evenly than random points do.
    uniform = np.outer(np.sqrt([2, 3, 5, 7]), np.arange(1, CURVES + 1)) % 1
    normal = ndtri(uniform)
    # A single answer is taken to be about as good as the model says. Nothing is assumed about the overlap. The floor
    # is usually near 2%, and over 10% in one job of ten.
    return expit(-4 + 1.5 * normal[0]), 0.6 * normal[1], np.exp(0.5 * normal[2]), uniform[3]


def _nearest_knots(evidence: Floats, answers: Ints) -> tuple[Ints, Floats]:
    """The four knots around each point and their bilinear shares: each (4, points)."""
    row, down = _between(np.log1p(np.maximum(evidence, 0)) / np.log1p(MOST_EVIDENCE), EVIDENCE_KNOTS)
    column, across = _between(np.log(np.maximum(answers, 1)) / np.log(MOST_ANSWERS), ANSWER_KNOTS)
    corners = np.array([0, 1, ANSWER_KNOTS, ANSWER_KNOTS + 1])[:, None]
    shares = np.array([(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across])
    return row * ANSWER_KNOTS + column + corners, shares


def _between(fraction: Floats, knots: int) -> tuple[Ints, Floats]:
    place = np.minimum(fraction, 1) * (knots - 1)
    below = np.minimum(place.astype(np.int64), knots - 2)
    return below, place - below
