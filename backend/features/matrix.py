"""Turn the chosen fields of every task into one matrix."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backend.features.describing import VECTOR, Described, subject_of
from backend.features.field import Field, Row
from backend.features.values import as_number, as_text, as_vector, value_at
from strategies.job import Floats
lazy from backend.features.text import text_vectors  # scikit-learn takes a second to import

MOST_COLUMNS = 384
_MOST_CATEGORIES = 50
_MOST_FITTED = 10_000  # rows from which principal components are learned
_RICH = 4.0  # a text, an image or an embedding holds as much of the variance as this many plain columns
_LARGEST = 1e100  # beyond this, squares overflow; such a value counts as missing


def build_features(fields: Sequence[Field], rows: Sequence[Row], described: Described) -> Floats | None:
    """A finite matrix with one row a task, or None if the fields do not tell any two tasks apart.

    Whatever is missing or malformed takes the mean.
    """
    numbers = [field for field in fields if field.kind == "number"]
    # The numeric columns make one block, so that distances among them stay as they came.
    blocks: list[tuple[Floats | None, float]] = [(_numbers(numbers, rows), float(len(numbers)))]
    for field in fields:
        if field.kind != "number":
            values, weight = [value_at(row, field.name) for row in rows], 1.0 if field.kind == "category" else _RICH
            blocks.append((_block(field, values, described.get(field.name, {})), weight))
    usable = [(block, weight) for raw, weight in blocks if (block := _cleaned(raw)) is not None]
    if len(usable) <= 1:
        return usable[0][0] if usable else None
    return _narrowed(np.hstack([block * np.sqrt(min(weight, _RICH) / block.var(0).sum()) for block, weight in usable]))


def _numbers(fields: Sequence[Field], rows: Sequence[Row]) -> Floats:
    columns = [np.array([as_number(value_at(row, field.name)) for row in rows], np.float64) for field in fields]
    return np.column_stack(columns) if columns else np.empty((len(rows), 0))


def _block(field: Field, values: list[Any], described: Mapping[str, bytes]) -> Floats | None:
    if field.kind == "embedding":
        return _stacked([as_vector(value) for value in values])
    if field.kind == "category":
        texts = (unicodedata.normalize("NFKC", as_text(value)) for value in values)
        return _one_hot([text.strip().casefold().removesuffix(".") for text in texts])
    subjects = [subject_of(field, value) for value in values]
    descriptions = [described.get(subject, b"") for subject in subjects]
    if field.kind == "image" or field.model:
        return _stacked([np.frombuffer(packed, VECTOR) if packed else None for packed in descriptions])
    return text_vectors([packed.decode() for packed in descriptions] if field.is_url else subjects)


def _stacked(vectors: Sequence[list[float] | NDArray[Any] | None]) -> Floats | None:
    """Vectors of any but the most common length count as missing."""
    lengths = Counter(len(vector) for vector in vectors if vector is not None)
    if not lengths:
        return None
    width = lengths.most_common(1)[0][0]
    block = np.full((len(vectors), width), np.nan)
    for row, vector in enumerate(vectors):
        if vector is not None and len(vector) == width:
            try:
                block[row] = vector
            except OverflowError:  # JSON allows whole numbers of any size
                block[row] = np.nan
    return block


def _one_hot(texts: list[str]) -> Floats:
    common = sorted(text for text, _ in Counter(filter(None, texts)).most_common(_MOST_CATEGORIES))
    columns = {text: column for column, text in enumerate(common)}
    codes = np.array([columns.get(text, -1) for text in texts], np.int64)
    block: Floats = np.equal.outer(codes, np.arange(len(common))).astype(np.float64)
    return block


def _cleaned(block: Floats | None) -> Floats | None:
    """Without constant columns, and with gaps filled by the column's mean."""
    if block is None or not block.size:
        return None
    block[~(np.abs(block) < _LARGEST)] = np.nan
    varies = np.fmax.reduce(block) - np.fmin.reduce(block) > 1 / _LARGEST
    if not varies.any():
        return None
    block = block if varies.all() else block[:, varies]
    rows, columns = np.nonzero(np.isnan(block))
    if len(rows):
        block[rows, columns] = np.nanmean(block, 0)[columns]
    return _narrowed(block)


def _narrowed(block: Floats) -> Floats:
    """A wide block's leading principal components, which keep its distances as well as any projection can."""
    if block.shape[1] <= MOST_COLUMNS:
        return block
    sample = block[np.random.default_rng(0).permutation(len(block))[:_MOST_FITTED]]
    mean = sample.mean(0)
    sample -= mean
    if len(sample) < sample.shape[1]:
        directions = np.linalg.svd(sample, full_matrices=False).Vh[: min(MOST_COLUMNS, len(sample) - 1)].T
    else:
        directions = np.linalg.eigh(sample.T @ sample).eigenvectors[:, : -MOST_COLUMNS - 1 : -1]
    narrow: Floats = block @ directions - mean @ directions
    return narrow
