"""The Redis keys `summary`, `reasons`, `history` and `last_problem`. The API and `status --json` publish them too."""

from backend.schemas.base import Schema


class AnnotatorReportSchema(Schema):
    answers: int
    accuracy: float
    accuracy_low: float
    accuracy_high: float
    accuracy_by_class: list[float]
    confidence_reading: str
    stopped: bool
    reason: str


class MemberSummarySchema(Schema):
    id: int
    email: str
    role: str
    state: str
    answers: int
    waiting: int
    tab: int | None
    price: float
    spent: float
    cap: int | None
    reports: list[AnnotatorReportSchema]


class AccuracySchema(Schema):
    verified: bool
    estimate: float | None
    low: float | None
    high: float | None
    checks: int
    checks_needed: int
    unverified_tasks: int
    reachable: float | None


class QuestionSummarySchema(Schema):
    name: str
    statuses: dict[str, int]
    accuracy: AccuracySchema


class MoneySchema(Schema):
    budget: float | None
    spent: float
    queued: float
    answers_to_finish: float
    money_to_finish: float
    exhausted: bool


class PublicSummarySchema(Schema):
    statuses: dict[str, int]
    answers: int
    kept: int
    beyond_reviewers: int
    needs_absent_people: int
    questions: list[QuestionSummarySchema]
    money: MoneySchema
    people: list[MemberSummarySchema]
    webhooks: bool
    synced_at: float
    writes_waiting: int
    tasks_to_load: int
    overwritten_task_count: int = 0  # since format 2
    overwritten_tasks: tuple[int, ...] = ()
    recreated_tasks: tuple[int, ...] = ()


class SummarySchema(PublicSummarySchema):
    queues_written: bool
    revision: int
    form: int


class ReasonSchema(Schema):
    cause: str
    chance: float | None
    others_chance: float | None
    price: float


class HistoryPointSchema(Schema):
    at: float
    statuses: dict[str, int]
    answers: int
    spent: float


class ProblemSchema(Schema):
    source: str
    text: str
    at: float
