"""The numbers of sets.py, many at a time."""

import numpy as np
from numpy.typing import NDArray

from strategies.sets import BITS, most_ticks, set_number, set_places


def ticks_in(labels: NDArray[np.int64], options: int) -> NDArray[np.bool_]:
    """(n, options). The row of a negative label means nothing."""
    if options <= BITS:
        return (labels[:, None] >> np.arange(options) & 1).astype(bool)
    numbers, row = np.unique(labels.clip(0), return_inverse=True)
    ticked = np.zeros((len(numbers), options), bool)
    for ticks, number in zip(ticked, numbers.tolist(), strict=True):
        ticks[set_places(number, options)] = True
    return ticked[row]


def sets_of(ticked: NDArray[np.bool_]) -> NDArray[np.int64]:
    """ticked: (n, options). A set too large to have a number loses its last ticks."""
    options = ticked.shape[1]
    if options <= BITS:
        return np.asarray(ticked @ (1 << np.arange(options)))
    return np.array(
        [set_number(np.flatnonzero(row)[: most_ticks(options)].tolist(), options) for row in ticked], np.int64
    )
