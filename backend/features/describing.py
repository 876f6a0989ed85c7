"""The slow part of a feature, done once for each value: fetching media, and embedding."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from backend.errors import SurelabelError
from backend.features.field import Field, Row
from backend.features.images import describe_image, read_image
from backend.features.pretrained import embed
from backend.features.values import as_prose, value_at

# A description is a vector, or the words of a text that is given by address and has no model.
Described = Mapping[str, Mapping[str, bytes]]  # field -> subject -> description
Reader = Callable[[str], bytes]  # from an address to its content

VECTOR = np.float16  # half the memory, and still finer than any difference that matters
BATCH = 32
_TRIED = 3  # files of each field
_MODEL_SIDE = 512  # at least what common models take


def is_media(field: Field) -> bool:
    return field.kind == "image" or field.is_url


def subject_of(field: Field, value: Any) -> str:
    """What is described of a value: an address or a text. Empty if there is neither."""
    if is_media(field):
        return value.strip() if isinstance(value, str) else ""
    return as_prose(value)


def subjects(field: Field, rows: Sequence[Row]) -> list[str]:
    """What has to be described for this field, once each."""
    if not (is_media(field) or field.model):
        return []
    return list(dict.fromkeys(filter(None, (subject_of(field, value_at(row, field.name)) for row in rows))))


def describe(field: Field, batch: Sequence[str], read: Reader) -> dict[str, bytes | SurelabelError]:
    """Each subject's description, or why its media cannot be read. A model that fails raises."""
    outcomes: dict[str, bytes | SurelabelError] = {}
    to_embed: dict[str, str | Image.Image] = {}
    for subject in batch:
        try:
            if field.kind == "image" and field.model:
                to_embed[subject] = read_image(read(subject), _MODEL_SIDE)
            elif field.kind == "image":
                outcomes[subject] = describe_image(read(subject)).astype(VECTOR).tobytes()
            else:
                text = as_prose(read(subject).decode("utf-8-sig", "replace")) if field.is_url else subject
                if field.model:
                    to_embed[subject] = text
                else:
                    outcomes[subject] = text.encode()
        except SurelabelError as error:
            outcomes[subject] = error
    if field.model and to_embed:
        vectors = embed(field.model, "image" if field.kind == "image" else "text", list(to_embed.values()))
        outcomes |= {subject: row.tobytes() for subject, row in zip(to_embed, vectors.astype(VECTOR), strict=True)}
    return outcomes


def _no_media(address: str) -> bytes:
    raise SurelabelError("Media is read only in a connected project.")


def describe_all(
    fields: Sequence[Field], rows: Sequence[Row], on_progress: Callable[[int, int], None], read: Reader = _no_media
) -> Described:
    """In one go, for work on files."""
    wanted = {field: subjects(field, rows) for field in fields}
    described: dict[str, dict[str, bytes]] = {field.name: {} for field in wanted}
    done, total = 0, sum(map(len, wanted.values()))
    for field, waiting in wanted.items():
        for batch in batches(waiting):
            outcomes = describe(field, batch, read)
            described[field.name] |= {subject: got for subject, got in outcomes.items() if isinstance(got, bytes)}
            on_progress(done := done + len(batch), total)
    return described


def batches(waiting: Sequence[str]) -> list[Sequence[str]]:
    return [waiting[start : start + BATCH] for start in range(0, len(waiting), BATCH)]


def try_media(fields: Sequence[Field], rows: Sequence[Row], read: Reader) -> tuple[int, list[str]]:
    """Reads a few files of each field, from the first task to the last. Returns how many, and what went wrong."""
    outcomes: list[bytes | SurelabelError] = []
    for field in filter(is_media, fields):
        if addresses := subjects(field, rows):
            sample = [addresses[place] for place in np.unique(np.linspace(0, len(addresses) - 1, _TRIED, dtype=int))]
            outcomes += describe(field.model_copy(update={"model": None}), sample, read).values()
    return len(outcomes), [str(outcome) for outcome in outcomes if isinstance(outcome, SurelabelError)]
