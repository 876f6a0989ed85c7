"""What Surelabel requires of Redis. `doctor` reports every problem; `serve` refuses those that block its parts."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from redis import Redis, ResponseError, exceptions

from backend.serving.parts import Part
from backend.serving.redis_probe import Rejection, find_rejections
from backend.serving.redis_process import MIN_REDIS_VERSION
from backend.store.connect import format_redis_error

_ALL_PARTS = frozenset(Part)
_CLUSTER_ERRORS = exceptions.ClusterCrossSlotError, exceptions.ClusterDownError, exceptions.AskError
_MIN_VERSION = ".".join(map(str, MIN_REDIS_VERSION))
_UPGRADE_HINT = f"Install Redis {_MIN_VERSION} or later, or Valkey."


class RedisProblem(NamedTuple):
    message: str
    hint: str
    blocked_parts: frozenset[Part] = frozenset()


class RedisReport(NamedTuple):
    problems: list[RedisProblem]
    has_info: bool  # if not, persistence and eviction were not checked


def inspect_redis(redis: Redis) -> RedisReport:
    """Check the server without writing to it. Raises RedisError if it is unreachable."""
    rejections, info = find_rejections(redis), _read_info(redis)
    if problem := _check_server_type(info, rejections):
        return RedisReport([problem], bool(info))
    problems = [*_check_permissions(rejections), *_check_writes(info, rejections), *_check_durability(info)]
    return RedisReport(problems, has_info="aof_enabled" in info)


def _read_info(redis: Redis) -> dict[str, Any]:
    try:
        return redis.info()
    except ResponseError:  # a managed Redis may hide it
        return {}


def _check_server_type(info: dict[str, Any], rejections: list[Rejection]) -> RedisProblem | None:
    """Return the problem that only another server solves, if any."""
    version = re.match(r"(\d+)\.(\d+)", str(info.get("redis_version")))
    if version and (int(version[1]), int(version[2])) < MIN_REDIS_VERSION:
        return RedisProblem(f"Redis {info['redis_version']} is older than {_MIN_VERSION}.", _UPGRADE_HINT, _ALL_PARTS)
    if any(probe.command_rule == "+lpop" and "wrong number" in str(error) for probe, error in rejections):
        return RedisProblem(f"Redis is older than {_MIN_VERSION}: LPOP takes no count.", _UPGRADE_HINT, _ALL_PARTS)
    if any(isinstance(error, _CLUSTER_ERRORS) for _, error in rejections):
        message = "Redis runs in cluster mode, which rejects transactions across hash slots."
        return RedisProblem(message, "Set REDIS_URL to a Redis with `cluster-enabled no`.", _ALL_PARTS)
    if "sentinel_masters" in info:
        return RedisProblem("REDIS_URL names a Redis Sentinel.", "Set REDIS_URL to the primary.", _ALL_PARTS)
    return None


def _check_permissions(rejections: list[Rejection]) -> Iterator[RedisProblem]:
    denied: dict[str, frozenset[Part]] = {}
    unknown: dict[str, frozenset[Part]] = {}
    for probe, error in rejections:
        if isinstance(error, exceptions.NoPermissionError) or "NOPERM" in str(error):  # EXEC wraps it in EXECABORT
            rule = probe.resource_rule if "to access" in str(error) else probe.command_rule
            denied[rule] = denied.get(rule, frozenset()) | probe.required_by
        elif str(error).startswith("unknown command"):
            name = probe.command.split()[0]
            unknown[name] = unknown.get(name, frozenset()) | probe.required_by
    if denied:
        rules = " ".join(denied)
        hint = f"Grant them in redis-cli with `ACL SETUSER <user> {rules}`."
        yield RedisProblem(f"The Redis user lacks the ACL rules {rules}.", hint, frozenset().union(*denied.values()))
    if unknown:
        message = f"Redis does not know the commands {', '.join(unknown)}."
        hint = "Remove their `rename-command` lines, or use a Redis that supports them."
        yield RedisProblem(message, hint, frozenset().union(*unknown.values()))


def _check_writes(info: dict[str, Any], rejections: list[Rejection]) -> Iterator[RedisProblem]:
    errors = [error for _, error in rejections]
    if any(isinstance(error, exceptions.ReadOnlyError) for error in errors):
        yield RedisProblem("Redis is a read-only replica.", "Set REDIS_URL to the primary.", _ALL_PARTS)
    elif info.get("role") == "slave":
        yield RedisProblem("Redis is a replica, so a resync deletes Surelabel's data.", "Set REDIS_URL to the primary.")
    # The rest can end without a restart of `serve`, so they block no part.
    if any(str(error).startswith("MISCONF") for error in errors) or info.get("aof_last_write_status", "ok") != "ok":
        yield RedisProblem("Redis cannot write to its disk.", "Free some space on its disk.")
    if any(isinstance(error, exceptions.OutOfMemoryError) for error in errors):
        yield RedisProblem("Redis has reached its `maxmemory`, and rejects writes.", "Raise `maxmemory`.")
    if error := next((error for error in errors if str(error).startswith("NOREPLICAS")), None):
        message = f"Redis rejects writes: {format_redis_error(error)}."
        yield RedisProblem(message, "Start its replicas, or lower `min-replicas-to-write`.")


def _check_durability(info: dict[str, Any]) -> Iterator[RedisProblem]:
    if not info.get("aof_enabled", True):
        message = "Redis's append-only file is off, so a crash loses the settings and the record of spot checks."
        yield RedisProblem(message, "Put `appendonly yes` in its configuration, and run `CONFIG SET appendonly yes`.")
    policy = info.get("maxmemory_policy", "noeviction")
    if info.get("maxmemory") and policy != "noeviction":
        keys = "leases and jobs" if policy.startswith("volatile") else "any key"
        message = f"With `maxmemory-policy {policy}`, Redis evicts {keys} when it is full."
        yield RedisProblem(message, "Set its `maxmemory-policy` to `noeviction`.")
