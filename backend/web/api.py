"""The JSON API: all that the dashboard shows and does. docs/api.md describes each route."""

from typing import Any

from flask import Blueprint, Flask, Response, request
from pydantic import BaseModel, RootModel
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from backend.schemas.api import (
    ControlResultSchema,
    HealthCheckSchema,
    QuestionHeadingSchema,
    SavingEstimateSchema,
    TaskPageSchema,
    TaskSchema,
)
from backend.schemas.base import Schema
from backend.schemas.insights import InsightsSchema
from backend.schemas.settings import ChangeableOptionsSchema
from backend.schemas.summary import HistoryPointSchema, ProblemSchema, PublicSummarySchema
from backend.web.credentials import is_same
from backend.web.replies import as_json, explain_errors, json_body
from backend.web.site import Site, site
from backend.web.views import health
from backend.web.views.download import download
from backend.web.views.project import ProjectView
from backend.web.views.tasks import one_task, page_of_tasks

Json = dict[str, Any]

routes = Blueprint("project", __name__, url_prefix="/projects/<int:id>")


class Pin(BaseModel, extra="forbid"):
    person: str


def create_api(shared: Site) -> Flask:
    app = shared.application(__name__)
    explain_errors(app, as_json)

    @app.before_request
    def require_password() -> None:
        """No cookie and no Basic login counts here, as a browser would send those for any site that asked."""
        if not is_same(request.authorization.token if request.authorization else None, shared.password):
            raise Unauthorized(
                "Authorization: give `dashboard-password` from Surelabel's data folder, as a Bearer token.",
                www_authenticate=WWWAuthenticate("bearer"),
            )

    @app.get("/projects")
    def projects() -> Json:
        return {"projects": list(map(_heading, shared.projects()))}

    app.register_blueprint(routes)
    return app


@routes.get("")
def summary(id: int) -> Json:
    project = site().project(id)
    return _heading(project) | {"summary": _serialize_optional(PublicSummarySchema, project.summary)}


@routes.get("/history")
def history(id: int) -> Json:
    return {"history": list(map(HistoryPointSchema.serialize, site().project(id).figures.history()))}


@routes.get("/insights")
def insights(id: int) -> Json:
    project = site().project(id)
    return {
        "insights": _serialize_optional(InsightsSchema, project.insights),
        "saved": _serialize_optional(SavingEstimateSchema, project.saved),
    }


@routes.get("/health")
def how_it_runs(id: int) -> Json:
    project = site().project(id)
    checks = health.checks(project)
    return {
        "level": health.worst(checks),
        "checks": list(map(HealthCheckSchema.serialize, checks)),
        "last_problem": _serialize_optional(ProblemSchema, project.figures.last_problem()),
    }


@routes.get("/labels")
def labels(id: int) -> Response:
    return download(site().project(id), request.args.get("format", "csv"))


@routes.get("/settings")
def settings(id: int) -> Json:
    project = site().project(id)
    return ChangeableOptionsSchema.serialize(project.settings.options) | {
        "annotators": list(map(project.team.name, project.team.annotators)),
        "reviewers": list(map(project.team.name, project.team.reviewers)),
        "paused": list(map(project.team.name, project.settings.decisions.paused)),
    }


@routes.patch("/settings")
def change_settings(id: int) -> Json:
    result = site().project(id).run_control(lambda controls: controls.change(json_body(RootModel[Json]).root))
    return ControlResultSchema.serialize(result) | {"settings": settings(id)}


@routes.route("/people/<path:email>/pause", methods=["PUT", "DELETE"])
def pause(id: int, email: str) -> Json:
    result = site().project(id).run_control(lambda controls: controls.pause(email, request.method == "PUT"))
    return ControlResultSchema.serialize(result) | {"settings": settings(id)}


@routes.get("/tasks")
def tasks(id: int) -> Json:
    page = page_of_tasks(site().project(id), request.args.get("status"), request.args.get("page", "1"))
    return TaskPageSchema.serialize(page)


@routes.get("/tasks/<int:number>")
def task(id: int, number: int) -> Json:
    return TaskSchema.serialize(one_task(site().project(id), number))


@routes.route("/tasks/<int:number>/pin", methods=["PUT", "DELETE"])
def pin(id: int, number: int) -> Json:
    project = site().project(id)
    one_task(project, number)
    email = json_body(Pin).person if request.method == "PUT" else None
    result = project.run_control(lambda controls: controls.pin(number, email))
    return ControlResultSchema.serialize(result) | {"task": task(id, number)}


@routes.route("/tasks/<int:number>/label", methods=["PUT", "DELETE"])
def settle(id: int, number: int) -> Json:
    project = site().project(id)
    one_task(project, number)
    labels = json_body(RootModel[dict[str, list[str]]]).root if request.method == "PUT" else None
    result = project.run_control(lambda controls: controls.settle(number, labels))
    return ControlResultSchema.serialize(result) | {"task": task(id, number)}


def _heading(project: ProjectView) -> Json:
    settings = project.settings
    questions = list(map(QuestionHeadingSchema.serialize, settings.form.questions))
    return {"id": project.id, "title": settings.title, "connected": settings.connected, "questions": questions}


def _serialize_optional(schema: type[Schema], value: object) -> Json | None:
    return None if value is None else schema.serialize(value)
