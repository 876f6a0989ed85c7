"""Decide which fields of the task data become features, and of what kind."""

import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from backend.errors import SurelabelError
from backend.features.field import Field, Kind, Row
from backend.features.values import as_number, as_text, as_vector, is_missing, value_at
from backend.label_studio.confidence_words import split_words
from backend.label_studio.form import Shown
from backend.wording import listed

DECIDING_SHARE = 0.8  # of a field's values, for its kind
_KINDS: tuple[Kind, ...] = get_args(Kind)
_SAMPLE = 2000  # tasks looked at
_ENOUGH = 20  # values that it takes before "all differ" or "all are the same" means anything

_UNREAD_TAGS = {"audio": "audio", "audioplus": "audio", "video": "video", "timeseries": "a time series", "pdf": "a PDF"}
_TEXT_TAGS = {"text", "hypertext", "paragraphs"}
_ID_ENDINGS = {"id", "ids", "uuid", "guid", "uid", "pk", "idx", "filename"}
_ID_NAMES = {"key", "index", "row", "unnamed", "task", "hash", "file name", "row number"}
_ADDRESS = re.compile(r"([a-z][a-z0-9+]*://|/data/|/storage-data/|data:\w+/).*|\S+\.[a-z][a-z0-9]{2,3}", re.I | re.S)
_CODE = re.compile(r"(?=.*\d)[!-~]+")  # one run of ASCII with a digit in it, such as t0042 or a UUID
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+\s?(Z|[+-][\d:]+|UTC)?)?")


class Choice(NamedTuple):
    fields: tuple[Field, ...]
    left_out: dict[str, str]  # shown field -> why it is not used, such as "looks like an id"

    def describe(self) -> str:
        return listed(self.fields) or "none"


def choose_fields(
    shown: Sequence[Shown],
    rows: Sequence[Row],
    wanted: Sequence[str] | None = None,
    text_model: str | None = None,
    image_model: str | None = None,
) -> Choice:
    """The fields that annotators see, and any list of numbers. `wanted` has "name", "name:kind" or just "none"."""
    rows = [rows[row] for row in sorted(random.Random(0).sample(range(len(rows)), min(len(rows), _SAMPLE)))]
    shown = [part for whole in shown for part in _parts(whole, rows)]
    entries = [entry.strip() for entry in wanted or () if entry.strip()]
    choice = _overridden(shown, rows, entries) if wanted else _found(shown, rows)
    models = {"text": text_model, "image": image_model}
    for kind, model in models.items():
        if model and rows and all(field.kind != kind for field in choice.fields):
            raise SurelabelError(
                f"--{kind}-model has no {kind} to embed; the features are: {choice.describe()}. "
                f"Give --{kind}-model none."
            )
    fields = (field.model_copy(update={"model": models.get(field.kind)}) for field in choice.fields)
    return Choice(tuple(fields), choice.left_out)


def _found(shown: Sequence[Shown], rows: Sequence[Row]) -> Choice:
    fields, left_out = {}, {}
    for item in shown:
        values = _values(rows, item.field)
        if reason := _objection(item, values):
            left_out[item.field] = reason
        else:
            fields[item.field] = _field(item, _kind(item, values))
    for name in _names(rows):
        if name not in fields and _is_embedding(name, _values(rows, name)):
            fields[name] = Field(name=name, kind="embedding")
            left_out.pop(name, None)
    return Choice(tuple(fields.values()), left_out)


def _parts(shown: Shown, rows: Sequence[Row]) -> Iterator[Shown]:
    """A Table shows each key of its value, and a gallery is known by its first image."""
    values = _values(rows, shown.field)
    if shown.tag.lower() == "table" and _mostly(values, lambda value: isinstance(value, Mapping)):
        for key in dict.fromkeys(key for value in values if isinstance(value, Mapping) for key in value):
            yield Shown(field=f"{shown.field}.{key}", tag=shown.tag)
    elif shown.tag.lower() == "image" and _mostly(values, lambda value: isinstance(value, list)):
        yield Shown(field=f"{shown.field}[0]", tag=shown.tag)
    else:
        yield shown


def _names(rows: Sequence[Row]) -> list[str]:
    """Every key of the data, and the keys one level down."""
    names: dict[str, None] = {}
    for row in rows:
        for key, value in row.items():
            names[key] = None
            if isinstance(value, dict):
                names.update(dict.fromkeys(f"{key}.{inner}" for inner in value))
    return list(names)


def _values(rows: Sequence[Row], name: str) -> list[Any]:
    return [value for row in rows if not is_missing(value := value_at(row, name))]


def _mostly(values: list[Any], test: Callable[[Any], object]) -> bool:
    return sum(bool(test(value)) for value in values) > DECIDING_SHARE * len(values)


