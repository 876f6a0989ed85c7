"""How the certainty that agreement claims compares with what the random spot checks found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from strategies.planner import Planner
from strategies.reports import wilson_interval

EDGES = (0.0, 0.8, 0.95, 0.99, 1.0)


@dataclass(frozen=True)
class Band:
    """The checked tasks whose certainty lies in one range."""

    start: float
    end: float
    claimed: float  # their mean certainty before calibration, which is fitted on these same checks
    checks: int
    right: int


def is_overconfident(bands: Sequence[Band]) -> bool:
    """Over all bands, agreement claimed more than the checks' interval allows."""
    checks, claimed = sum(band.checks for band in bands), sum(band.claimed * band.checks for band in bands)
    return bool(checks) and claimed / checks > wilson_interval(sum(band.right for band in bands), checks)[1]


def calibration(planner: Planner) -> list[Band]:
    tasks, belief = planner.verification.checked, planner.strategy.belief
    claimed, right = belief.certainty[tasks], belief.label[tasks] == planner.job.truth.label[tasks]
    band = np.digitize(claimed, EDGES[1:-1])
    members = {place: band == place for place in np.unique(band).tolist()}
    return [
        Band(EDGES[place], EDGES[place + 1], float(claimed[own].mean()), int(own.sum()), int(right[own].sum()))
        for place, own in members.items()
    ]
