"""Two exceptions to asking until the target is reached: cross-checks, and giving up."""

import numpy as np

from strategies.evidence import Evidence, Reading
from strategies.fitted import Model
from strategies.job import Bools, Floats, Ints

GOLDEN_RATIO = (1 + 5**0.5) / 2
FULL_WORKLOAD = 150  # tasks a person
SURE_PRIOR = 0.8
TOO_DEAR = 1.5


def learning_payback(tasks: int, team_size: int) -> float:
    """From 0 to 1: how much it pays to measure people, given how much work each will do."""
    return min(1.0, float(np.sqrt(tasks / max(team_size, 1) / FULL_WORKLOAD)))


def cross_checked(evidence: Evidence, reading: Reading, payback: float) -> Bools:
    """(tasks,) those that need a second answer however sure the first is: without overlap no skill can be learned.

    Of a person's first n answers, about the square root of n are checked, unless the features already do it.
    """
    # Square-numbered answers, thinned evenly so that a change of payback adds or drops a few checks and moves none.
    root = np.sqrt(evidence.turn + 1)
    due = (root == root.round()) & (root * payback >= 1) & (root * GOLDEN_RATIO % 1 < payback)
    checked = np.zeros(evidence.job.tasks, bool)
    checked[evidence.task[due]] = True
    return np.asarray(checked & (reading.prior.max(axis=0) < SURE_PRIOR))


def out_of_reach(model: Model, certainty: Floats, target: float, left: Bools, answers_by: Ints) -> Bools:
    """(n,) tasks for which only weak annotators are left: even the best of them would need far more answers to
    reach the target than a fresh task costs.

    certainty: (n,). left: (n, annotators), who could still be asked. answers_by: (annotators,) answers given.
    """
    step, wrong_labels = mean_step(model.accuracy, model.classes), max(model.classes - 1, 1)
    typical = step @ answers_by / max(answers_by.sum(), 1) + 1e-9
    fresh_cost = (log_odds(np.array(target)) + np.log(wrong_labels)) / typical
    best_step = np.broadcast_to(step, left.shape).max(axis=1, where=left, initial=0)
    within_reach = best_step * max(1, TOO_DEAR * fresh_cost)
    return np.asarray(log_odds(np.array(target)) - log_odds(certainty) > within_reach)


def mean_step(right: Floats, classes: int, longest: Floats | float = np.inf) -> Floats:
    """The log-odds by which an answer moves a task towards its true class, given the chance that it is right.

    By Wald's identity, the answers needed are the log-odds to cover over this. longest: the most that one counts for.
    """
    wrong_labels = max(classes - 1, 1)
    stride = np.minimum(log_odds(right) + np.log(wrong_labels), longest)
    return np.asarray((right - (1 - right) / wrong_labels) * stride)


def log_odds(chance: Floats) -> Floats:
    return np.asarray(np.log((chance + 1e-12) / (1 - chance + 1e-12)))
