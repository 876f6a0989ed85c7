"""Look up (task, annotator) pairs without an array of tasks x annotators."""

import numpy as np

from strategies.job import NONE, Ints, Pairs


class PairIndex:
    """Over distinct pairs."""

    def __init__(self, pairs: Pairs, annotator_count: int) -> None:
        self._annotator_count = annotator_count
        keys = pairs.task * annotator_count + pairs.annotator
        order = np.argsort(keys)
        # The sentinel keeps every search result in bounds.
        self._keys, self._rows = np.append(keys[order], np.iinfo(np.int64).max), np.append(order, NONE)

    def find_rows(self, pairs: Pairs) -> Ints:
        """Return the row of each of `pairs` among the indexed ones, or NONE."""
        keys = pairs.task * self._annotator_count + pairs.annotator
        positions = np.searchsorted(self._keys, keys)
        return np.asarray(np.where(self._keys[positions] == keys, self._rows[positions], NONE))
