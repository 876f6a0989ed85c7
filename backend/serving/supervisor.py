"""Starts the parts of the server, restarts any that dies, and stops them all at the end."""

import logging
import os
import socket
import subprocess
import sys
import time
from collections.abc import Collection
from contextlib import ExitStack

import httpx
from redis import RedisError

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.label_studio.registration import USER
from backend.label_studio.session import open_session
from backend.serving.child import GRACE_SECONDS, start_logging
from backend.serving.interrupts import deaf_to_interrupts
from backend.serving.parts import Part, processes_of
from backend.serving.private_redis import PrivateRedis, redis_for_command
from backend.serving.redis_requirements import inspect_redis
from backend.store.connect import format_redis_error, open_redis
from backend.store.processes import running_processes
lazy from backend.serving.backup_scheduler import run_automatic_backups

log = logging.getLogger(__name__)

LOOK_SECONDS = 1
STOP_TIMEOUT_SECONDS = GRACE_SECONDS + 3  # a child exits by itself after GRACE_SECONDS, unless it is stuck
# The arrays are small and the cores are shared, so more threads only get in each other's way.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def is_serving(environment: Environment) -> bool:
    try:
        reply = httpx.get(f"{environment.local_url}/health", trust_env=False)
        return bool(reply.json()["service"] == "surelabel")
    except httpx.HTTPError, ValueError, KeyError, TypeError:
        return False


def check_health(environment: Environment, parts: Collection[Part]) -> None:
    """Raises unless each of the parts runs on this machine, or in this container, and reaches Redis."""
    try:
        running = running_processes(open_redis(environment), environment.studio_url)
    except RedisError as error:
        raise SurelabelError(f"Redis does not answer: {format_redis_error(error)}.") from None
    here = {process.name for process in running if process.host == socket.gethostname()}
    if Part.WEB in parts and is_serving(environment):
        here.add("web")
    if missing := [name for name in processes_of(parts) if name not in here]:
        raise SurelabelError(f"Not running here: {', '.join(missing)}. The log of `surelabel serve` may say why.")


def supervise(environment: Environment, parts: Collection[Part]) -> None:
    """Runs until interrupted."""
    start_logging("serve")
    _check_start(environment, parts)
    redis, children = PrivateRedis(environment), dict[str, subprocess.Popen[bytes]]()
    with ExitStack() as cleanup:
        cleanup.callback(redis.stop, include_unlocked=True)
        cleanup.callback(_stop, children)
        redis.ensure_running()
        _check_redis(environment, parts)
        if Part.ROUTER in parts:
            cleanup.enter_context(run_automatic_backups(environment))
        _greet(environment, parts)
        answered = True
        while True:
            for name in processes_of(parts):
                if answered and (name not in children or children[name].poll() is not None):
                    if name in children:
                        log.warning("The %s ended with code %s; starting it again", name, children[name].returncode)
                    with deaf_to_interrupts():
                        children[name] = _start(name)
            time.sleep(LOOK_SECONDS)
            answered = _watch_redis(redis, answered)


def _watch_redis(private_redis: PrivateRedis, answered: bool) -> bool:
    """Restart the private Redis if needed, and return whether Redis answers. Until it does, no child is restarted."""
    try:
        private_redis.ensure_running()
        with open_redis(private_redis.environment) as redis:
            redis.ping()
    except (RedisError, SurelabelError) as error:
        if answered:
            log.error("Redis does not answer: %s", format_redis_error(error))
        return False
    if not answered:
        log.info("Redis answers again")
    return True


def _check_start(environment: Environment, parts: Collection[Part]) -> None:
    """Names a mistake now, and not once in each process."""
    open_session(environment)
    if set(parts) != set(Part) and not environment.redis_url:
        raise SurelabelError("--only needs REDIS_URL: parts that run apart share a Redis that outlives each of them.")
    if Part.WEB in parts:
        _check_port(environment)
        environment.secret()
        environment.password()


def _check_redis(environment: Environment, parts: Collection[Part]) -> None:
    """Raise if a problem of Redis blocks one of `parts`. Otherwise log each problem as a warning."""
    with redis_for_command(environment) as redis:
        problems = inspect_redis(redis).problems
    if blocking := [problem for problem in problems if problem.blocked_parts.intersection(parts)]:
        raise SurelabelError("\n".join(f"{problem.message} {problem.hint}" for problem in blocking))
    for problem in problems:
        log.warning("%s %s", problem.message, problem.hint)


def _greet(environment: Environment, parts: Collection[Part]) -> None:
    if Part.WEB in parts:
        log.info("Serving %s at %s. Next: surelabel connect PROJECT", environment.studio_url, environment.local_url)
        log.info('To add it in Settings > Model: user "%s", password in %s', USER, environment.secret_file)
        log.info("Dashboard: %s/dashboard/, password in %s", environment.local_url, environment.password_file)
    else:
        log.info("Starting for %s: %s", environment.studio_url, ", ".join(processes_of(parts)))


def _check_port(environment: Environment) -> None:
    family = socket.AF_INET6 if ":" in environment.surelabel_host else socket.AF_INET
    try:
        socket.create_server((environment.surelabel_host, environment.surelabel_port), family=family).close()
    except OSError as error:
        if is_serving(environment):
            raise SurelabelError(f"Surelabel is already running at {environment.local_url}.") from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        remedy = "Set SURELABEL_HOST or SURELABEL_PORT."
        raise SurelabelError(f"Cannot listen on {environment.bind}: {cause}. {remedy}") from None


def _start(name: str) -> subprocess.Popen[bytes]:
    # -P: a folder named `backend` in the working directory must not stand in for ours.
    command = [sys.executable, "-P", "-m", "backend.serving.child", name]
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=ONE_THREAD | dict(os.environ))


def _stop(children: dict[str, subprocess.Popen[bytes]]) -> None:
    for child in children.values():
        if child.stdin:
            child.stdin.close()
    deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
    for name, child in children.items():
        try:
            child.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            log.warning("The %s did not exit within %d s; killing it", name, STOP_TIMEOUT_SECONDS)
            child.kill()
    if children:
        log.info("Stopped")
