"""`surelabel status`."""

import json
from typing import Annotated

import typer

from backend.cli.report import show
lazy from backend.cli.status_text import link_lines, status_lines
lazy from backend.connection.lost import Lost, lost_projects
lazy from backend.environment import read_environment
lazy from backend.label_studio.links import link
lazy from backend.schemas.summary import SummarySchema
lazy from backend.serving.private_redis import redis_for_command
lazy from backend.store.project import ProjectStore
lazy from backend.store.registry import belongs_to, find_project, known_projects


def status(
    project: Annotated[int | None, typer.Argument(min=1, help="Without it, every project.", show_default=False)] = None,
    links: Annotated[bool, typer.Option("--links", help="Print each person's link.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a project.")] = False,
) -> None:
    """Show how far the work is, how right the labels are, and who has work waiting."""
    environment = read_environment()
    with redis_for_command(environment) as redis:
        lost = {one.store.uid: one for one in lost_projects(environment, redis) if project in (None, one.store.project)}
        if project and not lost:
            stores = [find_project(redis, project, environment.studio_url)]
        else:
            known = [store for store in known_projects(redis) if belongs_to(store, environment.studio_url)]
            stores = [store for store in known if project in (None, store.project) and store.uid not in lost]
            stores += [one.store for one in lost.values()]
        if not stores and not as_json:
            print("No project is connected. Run `surelabel connect PROJECT`.")
        for store in stores:
            if as_json:
                print(json.dumps(_as_json(store, environment.public_studio_url, lost.get(store.uid))))
            elif one := lost.get(store.uid):
                show([f"Project {store.project}: {one.fault}", *one.remedy])
            else:
                _show(store, environment.public_studio_url if links else None)


def _show(store: ProjectStore, links_to: str | None) -> None:
    settings, summary = store.settings(), store.summary()
    if settings is None:
        print(f"Project {store.project} has Surelabel as its model. Next step: surelabel connect {store.project}")
        return
    show([f"Project {settings.project}: {settings.title}" + ("" if settings.connected else " (disconnected)")])
    if not settings.connected:
        print(f"`surelabel export {store.project}` still gives its labels.")
    elif summary is None:
        print("The router has not reported yet. Is `surelabel serve` running?")
    elif links_to:
        show(link_lines(summary, links_to, settings.project))
    else:
        show(status_lines(settings, summary, store.blob_info("model")))
    for source, text in store.problems().items():
        show([f"Problem ({source}): {text}"])


def _as_json(store: ProjectStore, studio_url: str, lost: Lost | None) -> dict[str, object]:
    settings, summary = store.settings(), store.summary()
    figures = SummarySchema.serialize(summary) if summary else {}
    for person in figures.get("people", []):
        person["link"] = link(studio_url, store.project, person.pop("tab"))
    return {
        "project": store.project,
        "uid": store.uid,
        "connected": bool(settings and settings.connected),
        "classes": {question.name: question.classes for question in settings.form.questions} if settings else {},
        **figures,
        "fits": store.blob_info("model").get("fits", 0),
        "features": bool(store.blob_info("features")),
        "problems": {"redis": " ".join([lost.fault, *lost.remedy])} if lost else store.problems(),
    }
