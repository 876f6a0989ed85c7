"""The worker processes. Features have their own, as fetching and embedding can take hours."""

import ctypes
import gc
import logging
import os
import platform
import sys

from redis import Redis
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.serializers import JSONSerializer

from backend.environment import Environment
from backend.jobs.queue import JobName, job_queue, request_job
from backend.store.connect import OUTAGES, open_redis
from backend.store.processes import running_processes
from backend.store.registry import known_projects

# On a shared machine, Submit waits for Label Studio and the webhook, routing for a first fit, and nobody for features.
NICENESS: dict[JobName, int] = {"refit": 5, "features": 10}
IDLE_SECONDS = 15
_STARTED_AFRESH = "SURELABEL_WORKER_STARTED_AFRESH"


class _TidyWorker(SimpleWorker):
    """Not a forking worker: each job would import scikit-learn again, in a process group of its own."""

    def execute_job(self, job: Job, queue: Queue) -> None:
        """Then gives the job's memory back: after a large refit, that is most of the process's."""
        super().execute_job(job, queue)
        gc.collect()
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)


class _SheddingWorker(_TidyWorker):
    """For rare jobs. Once they stop coming, it runs its program anew: nothing else unloads scikit-learn or torch."""

    _has_worked = False

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[Job, Queue] | None:
        found = super().dequeue_job_and_maintain_ttl(timeout, IDLE_SECONDS if self._has_worked else max_idle_time)
        if found is None and self._has_worked:
            # Not `teardown`, which can wait a minute for RQ's own thread.
            self.register_death()  # type: ignore[no-untyped-call]
            os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {_STARTED_AFRESH: "1"})
        self._has_worked = True
        return found


def work_on_refits(environment: Environment) -> None:
    _work(_TidyWorker, open_redis(environment), environment.studio_url, "refit")


def work_on_features(environment: Environment) -> None:
    redis = open_redis(environment)
    if _STARTED_AFRESH not in os.environ:
        _retry_media(redis)
    _work(_SheddingWorker, redis, environment.studio_url, "features")


def count_workers(redis: Redis, studio_url: str, name: JobName) -> int:
    process = {"refit": "refit worker", "features": "feature worker"}[name]
    return sum(one.name == process for one in running_processes(redis, studio_url))


def _retry_media(redis: Redis) -> None:
    """A restart of `serve` is how a newly listed media host arrives."""
    for store in known_projects(redis):
        if "media" in store.problems() and (settings := store.settings()) and settings.connected:
            request_job(store, settings, "features", forced=True)


def _work(kind: type[SimpleWorker], redis: Redis, studio_url: str, name: JobName) -> None:
    os.nice(max(NICENESS[name] - os.nice(0), 0))
    worker = kind([job_queue(redis, studio_url, name)], connection=redis, serializer=JSONSerializer)
    worker.log.addFilter(lambda record: not _is_about_an_outage(record))
    worker.work(logging_level="WARNING")


def _is_about_an_outage(record: logging.LogRecord) -> bool:
    """Of Redis, which `serve` reports once."""
    return "could not connect to Redis" in record.msg or isinstance(sys.exception(), OUTAGES)
