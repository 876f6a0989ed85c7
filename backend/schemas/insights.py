"""The Redis key `insights`. The API publishes it too."""

from backend.schemas.base import Schema


class ConfusionSchema(Schema):
    label: str
    said: str
    answers: int
    out_of: int


class CalibrationBandSchema(Schema):
    start: float
    end: float
    claimed: float
    checks: int
    right: int


class ConfidenceLevelSchema(Schema):
    stated: float
    answers: int
    right: int


class QuestionInsightsSchema(Schema):
    name: str
    alpha: float | None
    paired_tasks: int
    confusions: list[ConfusionSchema]
    classes: list[str]
    matrix: list[list[int]]
    compared: list[int]
    calibration: list[CalibrationBandSchema]
    confidence: dict[int, list[ConfidenceLevelSchema]]


class SavingsSchema(Schema):
    tasks: int
    answers: int
    reviews: int
    accuracy: float
    by_overlap: list[float]
    overlap: float
    overlap_low: float
    overlap_high: float


class InsightsSchema(Schema):
    questions: list[QuestionInsightsSchema]
    savings: SavingsSchema | None
    pace: dict[int, float]
    made_at: float
