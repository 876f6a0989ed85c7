"""Refit a project's error models, expertise indexes and task classifier, and renew what is read from them."""

import time

from backend.jobs.context import project_job
from backend.jobs.insights import gather_insights
from backend.jobs.schedule import insights_source, is_fitted_on, model_source
from backend.routing.ledger import Ledger
from backend.routing.standing import standing_of
from backend.store.arrays import load_features, save_model
from backend.store.figures import Figures
from backend.store.project import ProjectStore


def refit(uid: str, forced: bool) -> None:
    with project_job(uid, "refit") as store:
        renew(store, forced)


def renew(store: ProjectStore, forced: bool = False) -> None:
    """A forced refit runs even if nothing is new, and starts from nothing."""
    if (settings := store.settings()) is None:
        return
    started, figures = time.monotonic(), Figures(store)
    ledger = Ledger.load(store, settings)
    source, info = model_source(ledger, store.blob_info("features")), store.blob_info("model")
    standing = standing_of(store, settings, ledger)
    if forced or not is_fitted_on(info, source):
        standing = standing.refitted(load_features(store, standing.tasks), afresh=forced)
        info = source | {
            "fits": info.get("fits", 0) + 1,
            "fitted_at": time.time(),
            "seconds": time.monotonic() - started,
        }
        assert standing.fitted is not None
        save_model(store, standing.fitted, info)
    if figures.insights_source() != (wanted := insights_source(settings, info)):
        figures.save_insights(settings, gather_insights(standing), wanted)
