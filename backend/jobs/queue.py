"""Handing work to RQ."""

from typing import Literal

from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer

from backend.store.connect import studio_tag
from backend.store.project import ProjectStore
from backend.store.settings import Settings

JobName = Literal["refit", "features"]

_FUNCTIONS = {"refit": "backend.jobs.refit.refit", "features": "backend.jobs.features.refresh_features"}
TIMEOUT_SECONDS = 3600
CLAIM_SECONDS = 30  # frees the claim of a job that was lost before it started


def job_queue(redis: Redis, studio_url: str, name: JobName) -> Queue:
    """One for each Label Studio, as a worker has the token of only one, and for each job, so that no refit waits."""
    return Queue(f"surelabel-{name}-{studio_tag(studio_url)}", connection=redis, serializer=JSONSerializer)


def request_job(store: ProjectStore, settings: Settings, name: JobName, forced: bool = False) -> None:
    """Queue the job, unless it is waiting already."""
    if store.claim_job(name, CLAIM_SECONDS) or forced:
        job_queue(store.redis, settings.studio_url, name).enqueue(
            _FUNCTIONS[name], store.uid, forced, job_timeout=TIMEOUT_SECONDS, result_ttl=0, failure_ttl=3600
        )
