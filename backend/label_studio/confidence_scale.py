"""Infer the scale of a confidence from the values that annotations hold, for files and labeling configs alike."""

import math
from collections.abc import Collection, Sequence

from backend.label_studio.confidence_control import ConfidenceControl
from backend.label_studio.confidence_words import plain_number
from strategies.job import Scale

# As percentages, values up to 50 would all claim that the answer is more likely wrong than right.
_RATING_MAXIMA = (3, 5, 7, 10, 20, 50)


def infer_scale(values: Collection[float], is_percentage: bool = False, is_complete: bool = False) -> Scale:
    """Return the scale of `values`. Its kind depends on the values alone.

    is_complete: `values` include both ends of the range, as in a labeling config. This only sets a rating's range.
    """
    low, high = min(values), max(values)
    if low >= 0 and high <= 100:
        if is_percentage or high > _RATING_MAXIMA[-1]:
            return Scale(0, 100, is_probability=True)
        if high <= 1:
            return Scale(0, 1, is_probability=not set(values) <= {0, 1})
        if not is_complete:
            low, high = min(1, math.floor(low)), next(maximum for maximum in _RATING_MAXIMA if maximum >= high)
    return Scale(low, high, is_probability=False)


def has_percent_sign(texts: Collection[str]) -> bool:
    return any("%" in text or "\uff05" in text for text in texts)


def build_choices_control(name: str, words: Sequence[str]) -> ConfidenceControl:
    """Return the control for `words`, which are as results hold them, least confident first.

    Ascending numbers stand for themselves, and any other words for their rank.
    """
    values = [number for word in words if (number := plain_number(word)) is not None]
    if len(values) == len(words) and values == sorted(set(values)):
        scale = infer_scale(values, has_percent_sign(words), is_complete=True)
    else:
        values, scale = list(range(1, len(words) + 1)), Scale(1, len(words), is_probability=False)
    return ConfidenceControl(
        name=name,
        kind="Choices",
        low=scale.low,
        high=scale.high,
        is_probability=scale.is_probability,
        words=tuple(words),
        values=tuple(values),
    )
