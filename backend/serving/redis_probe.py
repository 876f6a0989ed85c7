"""The commands, keys and channels that Surelabel uses, and a probe of them that writes nothing.

Redis checks a command when MULTI queues it: its name, the ACL, the hash slots, and whether writes are possible.
The probe queues each command and disconnects without EXEC, so it needs neither INFO nor ACL rights.
"""

from typing import Any, NamedTuple

from redis import Redis, ResponseError

from backend.serving.parts import Part


class Probe(NamedTuple):
    command: str
    required_by: frozenset[Part]  # the parts that cannot work without it

    @property
    def command_rule(self) -> str:
        """The ACL rule that allows the command."""
        name, *arguments = self.command.lower().split()
        return f"+{name}|{arguments[0]}" if name in ("script", "pubsub") else f"+{name}"

    @property
    def resource_rule(self) -> str:
        """The ACL rule that allows its key or channel."""
        sigil = "&" if self.command.startswith("SUBSCRIBE") else "~"
        return f"{sigil}rq:*" if " rq:" in self.command else f"{sigil}surelabel:*"


class Rejection(NamedTuple):
    probe: Probe
    error: ResponseError


def _build_probes(required_by: set[Part], *commands: str) -> list[Probe]:
    keys = {"key": "surelabel:0.0:probe", "job": "rq:job:probe"}
    return [Probe(command.format(**keys), frozenset(required_by)) for command in commands]


_MULTI, _EXEC = _build_probes(set(Part), "MULTI", "EXEC")
# Redis does not queue WATCH.
_IMMEDIATE = [*_build_probes({Part.WORKER}, "WATCH {job}"), *_build_probes(set(), "UNWATCH")]
_QUEUED = [
    *_build_probes(
        set(Part),
        "PING",
        "GET {key}",
        "SET {key} 0",
        "DEL {key}",
        "EXISTS {key}",
        "MGET {key} {key}2",  # two hash slots, which a cluster rejects
        "SADD {key} 0",
        "SMEMBERS {key}",
        "HGET {key} 0",
        "HMGET {key} 0",
        "HGETALL {key}",
        "HSET {key} 0 0",
        "RPUSH {key} 0",
    ),
    *_build_probes({Part.WEB}, "LTRIM {key} 0 0"),
    *_build_probes({Part.ROUTER, Part.WORKER}, "HDEL {key} 0", "HSCAN {key} 0", "HSET {job} 0 0"),
    *_build_probes(
        {Part.ROUTER},
        "BLPOP {key} 1",
        "LPOP {key} 1",
        "LINDEX {key} 0",
        "PTTL {key}",
        "PEXPIRE {key} 1",  # this and the next two renew the lease
        "SCRIPT LOAD 0",
        "EVALSHA 0 1 {key}",
    ),
    *_build_probes(
        {Part.WORKER},
        "HKEYS {key}",
        "SUBSCRIBE rq:pubsub:probe",
        "BLMOVE {job} {job} LEFT RIGHT 1",
        "EXPIRE {job} 1",
        "PERSIST {job}",
        "HINCRBY {job} 0 1",
        "HINCRBYFLOAT {job} 0 1",
        "LRANGE {job} 0 0",
        "LREM {job} 1 0",
        "SREM {job} 0",
        "ZADD {job} 0 0",
        "ZRANGE {job} 0 0",
        "ZRANGEBYSCORE {job} 0 0",
        "ZREM {job} 0",
        "ZREMRANGEBYSCORE {job} 0 0",
    ),
    # For changes of settings, backups, health checks, metrics and failed jobs. Routing works without them.
    *_build_probes(
        set(),
        "MSET {key} 0",
        "INCRBY {key} 1",
        "LLEN {key}",
        "SCAN 0",
        "TYPE {key}",
        "SUBSCRIBE surelabel:running:probe",
        "UNSUBSCRIBE",
        "PUBSUB CHANNELS",
        "XADD {job} * 0 0",
    ),
]
PROBES = [_MULTI, _EXEC, *_IMMEDIATE, *_QUEUED]


def find_rejections(redis: Redis) -> list[Rejection]:
    """Return the probes that the server rejects. Without MULTI and EXEC, the others are not sent."""
    connection: Any = redis.connection_pool.get_connection()
    try:
        return (
            _send_probes(connection, [_MULTI])
            or _send_probes(connection, [_EXEC])
            or _send_probes(connection, _IMMEDIATE) + _queue_probes(connection)
        )
    finally:
        connection.disconnect()  # discards the transaction
        redis.connection_pool.release(connection)


def _queue_probes(connection: Any) -> list[Rejection]:
    return _send_probes(connection, [_MULTI]) or _send_probes(connection, _QUEUED)


def _send_probes(connection: Any, probes: list[Probe]) -> list[Rejection]:
    rejections = []
    for probe in probes:
        # A health check's PING would be queued too, and the reconnect after it would end the transaction.
        connection.send_command(*probe.command.split(), check_health=False)
        try:
            connection.read_response()
        except ResponseError as error:
            rejections.append(Rejection(probe, error))
    return rejections
