"""Finished labels in Label Studio's terms. They are predictions, as an annotation would be one person's word."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched, chain
from typing import Any

from backend.errors import SurelabelError
from backend.label_studio.project import StudioProject
from backend.label_studio.questions import Label, Question
from backend.label_studio.records import LABEL_VERSION

MODEL_LABEL_VERSION = "surelabel:model-labelled"

IMPORT_BATCH_SIZE = 10_000
MAX_IMPORT_TASK_COUNT = 50_000  # in a larger project, an import could exceed the session's timeout
RECOUNTED_TASKS_PER_REQUEST = 40  # recounting this many tasks takes about as long as creating one prediction


@dataclass
class _PredictionDiff:
    task_count: int = 0  # of the whole project
    unchanged_count: int = 0
    creations: list[dict[str, Any]] = field(default_factory=list)
    updates: dict[int, Mapping[str, Any]] = field(default_factory=dict)  # by prediction id
    deletions: list[int] = field(default_factory=list)  # prediction ids


def prediction(labels: Iterable[tuple[Question, Label]], certainty: float, by_model: bool) -> dict[str, Any]:
    return {
        "model_version": MODEL_LABEL_VERSION if by_model else LABEL_VERSION,
        "score": certainty,
        "result": [item for question, label in labels for item in question.result(label)],
    }


def importable_task(
    data: Mapping[str, Any], predictions: Sequence[Mapping[str, Any]], details: Mapping[str, Any]
) -> dict[str, Any]:
    return {"data": data, "predictions": predictions, "meta": {"surelabel": details}}


def replace_labels(
    studio: StudioProject,
    predictions: Mapping[int, Mapping[str, Any]],
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> int:
    """Make `predictions`, by task id, the project's only label predictions. Return how many of them it then has.

    An existing prediction is updated in place and deletions come last, so after a failure at any request each task
    has its old or its new label, and the next call writes only the remainder.
    """
    if studio.read().model_version == LABEL_VERSION:
        raise SurelabelError(
            f'Project {studio.id} takes its pre-labels from "{LABEL_VERSION}", so annotators could be shown the '
            "labels. Select other predictions under Settings > Annotation."
        )
    diff = _compute_diff(studio, predictions)
    stored_count, done_count = diff.unchanged_count, 0
    total_count = len(diff.creations) + len(diff.updates) + len(diff.deletions)
    for attempted_count, accepted_count in _apply_diff(studio, diff):
        stored_count += accepted_count
        done_count += attempted_count
        on_progress(done_count, total_count)
    return stored_count


def _compute_diff(studio: StudioProject, predictions: Mapping[int, Mapping[str, Any]]) -> _PredictionDiff:
    diff = _PredictionDiff()
    for task in chain.from_iterable(studio.read_prediction_pages()):
        diff.task_count += 1
        existing = [stored for stored in task.predictions if stored.model_version == LABEL_VERSION]
        if (expected := predictions.get(task.id)) is not None:
            if not existing:
                diff.creations.append({"task": task.id, **expected})
            elif ((kept := existing.pop()).result, kept.score) == (expected["result"], expected["score"]):
                diff.unchanged_count += 1
            else:
                diff.updates[kept.id] = expected
        diff.deletions += [stored.id for stored in existing]
    return diff


def _apply_diff(studio: StudioProject, diff: _PredictionDiff) -> Iterator[tuple[int, int]]:
    """Yield, after each request, the number of changes that it sent and the number of labels that it stored."""
    for batch in batched(diff.creations, IMPORT_BATCH_SIZE, strict=False):
        # An import recounts every task of the project, so its duration depends on task_count whatever its own size.
        if diff.task_count <= min(MAX_IMPORT_TASK_COUNT, len(batch) * RECOUNTED_TASKS_PER_REQUEST):
            reply = studio.session.call("POST", f"/api/projects/{studio.id}/import/predictions", batch)
            yield len(batch), reply["created"]
        else:
            for body in batch:
                studio.session.call("POST", "/api/predictions/", {"project": studio.id, **body})
                yield 1, 1
    # Label Studio has no bulk update, and its bulk deletions take a whole version or all of a task's predictions.
    for prediction_id, expected in diff.updates.items():
        yield 1, studio.write_prediction("PATCH", prediction_id, expected)
    for prediction_id in diff.deletions:
        studio.write_prediction("DELETE", prediction_id)
        yield 1, 0
