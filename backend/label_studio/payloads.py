"""The bodies that Label Studio posts to an ML backend."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from backend.label_studio.records import AnnotationJson, Id, ProjectIdentity

PROJECT_HEADER = "Surelabel-Project"  # says whose a webhook without a payload is
UID_PATTERN = r"^[0-9]{1,18}\.[0-9]{1,12}$"
ProjectUid = Annotated[str, Field(pattern=UID_PATTERN)]

_FIELD_NEEDED = {
    "ANNOTATION_CREATED": "annotation",
    "ANNOTATION_UPDATED": "annotation",
    "ANNOTATIONS_DELETED": "annotations",
    "TASKS_CREATED": "tasks",
    "TASKS_DELETED": "tasks",
}


class Reference(BaseModel):
    id: Id


class SetupBody(BaseModel):
    """Its `access_token` and `hostname` are never read: only LABEL_STUDIO_URL is trusted."""

    project: ProjectUid


class PredictBody(BaseModel):
    project: ProjectUid
    tasks: list[Reference]


class News(StrEnum):
    """All that is taken from a webhook is where to look. Any member can read the secret, and could make one up."""

    ANSWER = "answer"
    TASKS = "tasks"
    PROJECT = "project"  # also for deleted tasks, which only its totals show


class BareWebhook(BaseModel):
    """As `connect` sets it up. For a payload, Label Studio counts through the whole project within every Submit."""

    action: str = Field(pattern=r"^[A-Z_]{1,64}$")

    @property
    def asks_for_training(self) -> bool:
        return self.action == "START_TRAINING"

    @property
    def news(self) -> News:
        if self.action == "ANNOTATION_CREATED":
            return News.ANSWER
        return News.PROJECT if self.action.startswith(("PROJECT_", "TASKS_DELETED")) else News.TASKS


class FullWebhook(BareWebhook):
    """As Start Training sends it, and as Label Studio sets it up."""

    project: ProjectIdentity
    annotation: AnnotationJson | None = None
    annotations: list[Reference] | None = None
    tasks: list[Reference] | None = None

    @model_validator(mode="after")
    def _has_its_field(self) -> Self:
        if (field := _FIELD_NEEDED.get(self.action)) and getattr(self, field) is None:
            raise ValueError(f"{field}: required for {self.action}")
        return self
