"""What prices say of skill.

Without it, cheap people who are wrong together pass for a good team, and nobody dearer is asked who could show them up.
"""

import numpy as np

from strategies.fitted import Model
from strategies.job import Floats
from strategies.weights import SKILL

SLOPE, SLOPE_SD = 0.4, 0.4  # log-odds of being right for each unit of log price, before any answer
FURTHEST = 1.2  # log price from the team's mean; a price beyond it says no more


def reputation(model: Model, prices: Floats | None) -> Floats:
    """(annotators,) each person's expected departure from the team's skill, at the slope that the answers show.

    A price of 0 says nothing, as volunteers and the lead have it; nor does NaN.
    """
    dearness = np.zeros_like(model.reputation)
    if prices is None or len(np.unique(prices[prices > 0])) < 2:
        return dearness
    logs = np.log(prices[prices > 0])
    dearness[prices > 0] = (logs - logs.mean()).clip(-FURTHEST, FURTHEST)
    # A weighted regression on the part of each skill that comes from the answers, and not from the last reputation.
    variance = model.skill_sd**2
    measured = 1 - model.skill_variance / variance
    shown = model.people[SKILL] - (1 - measured) * model.reputation
    slope = (dearness @ shown / variance + SLOPE / SLOPE_SD**2) / (measured @ dearness**2 / variance + SLOPE_SD**-2)
    return np.asarray(slope * dearness)
