"""Task features on a common scale."""

import numpy as np
from numpy.typing import DTypeLike

from strategies.job import Floats

MOST_COLUMNS, MOST_COMPONENTS, MOST_ROWS = 300, 40, 4000
OUTLIER = 4  # standard deviations
COLUMNS_AT_ONCE = 16


def standardised(features: Floats, dtype: DTypeLike = np.float64) -> Floats:
    """Centred columns of similar spread, without the constant ones: (tasks, at most MOST_COLUMNS)."""
    varying = np.flatnonzero(features.max(axis=0) > features.min(axis=0))
    columns = np.empty((len(features), len(varying)), dtype, order="F")
    for part in _few_at_once(columns):
        block = features[:, varying[part]].astype(np.float64, copy=False)
        block /= np.abs(block).max(axis=0)  # so that huge values can be squared
        block = ((block - block.mean(axis=0)) / (block.std(axis=0) + 1e-300)).clip(-OUTLIER, OUTLIER)
        columns[:, part] = block - block.mean(axis=0)
    return components(columns, MOST_COLUMNS) if columns.shape[1] > MOST_COLUMNS else columns


def components(columns: Floats, most: int = MOST_COMPONENTS) -> Floats:
    """The leading principal components of centred columns, largest first, on a scale where all would add up to
    a variance of one: (tasks, at most `most`)."""
    sample = columns[:: -(-len(columns) // MOST_ROWS)]
    variances, axes = np.linalg.eigh(sample.T @ sample)
    axes = axes[:, variances > 1e-9 * variances[-1]][:, ::-1][:, :most]
    axes *= np.where(axes.max(axis=0) < -axes.min(axis=0), -1, 1)  # the same way up at every refit
    unit = np.sqrt(column_variances(columns).sum())
    return np.asarray(columns @ axes / unit)


def column_variances(columns: Floats) -> Floats:
    return np.concatenate([columns[:, part].var(axis=0) for part in _few_at_once(columns)])


def _few_at_once(columns: Floats) -> list[slice]:
    """Groups of columns, so that working copies stay small."""
    return [slice(start, start + COLUMNS_AT_ONCE) for start in range(0, columns.shape[1], COLUMNS_AT_ONCE)]
