"""Asks for a refit or new features when what is stored has fallen behind, but not after every answer."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

from backend.clock import SYSTEM_CLOCK, Clock
from backend.jobs.queue import JobName, request_job
from backend.label_studio.records import Task, digest
from backend.routing.ledger import Ledger
from backend.schemas.settings import SettingsSchema
from backend.store.figures import Figures
from backend.store.project import ProjectStore
from backend.store.settings import Settings

SHORTEST_REST_SECONDS = 2
REST_AFTER_FAILURE_SECONDS = 30
REST_TO_WORK = 6  # leaves most of a core to Label Studio on a shared machine
MEDIA_RETRY_SECONDS = 600


def get_data_digests(tasks: Iterable[Task]) -> dict[int, int]:
    return {task.id: task.data_digest for task in tasks}


def features_source(settings: Settings, data_digests: Mapping[int, int]) -> int:
    """Return a checksum that changes when the features would. data_digests: by task id."""
    stored = SettingsSchema.serialize(settings)
    requested = {name: stored["options"][name] for name in ("features", "text_model", "image_model")}
    chosen = digest([requested, *stored["features"]])
    return chosen + sum(id * (data_digest + 1) for id, data_digest in data_digests.items())


def model_source(ledger: Ledger, features_info: Mapping[str, Any]) -> dict[str, Any]:
    return {"answers": ledger.digest(), "form": ledger.model_digest(), "features": features_info.get("built_at")}


def insights_source(settings: Settings, model_info: Mapping[str, Any]) -> dict[str, Any]:
    """Changes when the insights would: with each fit, and with the lead's rules and settled tasks."""
    return {"fits": model_info.get("fits"), "settings": digest(SettingsSchema.serialize(settings))}


def is_fitted_on(model_info: Mapping[str, Any], source: Mapping[str, Any]) -> bool:
    return all(model_info.get(key) == value for key, value in source.items())


def features_are_fresh(info: Mapping[str, Any], source: int) -> bool:
    return info.get("source") == source and time.time() < info.get("retry_at", float("inf"))


class Schedule:
    def __init__(self, store: ProjectStore, settings: Settings, clock: Clock = SYSTEM_CLOCK) -> None:
        self.store, self.settings, self._clock = store, settings, clock
        self._next: dict[JobName, float] = {"refit": 0, "features": 0}

    def keep_fresh(self, ledger: Ledger, tasks: Mapping[int, Task] | None, model_info: Mapping[str, Any]) -> None:
        """tasks: None while they are still being read."""
        features_info = self.store.blob_info("features")
        if self._rested("refit", model_info) and not (
            is_fitted_on(model_info, model_source(ledger, features_info))
            and Figures(self.store).insights_source() == insights_source(self.settings, model_info)
        ):
            request_job(self.store, self.settings, "refit")
        if (
            tasks is not None
            and self._rested("features", features_info)
            and not features_are_fresh(features_info, features_source(self.settings, get_data_digests(tasks.values())))
        ):
            request_job(self.store, self.settings, "features")

    def _rested(self, name: JobName, info: Mapping[str, Any]) -> bool:
        if rested := (now := self._clock.get_monotonic_time()) >= self._next[name]:
            shortest = REST_AFTER_FAILURE_SECONDS if name in self.store.problems() else SHORTEST_REST_SECONDS
            self._next[name] = now + max(shortest, REST_TO_WORK * info.get("seconds", 0))
        return rested
