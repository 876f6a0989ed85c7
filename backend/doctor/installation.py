"""The checks that are the same for every project."""

from collections.abc import Generator
from contextlib import ExitStack
from typing import get_args

from redis import Redis, RedisError, ResponseError

from backend.doctor.findings import SERVE, Finding, failed, failed_with, noted, passed, skipped
from backend.environment import Environment
from backend.errors import SurelabelError
from backend.jobs.queue import JobName
from backend.jobs.worker import count_workers
from backend.label_studio.session import Session, StudioError, open_session
from backend.serving.private_redis import redis_for_command
from backend.serving.redis_requirements import inspect_redis
from backend.serving.supervisor import is_serving
from backend.store.connect import format_redis_error

_ADDRESS = "Start Label Studio, or set LABEL_STUDIO_URL to where this machine reaches it, with any path prefix."


def check_studio(environment: Environment) -> Generator[Finding, None, Session | None]:
    """Returns a session that works."""
    try:
        Session(environment.studio_url, "none").owner_email()
    except SurelabelError as error:
        if not isinstance(error, StudioError) or error.status != 401:  # it takes a Label Studio to refuse a token
            finding = failed_with("Label Studio", error)
            yield finding._replace(fix=_ADDRESS) if isinstance(error, StudioError) and not error.moved else finding
            yield skipped("Token", "Label Studio")
            return None
    yield passed("Label Studio", f"Answers at {environment.studio_url}.")
    try:
        session = open_session(environment)
        yield passed("Token", f"Belongs to {session.owner_email()}.")
    except SurelabelError as error:
        yield failed_with("Token", error, "Make a personal access token under Account & Settings.")
        return None
    return session


def check_server(environment: Environment) -> Finding:
    if is_serving(environment):
        return passed("Server", f"Answers at {environment.local_url}.")
    return failed("Server", f"Surelabel does not answer at {environment.local_url}.", SERVE)


def check_redis(environment: Environment, cleanup: ExitStack) -> Generator[Finding, None, Redis | None]:
    """Return a client, valid for as long as `cleanup` lasts, unless a problem blocks a part of the server."""
    try:
        redis = cleanup.enter_context(redis_for_command(environment))
        report = inspect_redis(redis)
    except SurelabelError as error:
        yield failed_with("Redis", error)
        return None
    except RedisError as error:
        hint = "Start Redis, or correct the address and password in REDIS_URL."
        yield failed("Redis", f"{format_redis_error(error)}.", hint)
        return None
    yield from (failed("Redis", problem.message, problem.hint) for problem in report.problems)
    if any(problem.blocked_parts for problem in report.problems):
        return None
    if not report.has_info:
        yield noted("Redis", "INFO is hidden. Make sure of `appendonly yes` and `maxmemory-policy noeviction`.")
    elif not report.problems:
        which = "The one at REDIS_URL" if environment.redis_url else "The private one"
        yield passed("Redis", f"{which} answers, with its append-only file on.")
    return redis


def check_workers(environment: Environment, redis: Redis | None) -> Finding:
    if redis is None or environment.label_studio_url is None:
        return skipped("Workers", "Redis and LABEL_STUDIO_URL")
    try:
        idle = [name for name in get_args(JobName) if not count_workers(redis, environment.studio_url, name)]
    except ResponseError:
        return skipped("Workers", "Redis's PUBSUB CHANNELS command")
    if idle:
        return failed("Workers", f"None takes {' or '.join(idle)} jobs for {environment.studio_url}.", SERVE)
    return passed("Workers", "Running, for refits and for features.")
