"""What a stated confidence claims, and how each person uses the scale."""

import numpy as np

from strategies.job import Floats, Job

LEAST_SURE, TYPICAL, SUREST = 1 / 3, 0.8, 0.98
ANSWERS_TO_A_HABIT = 3
FLAT = 0.1  # a person whose confidence has this share of the team's variance is half believed


def claimed(job: Job) -> Floats:
    """The chance of being right that each answer claims: (answers,), NaN if not stated."""
    scale, stated = job.scale, job.answers.confidence
    if scale is None or scale.high <= scale.low:
        return np.full(len(stated), np.nan)
    if scale.is_probability:
        return stated / (100 if scale.high > 1 else 1)
    guess = 1 / max(job.classes, 2)
    return np.maximum(guess + (1 - guess) * (0.1 + 0.8 * (stated - scale.low) / (scale.high - scale.low)), LEAST_SURE)


def sureness(job: Job) -> Floats:
    """The log-odds of being right that each answer claims, less a typical answer's: (answers,), NaN if not stated."""
    chance = np.clip(claimed(job), max(1 / max(job.classes, 2), LEAST_SURE), SUREST)
    return np.asarray(np.log(chance / (1 - chance) * (1 - TYPICAL) / TYPICAL))


def confidence_habits(job: Job) -> tuple[Floats, Floats]:
    """The team's mean sureness and its variance (2,), and two departures from that mean for each person (2, people).

    The first is the person's usual sureness. The second is the part of it that hints at their skill: none, for
    someone who gives every answer the same confidence.
    """
    sure = sureness(job)
    stated = ~np.isnan(sure)
    if not stated.any():
        return np.zeros(2), np.zeros((2, job.annotators))
    team = np.array([sure[stated].mean(), sure[stated].var()])
    person, departure = job.answers.annotator[stated], sure[stated] - team[0]
    count, total, squares = (np.bincount(person, departure**power, job.annotators) for power in range(3))
    usual = total / (count + ANSWERS_TO_A_HABIT)
    variance = np.maximum(squares - total**2 / np.maximum(count, 1), 0) / np.maximum(count, 1)
    return team, np.array([usual, usual * variance / (variance + FLAT * team[1] + 1e-9)])
