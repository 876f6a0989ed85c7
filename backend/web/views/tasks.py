"""Tasks with their votes, and why each stands where it does."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel
from werkzeug.exceptions import BadRequest, NotFound

from backend.label_studio.annotations import Answer, list_answers
from backend.label_studio.links import task_link
from backend.label_studio.questions import Label, Question
from backend.label_studio.records import Task
from backend.routing.classification import Kind
from backend.routing.ledger import Ledger
from backend.store.arrays import rows_in
from backend.store.figures import STATUS_REASONS
from backend.store.summary import Reason
from backend.web.views.project import ProjectView
from strategies.job import NONE, Ints, Status
from strategies.why import Why

PAGE = 25
STATUSES = {status.name.lower(): status for status in Status}
_KINDS = {
    Kind.VOTE: "vote",
    Kind.GOLD: "review",
    Kind.TRUSTED: "ground truth",
    Kind.DECLINED: "skip",
    Kind.COPIED: "copied",
}


class Verdict(BaseModel):
    label: Label | None = None
    certainty: float | None = None
    status: str | None = None  # None until the router has planned with the task
    why: Why | None = None
    overruled: bool = False  # it has answers, and none of them gives this label
    settled: Label | None = None  # the lead's own word


class Said(BaseModel):
    label: Label
    confidence: float | None


class Vote(BaseModel):
    person: str
    kind: Literal["vote", "review", "ground truth", "skip", "replaced", "copied", "lost"]
    said: dict[str, Said]  # by question
    seconds: float | None
    independent: bool  # false if its writer had a colleague's answer in the editor
    overwritten_by: str | None


class TaskView(BaseModel):
    id: int
    status: str | None
    kept: bool
    link: str
    questions: dict[str, Verdict]
    votes: list[Vote]
    queued_for: list[str]
    pinned_to: str | None
    reasons: dict[str, Reason]  # why it went to each person


class TaskPage(BaseModel):
    total: int
    page: int
    pages: int
    tasks: list[TaskView]


def page_of_tasks(project: ProjectView, status: str | None, page: str, size: int = PAGE) -> TaskPage:
    if status and status not in STATUSES:
        raise BadRequest(f'There is no status "{status[:80]}". There are: {", ".join(STATUSES)}.')
    if not (page.isdecimal() and len(page) < 10 and int(page)):
        raise BadRequest(f'The page is "{page[:80]}". Give a whole number from 1.')
    ids = _listed(project, status)
    shown = filter(None, map(project.store.task, ids[(int(page) - 1) * size :][:size].tolist()))
    tasks = list(_described(project, list(shown)))
    return TaskPage(total=len(ids), page=int(page), pages=math.ceil(len(ids) / size), tasks=tasks)


def one_task(project: ProjectView, id: int) -> TaskView:
    if (task := project.store.task(id)) is None:
        raise NotFound(f"Project {project.id} has no task {id}. Give its ID in Label Studio.")
    return next(_described(project, [task]))


def next_in_review(project: ProjectView, task: int) -> int | None:
    """The one after this task; else the first."""
    ids = _listed(project, "review")
    later = np.roll(ids, -int((ids == task).argmax())) if len(ids) else ids
    return next((int(id) for id in later[:2] if id != task), None)


def _listed(project: ProjectView, status: str | None) -> Ints:
    """Those in review come least certain first, as the reviewer gets them; others by id."""
    rows = project.verdicts[project.verdicts["status"] == STATUSES[status]] if status else project.verdicts
    if status == "review":
        rows = rows[np.argsort(rows["questions"]["certainty"].min(axis=1), kind="stable")]
    return np.asarray(rows["task"])


def _described(project: ProjectView, tasks: list[Task]) -> Iterator[TaskView]:
    settings, holds, ids = project.settings, project.store.holds(), [task.id for task in tasks]
    ledger = Ledger(settings, {}, project.store.asked(), {})
    ledger.update(dict(zip(ids, tasks, strict=True)), ids)
    for task, place in zip(tasks, rows_in(project.verdicts["task"], np.array(ids, np.int64)), strict=True):
        row = None if place == NONE else project.verdicts[place]
        entries, settled = (
            ledger.entries[ledger.entries["task"] == task.id],
            settings.decisions.settled.get(task.id, {}),
        )
        answered, pinned = entries["person"].tolist(), settings.decisions.pins.get(task.id)
        queued = [person for person, queue in holds.items() if task.id in queue]
        answers = zip(entries, list_answers(task.annotations), strict=True)
        votes = [_vote(project, task, entry, answer) for entry, answer in answers]
        yield TaskView(
            id=task.id,
            status=None if row is None else Status(row["status"]).name.lower(),
            kept=row is not None and bool(row["kept"]),
            link=task_link(project.public_url, project.id, task.id),
            questions={
                question.name: _verdict(question, None if row is None else row["questions"][number], settled, votes)
                for number, question in enumerate(settings.form.questions)
            },
            votes=votes,
            queued_for=list(map(project.team.name, queued)),
            pinned_to=None if pinned is None or pinned in answered else project.team.name(pinned),
            reasons={
                project.team.name(person): reason
                for person, reason in project.store.reasons(task.id, answered + queued).items()
            },
        )


def _verdict(question: Question, row: Any, settled: dict[str, Label], votes: list[Vote]) -> Verdict:
    verdict = Verdict(settled=settled.get(question.name))
    if row is not None:
        verdict.status, verdict.why = Status(row["status"]).name.lower(), Why(STATUS_REASONS[row["why"]])
        if row["label"] != NONE:
            verdict.label, verdict.certainty = question.label(int(row["label"])), round(float(row["certainty"]), 4)
    said = {vote.said[question.name].label for vote in votes if vote.kind == "vote" and question.name in vote.said}
    verdict.overruled = (
        bool(said and verdict.label is not None and verdict.status != "gold") and verdict.label not in said
    )
    return verdict


def _vote(project: ProjectView, task: Task, entry: Any, answer: Answer) -> Vote:
    answers = zip(project.settings.form.questions, entry["label"].tolist(), entry["confidence"].tolist(), strict=True)
    said = {
        question.name: Said(label=question.label(label), confidence=_known(confidence))
        for question, label, confidence in answers
        if label != NONE
    }
    kind = _KINDS.get(Kind(entry["kind"]), "replaced" if said else "skip")
    editors = (
        later.author
        for annotation in task.annotations
        for version, later in pairwise(annotation.list_versions())
        if version == answer.version
    )
    return Vote.model_validate(
        {
            "person": project.team.name(int(entry["person"])),
            "kind": "lost" if answer.version.is_lost else kind,
            "said": said,
            "seconds": _known(entry["lead_time"]),
            "independent": not answer.seen_versions,
            "overwritten_by": next(("unknown" if user is None else project.team.name(user) for user in editors), None),
        }
    )


def _known(number: float) -> float | None:
    return None if math.isnan(number) else float(number)
