"""Class probabilities that agree with a task's label and certainty, which gold and spot checks may have overruled."""

import numpy as np

from strategies.job import Floats
from strategies.planner import Verdicts
from strategies.set_arrays import ticks_in

_TINY = 1e-12


def class_chances(verdicts: Verdicts, multiple: bool) -> Floats:
    """(tasks, classes). The row of a task with no label means nothing."""
    return _of_options(verdicts) if multiple else _of_classes(verdicts)


def _of_classes(verdicts: Verdicts) -> Floats:
    """The label has its certainty. The others share the rest as before, evened out if one would overtake it."""
    classes, certainty = verdicts.probabilities.shape[1], verdicts.certainty[:, None]
    is_label = np.arange(classes) == verdicts.label[:, None]
    shares = np.where(is_label, 0, verdicts.probabilities + _TINY)
    others = (1 - certainty) * shares / shares.sum(axis=1, keepdims=True)
    even, highest = (1 - certainty) / (classes - 1), others.max(axis=1, keepdims=True)
    evening = ((highest - certainty) / np.maximum(highest - even, _TINY)).clip(0, 1)
    return np.where(is_label, certainty, others + evening * (even - others))


def _of_options(verdicts: Verdicts) -> Floats:
    """The chance that each option belongs. Each one's doubt is scaled, so that all are right with the certainty."""
    ticked = verdicts.probabilities
    log_right = np.log1p(-np.minimum(ticked, 1 - ticked)) - _TINY
    right = verdicts.certainty[:, None] ** (log_right / log_right.sum(axis=1, keepdims=True))
    right = np.maximum(right, 0.5)
    return np.asarray(np.where(ticks_in(verdicts.label, ticked.shape[1]), right, 1 - right))
