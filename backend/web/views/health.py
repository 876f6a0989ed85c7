"""Whether each part is doing its work, judged from Redis alone."""

import time
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from backend.cli.report import counted
from backend.jobs.worker import count_workers
from backend.store.summary import STALE_SECONDS
from backend.web.views.project import ProjectView

Level = Literal["ok", "busy", "failing"]
LONG_BACKLOG = 200


class Check(NamedTuple):
    part: str
    level: Level
    text: str


def checks(project: ProjectView) -> list[Check]:
    if not project.settings.connected:
        return [Check("Project", "busy", f"Disconnected. `surelabel connect {project.id}` takes it up again.")]
    problems = [
        Check(f"Error ({source})", "busy" if source == "media" else "failing", text)  # routing goes on without a file
        for source, text in project.store.problems().items()
    ]
    return [*problems, *_routing(project), *_learning(project)]


def worst(found: list[Check]) -> Level:
    return max((check.level for check in found), key=get_args(Level).index)


def ago(moment: float) -> str:
    seconds = max(time.time() - moment, 0)
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit} ago"
    return f"{seconds:.0f} s ago"


def _routing(project: ProjectView) -> Iterator[Check]:
    if project.is_routed:
        yield Check("Router", "ok", "Running")
    else:
        yield Check("Router", "failing", "Not running, so nobody gets new work. `surelabel doctor` says why.")
    if not (summary := project.summary):
        yield Check("Last sync", "busy", "The router has not reported yet")
        return
    yield Check("Updates by", "ok", "Webhooks" if summary.webhooks else "Polling, every few seconds")
    if time.time() - summary.synced_at <= STALE_SECONDS:
        yield Check("Last sync", "ok", ago(summary.synced_at))
    else:
        when = ago(summary.synced_at) if summary.synced_at else "None since the router started"
        yield Check("Last sync", "failing", f"{when}. These figures may be out of date.")
    if summary.tasks_to_load:
        yield Check("Loading", "busy", f"{counted(summary.tasks_to_load, 'task')} still to read from Label Studio")
    waiting = {"event": project.figures.events_waiting(), "write": summary.writes_waiting}
    backlog = ", ".join(counted(count, noun) for noun, count in waiting.items() if count) or "None"
    yield Check("Backlog", "busy" if sum(waiting.values()) > LONG_BACKLOG else "ok", backlog)


def _learning(project: ProjectView) -> Iterator[Check]:
    store = project.store
    if not count_workers(store.redis, project.settings.studio_url, "refit"):
        yield Check("Models", "failing", "No worker is running to refit them. `surelabel doctor` says why.")
    elif model := store.blob_info("model"):
        yield Check("Models", "ok", f"Fitted {ago(model['fitted_at'])}")
    else:
        yield Check("Models", "busy", "Not fitted yet")
    if waiting := store.blob_info("features").get("waiting"):
        yield Check("Features", "busy", f"{waiting:,} still to fetch or embed")
