"""What the router reports of a project."""

from typing import Any, Literal

from pydantic import BaseModel

STALE_SECONDS = 30  # since the last sync, after which the figures count as out of date


class Reason(BaseModel):
    """Why a task was given to a person."""

    cause: Literal[
        "pinned", "qualification", "spot check", "review", "probation", "newcomer", "first answer", "second opinion"
    ]
    chance: float | None  # that they would be right, as the error models then had it
    others_chance: float | None  # the mean of those who could have been asked instead
    price: float


class PersonSummary(BaseModel):
    id: int
    email: str
    role: Literal["annotator", "reviewer"]
    state: Literal["not started", "working", "away", "stopped", "paused", "capped"]
    answers: int
    waiting: int
    tab: int | None
    price: float
    spent: float
    cap: int | None
    reports: list[dict[str, Any]]  # the planner's reading of an annotator, for each question


class QuestionSummary(BaseModel):
    name: str
    statuses: dict[str, int]
    accuracy: dict[str, Any]


class MoneySummary(BaseModel):
    budget: float | None
    spent: float
    queued: float
    answers_to_finish: float  # a forecast, as if there were no budget
    money_to_finish: float
    exhausted: bool  # what is left buys no annotator's answer


class Summary(BaseModel):
    statuses: dict[str, int]
    answers: int
    kept: int
    beyond_reviewers: int
    needs_absent_people: int  # open tasks that nobody who is working may answer
    questions: list[QuestionSummary]
    money: MoneySummary
    people: list[PersonSummary]
    webhooks: bool
    synced_at: float
    writes_waiting: int
    queues_written: bool
    revision: int  # of the settings that all this follows from
    tasks_to_load: int = 0  # a large project is read in the background
    overwritten_task_count: int = 0  # tasks on which a user overwrote a colleague's answer
    overwritten_tasks: list[int] = []  # the ids of the last few
    recreated_tasks: list[int] = []  # deleted, and inserted again by Label Studio
    form: int = 0  # the digest of their questions
