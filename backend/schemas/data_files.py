"""The JSON files in the data directory: `originals/` and `connected/`."""

from typing import Any, Literal

from pydantic import AwareDatetime

from backend.schemas.base import Schema


class OriginalProjectSchema(Schema):
    id: int
    created_at: AwareDatetime
    title: str | None
    organization: int
    label_config: str
    maximum_annotations: int
    overlap_cohort_percentage: int
    skip_queue: str | None
    show_collab_predictions: bool
    evaluate_predictions_automatically: bool
    model_version: str | None


class OriginalBackendSchema(Schema):
    id: int
    url: str
    title: str | None
    model_version: str | None
    state: str | None


class OriginalsSchema(Schema):
    format: Literal[1] = 1
    project: OriginalProjectSchema
    overlaps: dict[int, int]
    backend: OriginalBackendSchema | None
    config_edit: tuple[str, str] | None


class ConnectionNoteSchema(Schema):
    studio_url: str
    connected_at: float
    options: dict[str, Any]  # the fields of OptionsSchema that differ from the defaults