def _matches(values: list[Any], pattern: re.Pattern[str]) -> bool:
    return _mostly(values, lambda value: isinstance(value, str) and pattern.fullmatch(value.strip()))


def _named_as_id(name: str) -> bool:
    words = split_words(name.rpartition(".")[2])
    return bool(words) and (words[-1] in _ID_ENDINGS or " ".join(words) in _ID_NAMES)


def _is_embedding(name: str, values: list[Any]) -> bool:
    lengths = [len(vector) for value in values if (vector := as_vector(value))]
    usual = max(set(lengths), key=lengths.count, default=0)
    return usual > 1 and lengths.count(usual) > len(values) / 2 and not _named_as_id(name)


def _objection(shown: Shown, values: list[Any]) -> str | None:
    if medium := _UNREAD_TAGS.get(shown.tag.lower()):
        return f"is {medium}"
    if not values:
        return "is empty in every task"
    if _is_media(shown):
        return None
    if shown.is_url or _matches(values, _ADDRESS):
        return "is a link or a file name"
    if _matches(values, _MOMENT):
        return "is a date"
    distinct = len(set(map(str, values)))
    if _is_id(shown.field, values, distinct):
        return "looks like an id"
    if distinct == 1 and len(values) >= _ENOUGH:
        return "is the same in every task"
    return None


def _is_id(name: str, values: list[Any], distinct: int) -> bool:
    if _named_as_id(name):
        return not _mostly(values, lambda value: isinstance(value, str) and len(value.split()) > 2)
    if distinct <= 0.9 * len(values) or _mostly(values, as_vector):
        return False
    numbers = [number for value in values if (number := as_number(value)) is not None]
    if len(numbers) < len(values):
        return _matches(values, _CODE) and not _mostly(values, lambda value: as_number(value) is not None)
    # Whole numbers that never repeat and only rise, or leave no gaps, or have ten digits, were handed out in turn.
    counted = numbers == sorted(numbers) or max(numbers) - min(numbers) < len(numbers) or min(numbers) >= 1e9
    return distinct == len(numbers) >= _ENOUGH and counted and all(number.is_integer() for number in numbers)


def _is_media(shown: Shown) -> bool:
    return shown.tag.lower() == "image" or (shown.is_url and shown.tag.lower() in _TEXT_TAGS)


def _field(shown: Shown, kind: str) -> Field:
    return Field.model_validate({"name": shown.field, "kind": kind, "is_url": kind == "text" and shown.is_url})


def _kind(shown: Shown, values: list[Any]) -> Kind:
    if _is_media(shown):
        return "image" if shown.tag.lower() == "image" else "text"
    if _mostly(values, as_vector):
        return "embedding"
    if _mostly(values, lambda value: as_number(value) is not None):
        return "number"
    texts = [as_text(value) for value in values]
    repeats = len(set(texts)) <= min(50, len(texts) / 2)
    return "category" if repeats and _mostly(texts, lambda text: len(text) <= 30) else "text"


def _overridden(shown: Sequence[Shown], rows: Sequence[Row], entries: list[str]) -> Choice:
    known = {name: Shown(field=name, tag="Text") for name in _names(rows)} | {item.field: item for item in shown}
    wanted = [] if [entry.lower() for entry in entries] == ["none"] else entries
    fields = {field.name: field for field in (_requested(entry, known, rows) for entry in wanted)}
    left_out = {item.field: "is not in --features" for item in shown if item.field not in fields}
    return Choice(tuple(fields.values()), left_out)


def _requested(entry: str, known: Mapping[str, Shown], rows: Sequence[Row]) -> Field:
    name, _, kind = entry.rpartition(":") if ":" in entry and entry not in known else (entry, "", "")
    if kind and kind not in _KINDS:
        raise SurelabelError(f'--features gives "{name}" the kind "{kind}". Use one of: {", ".join(_KINDS)}.')
    values = _values(rows, name)
    if not values and name not in known and (rows or not kind):
        remedy = f"The fields are: {listed(list(known))}." if rows else f"Import tasks first, or write {name}:KIND."
        raise SurelabelError(f'--features names "{name}", which no task has. {remedy}')
    shown = known.get(name, Shown(field=name, tag="Text"))
    if not kind:
        if not _is_media(shown) and _matches(values, _ADDRESS):
            raise SurelabelError(f'"{name}" holds links. Write {name}:image or {name}:text in --features.')
        return _field(shown, _kind(shown, values))
    read = {"number": as_number, "embedding": as_vector}.get(kind)
    if read and values and all(read(value) is None for value in values):
        raise SurelabelError(
            f'"{name}" holds values such as {str(values[0])[:40]!r}, so its kind cannot be {kind}. Change --features.'
        )
    return _field(shown, kind)
