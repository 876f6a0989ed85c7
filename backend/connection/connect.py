"""Carry out a plan. Each step can be done again, so a `connect` that was cut short is finished by the next."""

import shlex
import time
from collections.abc import Iterator
from functools import partial

from backend.connection.lost import write_note
from backend.connection.originals import Originals, originals_path, read_originals, write_originals
from backend.connection.plan import Plan, Progress
from backend.environment import Environment
from backend.errors import SurelabelError
from backend.label_studio.project import StudioProject
from backend.label_studio.records import SCORE_VERSION
from backend.label_studio.registration import is_private_address_refusal, register
from backend.label_studio.session import StudioError
from backend.serving.backup_files import get_disconnection_marker, preserve_latest_backup
from backend.store.lease import Lease, router_paused
from backend.store.project import ProjectStore
from backend.store.registry import record_project
from backend.store.settings import Settings
from backend.store.summary import Summary

QUEUES_SECONDS = 120

_POLLING = "Polling Label Studio every second or two, which gives the same results as webhooks."
_PRIVATE_ADDRESS = """Label Studio refuses a backend on a private address ({url}). {polling}
  For webhooks, start Label Studio with ML_BLOCK_LOCAL_IP=false and SSRF_PROTECTION_ENABLED=false and connect again.
  That lets every Label Studio member make its server call any address on your private network, through imports,
  webhooks and backends, including a cloud's metadata service."""
_UNREACHABLE = """Label Studio could not add the backend at {url}. {polling}
  For webhooks, set SURELABEL_URL to an address at which Label Studio reaches Surelabel, and connect again."""


def apply_plan(
    environment: Environment, studio: StudioProject, store: ProjectStore, plan: Plan, settings: Settings, recheck: bool
) -> Iterator[str]:
    """Yields a line for each change, as it is made."""
    project = plan.project
    with router_paused(store):
        if plan.lost and plan.lost.has_backup:
            backup_path = shlex.quote(str(preserve_latest_backup(environment, store.uid)))
            yield f"To get the lost gold labels and costs back: surelabel restore --replace {backup_path}"
        path = originals_path(environment, project.uid)
        if (originals := read_originals(path)) is None:
            overlaps = studio.overlaps_other_than(project.maximum_annotations)
            originals = Originals(project=project, overlaps=overlaps, backend=plan.backend)
        if edits_config := settings.label_config != project.label_config:
            originals.config_edit = project.label_config, settings.label_config
        write_originals(path, originals)
        yield f"The original settings are in {path}"

        if edits_config:
            studio.update(label_config=settings.label_config)
            yield "Added a five-star confidence rating to the labeling config."
        if project.show_collab_predictions or project.evaluate_predictions_automatically:
            studio.update(show_collab_predictions=False, evaluate_predictions_automatically=False)
            yield 'Turned off "Use predictions to prelabel tasks".'

        by_hand = plan.backend and originals.backend and not environment.surelabel_url
        url = plan.backend.url.rstrip("/") if plan.backend and by_hand else environment.backend_url
        try:
            register(studio, project.uid, url, environment.secret(), plan.backend)
        except StudioError as error:
            if error.status not in (400, 403):
                raise
            yield (_PRIVATE_ADDRESS if is_private_address_refusal(error) else _UNREACHABLE).format(
                url=url, polling=_POLLING
            )
        else:
            studio.update(model_version=SCORE_VERSION)  # the Prediction score column shows only this version
            settings = settings.model_copy(update={"webhooks": True})
            yield f"{'Adopted' if plan.backend else 'Added'} the ML backend at {url}, with the secret on its webhook."

        store.save_members(plan.members)
        store.save_summary(None)
        store.save_problem("router", None)
        record_project(store.redis, store.uid)
        if plan.cursor is None and _clears_mirror(store.settings(), settings):
            store.save_earlier_tasks()
        save_tasks = partial(_save_tasks, plan, settings, store.settings(), recheck)
        store.update_settings(partial(_replacing, plan, settings), along=save_tasks)
        write_note(environment, store.uid, settings)
        get_disconnection_marker(environment, store.uid).unlink(missing_ok=True)


def _replacing(plan: Plan, settings: Settings, stored: Settings | None) -> Settings:
    if (stored and stored.options) != (plan.previous and plan.previous.options):
        raise SurelabelError("Somebody changed the project's settings meanwhile, and those stay. Connect again.")
    return settings.model_copy(update={"decisions": stored.decisions} if stored else {})


def _save_tasks(plan: Plan, settings: Settings, previous: Settings | None, recheck: bool, store: ProjectStore) -> None:
    connected = previous is not None and previous.connected
    if recheck or not connected:
        store.clear("kept")
        store.add_kept({} if recheck else plan.finished)
        store.save_intake(None if recheck else plan.seen_earlier)
    if _clears_mirror(previous, settings):
        store.clear("tasks")
        store.add_tasks(plan.tasks.values(), plan.cursor)


def _clears_mirror(previous: Settings | None, settings: Settings) -> bool:
    """The stored tasks stay, unless they are out of date or were read with another form."""
    return not (previous and previous.connected and previous.form == settings.form)


def wait_for_queues(store: ProjectStore) -> Summary:
    """Until the router has made the tabs and put work in them."""
    deadline = time.monotonic() + QUEUES_SECONDS
    while not ((summary := store.summary()) and summary.queues_written):
        if time.monotonic() > deadline:
            cause = " ".join(store.problems().values()) or "Does `surelabel serve` run with the same environment?"
            raise SurelabelError(f"The project is connected, but its tabs are not ready. {cause}")
        time.sleep(0.1)
    return summary


def follow_loading(store: ProjectStore, on_progress: Progress) -> None:
    """Until the router has read every task, or has stopped."""
    while (summary := store.summary()) and summary.tasks_to_load and Lease(store).taken:
        read = sum(summary.statuses.values())
        on_progress(read, read + summary.tasks_to_load)
        time.sleep(0.5)
