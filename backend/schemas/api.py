"""The API's replies, where they are not stored data."""

from backend.schemas.base import Schema
from backend.schemas.summary import ReasonSchema


class QuestionHeadingSchema(Schema):
    name: str
    classes: list[str]
    multiple: bool


class SavingEstimateSchema(Schema):
    cost: float
    share: float
    share_low: float
    share_high: float
    answers: float
    money: float | None
    doubtful: bool


class HealthCheckSchema(Schema):
    part: str
    level: str
    text: str


class ControlResultSchema(Schema):
    in_effect: bool
    changed: bool
    message: str
    warnings: list[str]


class VerdictSchema(Schema):
    label: list[str] | None
    certainty: float | None
    status: str | None
    why: str | None
    overruled: bool
    settled: list[str] | None


class AnswerSchema(Schema):
    label: list[str]
    confidence: float | None


class VoteSchema(Schema):
    person: str
    kind: str
    said: dict[str, AnswerSchema]
    seconds: float | None
    independent: bool
    overwritten_by: str | None


class TaskSchema(Schema):
    id: int
    status: str | None
    kept: bool
    link: str
    questions: dict[str, VerdictSchema]
    votes: list[VoteSchema]
    queued_for: list[str]
    pinned_to: str | None
    reasons: dict[str, ReasonSchema]


class TaskPageSchema(Schema):
    total: int
    page: int
    pages: int
    tasks: list[TaskSchema]
