"""Features for a job on files: from --items, or else from an export's own task data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from backend.errors import SurelabelError
from backend.features.choice import Choice, choose_fields
from backend.features.describing import describe_all
from backend.features.field import Field, Row
from backend.features.matrix import build_features
from backend.features.values import as_text, value_at
from backend.files.answers import Recording
from backend.label_studio.form import Shown
from backend.wording import listed
from strategies.job import Floats

_SAMPLE, _FEWEST_LETTERS = 200, 15
_TRUTH_FIELDS = {"label", "true label", "gold", "gold label", "truth", "ground truth"}


class Items(NamedTuple):
    features: Floats | None  # one row for each of the job's tasks
    notes: list[str]
    data: Mapping[str, Mapping[str, Any]]  # by task


class Wishes(NamedTuple):
    """The flags --features and --text-model."""

    fields: Sequence[str] | None = None
    text_model: str | None = None
    on_progress: Callable[[int, int], None] = lambda done, total: None

    def choose(self, shown: Sequence[Shown], rows: Sequence[Row]) -> Choice:
        """Media is not fetched."""
        choice = choose_fields(shown, rows, self.fields, self.text_model)
        media = {f.name: "is read only in a connected project" for f in choice.fields if f.kind == "image" or f.is_url}
        return Choice(tuple(field for field in choice.fields if field.name not in media), choice.left_out | media)

    def build(self, choice: Choice, rows: Sequence[Row]) -> Floats | None:
        return build_features(choice.fields, rows, describe_all(choice.fields, rows, self.on_progress))


def names_truth(field: str) -> bool:
    return field.casefold().replace("_", " ") in _TRUTH_FIELDS


def holds_classes(field: str, rows: Sequence[Row], classes: Collection[str]) -> bool:
    sample, names = _sample(field, rows), set(map(str.casefold, classes))
    return 2 * sum(value in names for value in sample) > len(sample)


def exported_items(recording: Recording, wishes: Wishes) -> Items:
    """Without the config, only prose and embeddings: a field that nobody saw may be the answer, or mere noise."""
    if not recording.data:
        if wishes.text_model or wishes.fields:
            raise SurelabelError("A plain table has no task data for --text-model or --features. Give it with --items.")
        return Items(None, [], {})
    rows = [recording.data[task] for task in recording.tasks]
    shown = recording.shown
    if shown is None:
        fields = sorted({field for row in rows for field in row})
        fields = [
            field for field in fields if not (names_truth(field) or holds_classes(field, rows, recording.classes))
        ]
        shown = [Shown(field=field, tag="Text") for field in fields]
    choice, notes = wishes.choose(shown, rows), []
    if recording.shown is None and not wishes.fields:
        unsafe = [field for field in choice.fields if field.kind != "embedding" and not _is_prose(field, rows)]
        choice = choice._replace(fields=tuple(field for field in choice.fields if field not in unsafe))
        if unsafe:
            names = listed([field.name for field in unsafe])
            notes.append(f"Task data not used: {names}. To use what annotators saw, give --features or --config.")
    features = wishes.build(choice, rows)
    return Items(features, [f"Features: {'none' if features is None else choice.describe()}.", *notes], recording.data)


def _sample(field: str, rows: Sequence[Row]) -> list[str]:
    texts = (as_text(value_at(row, field)).casefold() for row in rows)
    return list(islice(filter(None, texts), _SAMPLE))


def _is_prose(field: Field, rows: Sequence[Row]) -> bool:
    """Unlike dates, versions and names."""
    sample = _sample(field.name, rows)
    return field.kind == "text" and sum(map(str.isalpha, "".join(sample))) >= _FEWEST_LETTERS * len(sample)
