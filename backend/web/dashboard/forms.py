"""The controls."""

from collections.abc import Callable, Mapping
from typing import Any

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response
from werkzeug.exceptions import BadRequest

from backend.connection.roles import EVERYONE, NOBODY
from backend.controls import ControlResult, Controls
from backend.web.dashboard.login import go_back
from backend.web.dashboard.pages import render
from backend.web.site import site
from backend.web.views.project import ProjectView

RULES = ("target", "max_answers", "budget", "price", "price_by_accuracy", "cap")
BY_PERSON = ("prices", "caps")

routes = Blueprint("forms", __name__, url_prefix="/projects/<int:id>")


@routes.get("/settings")
def settings(id: int) -> str:
    project = site().project(id)
    fields = _fields(project)
    return render("settings", project, typed=fields, was=fields, fault=None)


@routes.post("/settings")
def change_settings(id: int) -> ResponseReturnValue:
    """Only the fields that were edited, so that a page left open undoes nobody's later change."""
    project = site().project(id)
    was = {name: request.form.get(f"was-{name}", value) for name, value in _fields(project).items()}
    typed = {name: request.form.get(name, value).strip() for name, value in was.items()}
    edited = {name: value for name, value in typed.items() if value != was[name]}
    try:
        _flash_result(project.run_control(lambda controls: controls.change(_changes(project, edited))))
    except BadRequest as error:
        return render("settings", project, typed=typed, was=was, fault=error.description), 400
    return redirect(url_for(".settings", id=id), 303)


@routes.post("/pause")
def pause(id: int) -> Response:
    person, paused = request.form.get("person", ""), "undo" not in request.form
    return _submit_control(id, lambda controls: controls.pause(person, paused))


@routes.post("/tasks/<int:number>/pin")
def pin(id: int, number: int) -> Response:
    person = None if "undo" in request.form else request.form.get("person", "")
    return _submit_control(id, lambda controls: controls.pin(number, person))


@routes.post("/tasks/<int:number>/settle")
def settle(id: int, number: int) -> Response:
    if "undo" in request.form:
        return _submit_control(id, lambda controls: controls.settle(number, None))
    labels = {}
    # Classes go by number, as a browser rewrites the line breaks in a name.
    for place, question in enumerate(site().project(id).settings.form.questions):
        ticked = request.form.getlist(f"question-{place}", int)
        if (label := [name for at, name in enumerate(question.classes) if at in ticked]) or (
            question.multiple and ticked
        ):
            labels[question.name] = label
    return _submit_control(id, lambda controls: controls.settle(number, labels))


def _submit_control(project_id: int, control: Callable[[Controls], ControlResult]) -> Response:
    try:
        _flash_result(site().project(project_id).run_control(control))
    except BadRequest as error:
        flash(str(error.description), "failing")
    return go_back()


def _flash_result(result: ControlResult) -> None:
    flash(" ".join([result.message, *result.warnings]), "busy" if result.warnings else "ok")


def _fields(project: ProjectView) -> dict[str, str]:
    """The settings as the form shows them."""
    options, team = project.settings.options, project.team
    values = {name: getattr(options, name) for name in RULES}
    for person, email in team.names.items():
        values |= {f"{name}-{person}": getattr(options, name).get(email) for name in BY_PERSON}
        role = "reviewers" if person in team.reviewers else "annotators" if person in team.annotators else "neither"
        values[f"role-{person}"] = role
    return {name: "" if value is None else str(value).removesuffix(".0") for name, value in values.items()}


def _changes(project: ProjectView, edited: Mapping[str, str]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    names = project.team.names
    for field, value in edited.items():
        name, _, person = field.partition("-")
        if name in RULES:
            changes[name] = value or None
        elif name in BY_PERSON:
            changes.setdefault(name, {})[names[int(person)]] = value or None
    if any(field.startswith("role-") for field in edited):
        fields = _fields(project) | dict(edited)
        annotators, reviewers = (
            [email for person, email in names.items() if fields[f"role-{person}"] == role]
            for role in ("annotators", "reviewers")
        )
        open_to_newcomers = project.settings.annotators is None and len(annotators + reviewers) == len(names)
        changes |= {"annotators": EVERYONE if open_to_newcomers else annotators, "reviewers": reviewers or NOBODY}
    return changes
