"""The checks of the server's work on a connected project."""

import time
from collections.abc import Iterator

from backend.doctor.findings import SERVE, Finding, failed, failed_with, noted, passed
from backend.errors import SurelabelError
from backend.features.pretrained import checked_model
from backend.jobs.schedule import features_source, get_data_digests
from backend.store.lease import Lease
from backend.store.project import ProjectStore
from backend.store.settings import Settings
from backend.store.summary import STALE_SECONDS


def check_router(store: ProjectStore) -> Finding:
    summary = store.summary()
    if problem := store.problems().get("router"):
        return failed_with("Router", problem)
    if not Lease(store).taken:
        return failed("Router", "None is running for this project.", SERVE)
    if summary is None:
        return noted("Router", "Starting, and has not reported yet.")
    if (age := time.time() - summary.synced_at) > STALE_SECONDS:
        fix = "If Label Studio is not just slow, restart `surelabel serve`."
        return failed("Router", f"It last read Label Studio {age:.0f} s ago.", fix)
    return passed("Router", f"Read Label Studio {age:.0f} s ago.")


def check_jobs(store: ProjectStore, settings: Settings) -> Iterator[Finding]:
    problems = store.problems()
    yield failed_with("Refits", problems["refit"]) if "refit" in problems else passed("Refits", "None has failed.")
    try:
        checked_model(settings.options.text_model, "text")
        checked_model(settings.options.image_model, "image")
    except SurelabelError as error:
        problems["features"] = str(error)
    built, chosen = store.blob_info("features"), ", ".join(map(str, settings.features)) or "none chosen"
    if "features" in problems:
        yield failed_with("Features", problems["features"])
    elif built.get("source") != features_source(settings, get_data_digests(store.each_task())):
        yield noted("Features", f"Not built yet for the latest tasks: {chosen}.")
    elif waiting := built.get("waiting"):
        yield noted("Features", f"{waiting:,} texts and files are still to be read: {chosen}.")
    else:
        yield passed("Features", f"Built: {chosen}.")
