"""UCI data sets, as CSV files with the class in the column `label`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from backend.features.values import as_number
from backend.files.table import Table
from strategies.job import Floats, Ints


def load(folder: Path, name: str) -> tuple[Floats, Ints]:
    """The features (rows, d) and class numbers (rows,) in NAME.csv. Rows keep their order, which is often by class."""
    table = Table(folder / f"{name}.csv", ("label",))
    columns = list(zip(*(cells for _, cells in table.rows()), strict=True))
    labels = columns.pop(*table.columns("label"))
    return np.hstack([_encoded(cells) for cells in columns]), np.unique(labels, return_inverse=True)[1]


def _encoded(cells: Sequence[str]) -> Floats:
    """Numbers stay unscaled, and a blank takes their mean. Categories are one-hot, and a blank is none of them."""
    values = {cell: as_number(cell) for cell in cells if cell}
    if not values or None in values.values():
        return np.array([[cell == value for value in sorted(values)] for cell in cells], np.float64)
    numbers = np.array([values.get(cell) for cell in cells], np.float64)
    return np.where(np.isnan(numbers), np.nanmean(numbers), numbers)[:, None]
