"""c-certainty (Ni and Ling, Formula 1) for any number of classes, in log space."""

import numpy as np

from strategies.arrays import normalise, sum_by
from strategies.job import Bools, Floats, Ints

# No answer is taken as infallible: two opposite answers at confidence 1 would give 0/0.
LEAST_LIKELIHOOD = 1e-9


def answer_likelihood(said: Bools, right: Floats, mistake: Floats | float) -> Floats:
    """The chance of each answer, were each class the true one: (classes, answers), like the arguments.

    said: the class that the answer names. right: the chance of a right answer. mistake: the share of wrong answers
    that name this label. Formula 1 is the case of two classes, with the stated confidence as `right` and `mistake` 1.
    """
    return np.where(said, right, (1 - right) * mistake) + LEAST_LIKELIHOOD


def posterior(log_prior: Floats, task: Ints, likelihood: Floats) -> tuple[Floats, Floats]:
    """Class probabilities (classes, tasks), and the log-probability of each task's answers (tasks,)."""
    return normalise(log_prior + sum_by(task, np.log(likelihood), log_prior.shape[1]))
