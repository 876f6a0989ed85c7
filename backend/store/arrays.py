"""The fitted model and the task features, as named arrays."""

import hashlib
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backend.schemas.model import decode_model, encode_model
from backend.store.project import Blob, ProjectStore
from strategies.arrays import precision
from strategies.fitted import Models
from strategies.job import NONE, Floats, Ints


def rows_in(known: Ints, wanted: Ints) -> Ints:
    """The place of each of `wanted` in the sorted array `known`, or NONE."""
    if not len(known):
        return np.full(len(wanted), NONE)
    places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.where(known[places] == wanted, places, NONE)


@dataclass(frozen=True)
class FittedModel:
    """The error models and expertise indexes, with the Label Studio ids that their rows stand for."""

    models: list[Models]  # for each question
    tasks: Ints
    people: Ints

    def aligned(self, tasks: Ints, people: Ints) -> list[Models]:
        if np.array_equal(tasks, self.tasks) and np.array_equal(people, self.people):
            return self.models
        places = rows_in(self.tasks, tasks), rows_in(self.people, people)
        return [tuple(model.realigned(*places) for model in parts) for parts in self.models]


class ModelReader:
    """Reads a project's model again and again, each time only the arrays that have changed."""

    def __init__(self, store: ProjectStore) -> None:
        self._store, self._known = store, dict[str, NDArray[Any]]()

    def read(self, model_digest: int) -> FittedModel | None:
        """None until one is fitted for the questions and the strategy now in use."""
        info, arrays = _load(self._store, "model", self._known)
        if info.get("form") != model_digest:
            return None
        tasks, people = arrays.pop("task_ids"), arrays.pop("person_ids")
        questions: dict[str, dict[str, dict[str, NDArray[Any]]]] = {}
        for path, array in arrays.items():
            question, part, name = path.split("/")
            questions.setdefault(question, {}).setdefault(part, {})[name] = array
        models = [tuple(map(decode_model, parts.values())) for parts in questions.values()]
        return FittedModel(models, tasks, people)


def save_model(store: ProjectStore, fitted: FittedModel, info: Mapping[str, Any]) -> None:
    arrays = {
        f"{question}/{part}/{name}": array
        for question, parts in enumerate(fitted.models)
        for part, model in enumerate(parts)
        for name, array in encode_model(model).items()
    }
    _save(store, "model", arrays | {"task_ids": fitted.tasks, "person_ids": fitted.people}, info)


def load_features(store: ProjectStore, tasks: Ints) -> Floats | None:
    """One row for each of `tasks`. A task imported since the features were built gets the average row."""
    if not (arrays := _load(store, "features", {})[1]):
        return None
    stored, rows = arrays["matrix"], rows_in(arrays["task_ids"], tasks)
    matrix: Floats = stored.astype(np.result_type(stored, precision(len(tasks))), copy=False)
    if not np.array_equal(arrays["task_ids"], tasks):
        matrix = matrix[rows]
        matrix[rows == NONE] = stored.mean(0, dtype=np.float64)
    return matrix


def save_features(store: ProjectStore, tasks: Ints, matrix: Floats | None, info: Mapping[str, Any]) -> None:
    if matrix is not None:
        kept = np.finfo(precision(len(tasks)))
        matrix = np.clip(matrix, kept.min, kept.max, out=np.empty(matrix.shape, kept.dtype))
    _save(store, "features", {} if matrix is None else {"task_ids": tasks, "matrix": matrix}, info)


def _save(store: ProjectStore, name: Blob, arrays: Mapping[str, NDArray[Any]], info: Mapping[str, Any]) -> None:
    """Each array is a field named by its content. Most of a large model stays the same from one fit to the next, and
    would else be added to Redis's append-only file every few seconds."""
    key, fields, packed = store.key(name), dict[str, str](), dict[str, bytes]()
    for path, array in arrays.items():
        np.save(stream := io.BytesIO(), array, allow_pickle=False)
        fields[path] = hashlib.sha256(stream.getbuffer()).hexdigest()[:24]
        packed[fields[path]] = stream.getvalue()

    def attempt(together: Any) -> None:
        stored = {field.decode() for field in together.hkeys(key)}
        together.multi()
        together.hdel(key, "info", *stored.difference(packed))
        new = {field: content for field, content in packed.items() if field not in stored}
        together.hset(key, mapping={**new, "fields": json.dumps(fields), "info": json.dumps(info)})

    store.redis.transaction(attempt, key)


def _load(
    store: ProjectStore, name: Blob, known: dict[str, NDArray[Any]]
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The info and the arrays. `known` has arrays by their content's name, and is brought up to date."""
    while True:
        info, fields = (json.loads(text or "{}") for text in store.redis.hmget(store.key(name), "info", "fields"))
        for field in known.keys() - set(fields.values()):
            del known[field]
        for field in set(fields.values()) - known.keys():
            if packed := store.redis.hget(store.key(name), field):
                known[field] = np.load(io.BytesIO(packed), allow_pickle=False)
        if known.keys() == set(fields.values()):  # or else it was replaced meanwhile
            return info, {path: known[field] for path, field in fields.items()}
