"""Runs every check that what has passed so far makes possible."""

from collections.abc import Iterator
from contextlib import ExitStack

from redis import Redis

from backend.connection.lost import lost_projects
from backend.doctor.findings import Finding, failed, failed_with, noted, passed, skipped
from backend.doctor.installation import check_redis, check_server, check_studio, check_workers
from backend.doctor.routing import check_jobs, check_router
from backend.doctor.studio import Patient, check_backend, check_config, check_media, check_release, check_tabs
from backend.environment import Environment, read_environment
from backend.errors import SurelabelError
from backend.label_studio.project import StudioProject
from backend.label_studio.session import Session, StudioError
from backend.store.project import ProjectStore
from backend.store.registry import belongs_to, known_projects

_IN_LABEL_STUDIO = {
    "Release": check_release,
    "Config": check_config,
    "Tabs": check_tabs,
    "Backend": check_backend,
    "Media": check_media,
}


def examine(project: int | None) -> Iterator[Finding | int]:
    """The installation's findings, then for each project its number and its findings."""
    try:
        environment = read_environment()
    except SurelabelError as error:
        yield failed_with("Environment", error, "Correct that variable. Every other check needs it.")
        return
    with ExitStack() as cleanup:
        session = yield from check_studio(environment)
        yield check_server(environment)
        redis = yield from check_redis(environment, cleanup)
        yield check_workers(environment, redis)
        redis = redis if environment.label_studio_url else None
        connected = _connected(redis, environment.studio_url) if redis else {}
        lost = {one.store.project: one for one in lost_projects(environment, redis)} if redis else {}
        if not (project or connected or lost):
            none = noted("Projects", "None is connected. To check one first, run `surelabel doctor PROJECT`.")
            yield none if redis else skipped("Projects", "Redis and LABEL_STUDIO_URL, or a project's number")
        for number in [project] if project else connected | lost:
            yield number
            if number in lost and number not in connected:
                yield failed("Project", lost[number].fault, " ".join(lost[number].remedy))
            else:
                yield from _examine_project(environment, session, redis, number, connected.get(number))


def _connected(redis: Redis, studio_url: str) -> dict[int, ProjectStore]:
    stores = (store for store in known_projects(redis) if belongs_to(store, studio_url))
    return {store.project: store for store in stores if (settings := store.settings()) and settings.connected}


def _examine_project(
    environment: Environment, session: Session | None, redis: Redis | None, number: int, store: ProjectStore | None
) -> Iterator[Finding]:
    settings = store.settings() if store else None
    if session is None:
        yield from (skipped(check, "Label Studio and the token") for check in _IN_LABEL_STUDIO)
    else:
        studio = StudioProject(session, number)
        try:
            project = studio.read(store.uid if store else None)
        except StudioError as error:
            finding = failed_with("Project", error)
            gone = f"If it was deleted, run `surelabel disconnect {number}`. If it was made anew, connect it."
            yield finding._replace(fix=gone) if store and error.status == 404 else finding
            return
        if redis and not store:
            fix = f"Run `surelabel connect {number}`, or give this command the environment of `surelabel serve`."
            yield failed("Project", f'"{project.title}" is not connected.', fix)
        else:
            yield passed("Project", f'"{project.title}" is {"connected" if store else "in Label Studio"}.')
        patient = Patient(environment, studio, project, ProjectStore(redis, project.uid) if redis else None, settings)
        for name, check in _IN_LABEL_STUDIO.items():
            try:
                yield from check(patient)
            except SurelabelError as error:
                yield failed_with(name, error, "Read Label Studio's log.")
    if store and settings:
        yield check_router(store)
        yield from check_jobs(store, settings)
    else:
        yield skipped("Router", "a connected project")
