"""Tasks and annotations as Surelabel keeps them, and how they are read from Label Studio's JSON."""

import json
import re
import zlib
from typing import Annotated, Any, NamedTuple

from msgspec import Struct
from pydantic import AwareDatetime, BaseModel, Field

from backend.label_studio.annotations import Annotation, attribute_versions
from backend.label_studio.form import Form

Id = Annotated[int, Field(strict=True, ge=0, lt=2**63)]

# The model versions of our own predictions.
SCORE_VERSION = "surelabel"
UNRANKED_VERSION = "surelabel:unranked"
LABEL_VERSION = "surelabel:label"  # what `export` writes back; it outlasts `disconnect`
_MARKER = re.compile(r"surelabel:for:(\d+):(\d+)")


class Marker(NamedTuple):
    """An empty prediction that puts its task in one person's tab."""

    person: int
    batch: int

    @property
    def version(self) -> str:
        return f"{marker_prefix(self.person)}{self.batch}"


def marker_prefix(person: int) -> str:
    """Tabs match it as a substring, hence the closing colon."""
    return f"surelabel:for:{person}:"


def is_our_version(version: str | None) -> bool:
    return version in (SCORE_VERSION, UNRANKED_VERSION) or bool(_MARKER.fullmatch(version or ""))


def digest(value: Any) -> int:
    return zlib.crc32(json.dumps(value, sort_keys=True).encode())


class Stamp(NamedTuple):
    """What a cheap listing shows of a task. If it differs from the last full read, the task has changed."""

    updated_at: float
    overlap: int
    is_labeled: bool
    total_annotations: int
    cancelled_annotations: int
    total_predictions: int


class Task(Struct, array_like=True, gc=False, omit_defaults=True):
    """Stored as a JSON array, like Annotation."""

    id: int
    overlap: int
    is_labeled: bool
    annotations: list[Annotation]
    markers: dict[int, Marker]  # by prediction id
    other_predictions: int
    data_digest: int
    stamp: Stamp
    exported: tuple[int, ...] = ()  # the ids of predictions that hold its label
    is_recreated: bool = False  # it was deleted during our PATCH, which made Label Studio insert it again

    def people_counted(self, skips_count: bool) -> int:
        """The number that Label Studio compares with `overlap`."""
        return len({a.author for a in self.annotations if skips_count or not (a.skipped or a.blank)})

    def has_spent(self, marker: Marker) -> bool:
        return any(annotation.author == marker.person for annotation in self.annotations)

    def was_deleted_before(self, created_at: float) -> bool:
        """created_at: as Label Studio reports it after a PATCH. Only a second insert can move it forward."""
        return created_at > self.stamp.updated_at

    def spoil_stamp(self) -> None:
        """It then matches nothing, so the next census reads the task again."""
        self.stamp = self.stamp._replace(total_annotations=-1)

    def answers_digest(self) -> int:
        return digest([(a.id, a.updated_at) for a in self.annotations])


class AnnotationJson(BaseModel):
    id: Id
    task: Id
    completed_by: Id | None
    result: Any
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_by: Id | None = None
    lead_time: float | None = None
    created_at: AwareDatetime
    updated_at: AwareDatetime

    def read(self, form: Form, stored: Annotation | None = None) -> Annotation:
        fetched = Annotation(
            id=self.id,
            author=self.completed_by,
            readings={} if self.was_cancelled else form.read(self.result),
            lead_time=self.lead_time,
            skipped=self.was_cancelled,
            blank=self.result is None,
            imported=self.updated_by is None,  # whatever a person saves is signed by them
            ground_truth=self.ground_truth,
            created_at=self.created_at.timestamp(),
            updated_at=self.updated_at.timestamp(),
            writer=self.updated_by,
        )
        return attribute_versions(fetched, stored)


class PredictionJson(BaseModel):
    id: int
    model_version: str | None
    result: Any


class StampJson(BaseModel):
    id: int
    updated_at: AwareDatetime
    overlap: int
    is_labeled: bool
    total_annotations: int
    cancelled_annotations: int
    total_predictions: int

    def stamp(self) -> Stamp:
        counters = self.total_annotations, self.cancelled_annotations, self.total_predictions
        return Stamp(self.updated_at.timestamp(), self.overlap, self.is_labeled, *counters)


class TaskJson(StampJson):
    created_at: AwareDatetime | None = None
    data: dict[str, Any]
    annotations: list[AnnotationJson]
    predictions: list[PredictionJson]

    @property
    def pre_labeled(self) -> bool:
        return any(prediction.result for prediction in self.predictions)

    def _is_reinserted(self, stored: Task) -> bool:
        """Covers a PATCH whose reply was lost."""
        is_empty_copy = (
            not self.annotations and self.created_at and stored.was_deleted_before(self.created_at.timestamp())
        )
        return bool(is_empty_copy) and digest(self.data) == stored.data_digest

    def read(self, form: Form, stored: Task | None = None) -> Task:
        """stored: the task as it was last read, with the authors and versions that Label Studio has since lost."""
        earlier = {annotation.id: annotation for annotation in stored.annotations} if stored else {}
        annotations = (annotation.read(form, earlier.get(annotation.id)) for annotation in self.annotations)
        matches = {prediction.id: _MARKER.fullmatch(prediction.model_version or "") for prediction in self.predictions}
        markers = {id: Marker(int(match[1]), int(match[2])) for id, match in matches.items() if match}
        exported = tuple(prediction.id for prediction in self.predictions if prediction.model_version == LABEL_VERSION)
        return Task(
            id=self.id,
            overlap=self.overlap,
            is_labeled=self.is_labeled,
            annotations=sorted(annotations, key=lambda a: a.id),
            markers=markers,
            other_predictions=len(self.predictions) - len(markers) - len(exported),
            data_digest=digest(self.data),
            stamp=self.stamp(),
            exported=exported,
            is_recreated=stored is not None and (stored.is_recreated or self._is_reinserted(stored)),
        )


class ProjectIdentity(BaseModel):
    id: Id
    created_at: AwareDatetime

    @property
    def uid(self) -> str:
        """The name that Label Studio gives ML backends. Unlike the id, it tells two installations apart."""
        return f"{self.id}.{int(self.created_at.timestamp())}"


class Project(ProjectIdentity):
    title: str | None
    organization: int
    label_config: str
    maximum_annotations: int
    overlap_cohort_percentage: int
    skip_queue: str | None
    show_collab_predictions: bool
    evaluate_predictions_automatically: bool
    model_version: str | None

    @property
    def overlap_rules(self) -> tuple[int, int, str | None]:
        return self.maximum_annotations, self.overlap_cohort_percentage, self.skip_queue

    @property
    def skips_count(self) -> bool:
        return self.skip_queue == "IGNORE_SKIPPED"
