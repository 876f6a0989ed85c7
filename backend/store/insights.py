"""What the worker finds out for the dashboard: figures that are too slow to work out for a page."""

from pydantic import BaseModel

from strategies.agreement import Level
from strategies.calibration import Band
from strategies.savings import Savings


class Confusion(BaseModel):
    label: str  # of the task; where several may be ticked, an option
    said: str  # the class that was given instead; or "missed" or "ticked wrongly"
    answers: int
    out_of: int  # the compared answers that could have made this mistake


class QuestionInsights(BaseModel):
    name: str
    alpha: float | None
    paired_tasks: int  # with more than one answer
    confusions: list[Confusion]  # the commonest
    classes: list[str]  # those of the matrix: the most confused
    matrix: list[list[int]]  # by label, then by what was said; empty where several may be ticked
    compared: list[int]  # for each of its rows, all compared answers
    calibration: list[Band]
    confidence: dict[int, list[Level]]  # by person


class Insights(BaseModel):
    questions: list[QuestionInsights]
    savings: Savings | None
    pace: dict[int, float]  # by person: the median seconds on a task
    made_at: float
