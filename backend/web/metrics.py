"""/metrics, in Prometheus's format. It is read from Redis alone, so every web process gives the same figures."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, get_args

from flask import Flask, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from backend.serving.parts import Part, processes_of
from backend.store.processes import running_processes
from backend.store.project import Source
from backend.store.summary import Summary
from backend.web.credentials import require_credential
from backend.web.replies import as_json, explain_errors
from backend.web.site import Site
from backend.web.views.project import ProjectView

_HELP = {
    "processes": "Routers and workers that are running.",
    "routed": "1 while a router holds the project.",
    "problem": "1 while `surelabel status` shows a problem from that source.",
    "events_waiting": "Webhooks that the router has yet to read.",
    "refits_total": "Fits of the project's model.",
    "refit_duration_seconds": "How long the last fit took.",
    "refit_timestamp_seconds": "When the last fit ended.",
    "tasks": "Tasks by status.",
    "tasks_to_load": "Tasks that have yet to be read from Label Studio.",
    "answers": "Answers that count. A deleted one is taken off.",
    "spent": "Money spent, in the unit of the prices.",
    "budget": "Money that may be spent, if there is a limit.",
    "budget_exhausted": "1 once what is left buys no annotator's answer.",
    "people": "Annotators and reviewers by state.",
    "queued_tasks": "Tasks in the queues of annotators and of reviewers.",
    "dry_queues": "People who are working and have nothing in their queue.",
    "writes_waiting": "Tasks that the router has yet to update in Label Studio.",
    "sync_timestamp_seconds": "When Label Studio was last read; 0 if not since the router started.",
}


class _Figure(NamedTuple):
    name: str
    value: float
    labels: dict[str, str] = {}  # noqa: RUF012  (never changed)


def create_metrics(site: Site) -> Flask:
    app = site.application(__name__)
    explain_errors(app, as_json)
    app.before_request(lambda: require_credential(site.password, "`dashboard-password`"))
    registry = CollectorRegistry()
    registry.register(_FromRedis(site))

    @app.get("/", strict_slashes=False)
    def metrics() -> Response:
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)

    return app


class _FromRedis(Collector):
    def __init__(self, site: Site) -> None:
        self.site = site

    def collect(self) -> list[Metric]:
        families = {name: _family(name) for name in _HELP}
        for name, value, labels in _of_site(self.site):
            families[name].add_sample(f"surelabel_{name}", labels, value)
        return list(families.values())


def _family(name: str) -> Metric:
    kind = "counter" if name.endswith("_total") else "gauge"
    return Metric(f"surelabel_{name.removesuffix('_total')}", _HELP[name], kind)


def _of_site(site: Site) -> Iterator[_Figure]:
    running = Counter(process.name for process in running_processes(site.redis, site.environment.studio_url))
    for name in processes_of([Part.ROUTER, Part.WORKER]):
        yield _Figure("processes", running[name], {"process": name})
    for project in site.projects():
        if project.settings.connected:
            for figure in _of_project(project):
                yield figure._replace(labels={"project": str(project.id), **figure.labels})


def _of_project(project: ProjectView) -> Iterator[_Figure]:
    problems, model = project.store.problems(), project.store.blob_info("model")
    yield _Figure("routed", project.is_routed)
    yield _Figure("events_waiting", project.figures.events_waiting())
    yield from (_Figure("problem", source in problems, {"source": source}) for source in get_args(Source))
    yield _Figure("refits_total", model.get("fits", 0))
    if model:
        yield _Figure("refit_duration_seconds", model["seconds"])
        yield _Figure("refit_timestamp_seconds", model["fitted_at"])
    if project.summary:
        yield from _of_summary(project.summary)


def _of_summary(summary: Summary) -> Iterator[_Figure]:
    yield from (_Figure("tasks", count, {"status": status}) for status, count in summary.statuses.items())
    yield _Figure("tasks_to_load", summary.tasks_to_load)
    yield _Figure("answers", summary.answers)
    yield _Figure("spent", summary.money.spent)
    if summary.money.budget is not None:
        yield _Figure("budget", summary.money.budget)
    yield _Figure("budget_exhausted", summary.money.exhausted)
    for (role, state), count in Counter((person.role, person.state) for person in summary.people).items():
        yield _Figure("people", count, {"role": role, "state": state})
    for role in ("annotator", "reviewer"):
        yield _Figure("queued_tasks", sum(one.waiting for one in summary.people if one.role == role), {"role": role})
    yield _Figure("dry_queues", sum(person.state == "working" and not person.waiting for person in summary.people))
    yield _Figure("writes_waiting", summary.writes_waiting)
    yield _Figure("sync_timestamp_seconds", summary.synced_at)
