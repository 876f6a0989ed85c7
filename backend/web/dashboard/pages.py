"""The pages."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from backend.connection.lost import Lost, lost_projects
from backend.label_studio.links import link
from backend.web.site import site
from backend.web.views import health
from backend.web.views.download import download
from backend.web.views.project import ProjectView
from backend.web.views.tasks import next_in_review, one_task, page_of_tasks

FIRST_IN_REVIEW = 3

routes = Blueprint("pages", __name__)


def render(page: str, project: ProjectView, **values: object) -> str:
    """`place` is that of the question in view."""
    checks, place = health.checks(project), request.args.get("question", 0, int)
    return render_template(
        f"{page}.html",
        project=project,
        summary=project.summary,
        place=place if 0 <= place < len(project.settings.form.questions) else 0,
        checks=checks,
        level=health.worst(checks),
        **values,
    )


@routes.get("/")
def home() -> ResponseReturnValue:
    found = site().projects()
    return redirect(url_for(".overview", id=found[0].id)) if len(found) == 1 and not _lost() else projects()


@routes.get("/projects")
def projects() -> str:
    return render_template("projects.html", projects=site().projects(), lost=_lost())


def _lost() -> list[Lost]:
    return lost_projects(site().environment, site().redis)


@routes.get("/projects/<int:id>")
def overview(id: int) -> str:
    project = site().project(id)
    in_review = page_of_tasks(project, "review", "1", FIRST_IN_REVIEW).tasks
    return render("overview", project, history=project.figures.history(), in_review=in_review)


@routes.get("/projects/<int:id>/accuracy")
def accuracy(id: int) -> str:
    return render("accuracy", site().project(id))


@routes.get("/projects/<int:id>/people")
def people(id: int) -> str:
    return render("people", site().project(id))


@routes.get("/projects/<int:id>/people/<int:number>")
def person(id: int, number: int) -> str:
    project = site().project(id)
    if not (found := next((person for person in project.people if person.id == number), None)):
        raise NotFound(f"Nobody on the team of project {id} has the number {number}.")
    own_link = found.tab and link(project.public_url, id, found.tab)
    return render("person", project, person=found, queue=project.store.holds().get(number, []), link=own_link)


@routes.get("/projects/<int:id>/tasks")
def tasks(id: int) -> ResponseReturnValue:
    if (sought := request.args.get("task", 0, int)) > 0:
        return redirect(url_for(".task", id=id, number=sought))
    project, status = site().project(id), request.args.get("status")
    listing = page_of_tasks(project, status, request.args.get("page", "1"))
    previews = site().previews.of(project, [task.id for task in listing.tasks])
    return render("tasks", project, status=status, listing=listing, previews=previews)


@routes.get("/projects/<int:id>/tasks/<int:number>")
def task(id: int, number: int) -> str:
    project = site().project(id)
    found = one_task(project, number)
    preview = site().previews.of(project, [number]).get(number)
    return render("task", project, task=found, preview=preview, next_task=next_in_review(project, number))


@routes.get("/projects/<int:id>/labels")
def labels(id: int) -> Response:
    return download(site().project(id), request.args.get("format", "csv"))
