"""All of a project's keys at one moment, in a form that any release of Redis or Valkey takes back."""

from typing import Any

from msgspec import Struct

from backend.store.project import ProjectStore

_PASSING = ("lease", "inbox", "bell", "queued:", "problems")
_CACHES = ("model", "features", "descriptions", "unreadable")  # large, and rebuilt by the workers
_READ = {b"string": ("GET",), b"hash": ("HGETALL",), b"list": ("LRANGE", 0, -1), b"set": ("SMEMBERS",)}


class Snapshot(Struct):
    strings: dict[str, bytes] = {}
    hashes: dict[str, dict[bytes, bytes]] = {}
    lists: dict[str, list[bytes]] = {}
    sets: dict[str, list[bytes]] = {}


def take_snapshot(store: ProjectStore, with_caches: bool = True) -> Snapshot:
    excluded = () if with_caches else _CACHES
    while True:
        kinds, together = _kinds(store, excluded), store.redis.pipeline()
        for name, kind in kinds.items():
            command, *arguments = _READ[kind]
            together.execute_command(command, store.key(name), *arguments)
        values = together.execute()
        if _kinds(store, excluded) == kinds:  # or else a key came or went meanwhile
            break
    by_kind: dict[bytes, dict[str, Any]] = {kind: {} for kind in _READ}
    for (name, kind), value in zip(kinds.items(), values, strict=True):
        if value is not None:
            by_kind[kind][name] = sorted(value) if kind == b"set" else value
    return Snapshot(*by_kind.values())


def put_back(store: ProjectStore, snapshot: Snapshot) -> None:
    """In place of what is there, whole or not at all."""
    together = store.redis.pipeline()
    for name in _kinds(store):
        together.delete(store.key(name))
    for name, text in snapshot.strings.items():
        together.set(store.key(name), text)
    for name, fields in snapshot.hashes.items():
        together.hset(store.key(name), mapping=fields)
    for name, items in snapshot.lists.items():
        together.rpush(store.key(name), *items)
    for name, members in snapshot.sets.items():
        together.sadd(store.key(name), *members)
    together.execute()


def _kinds(store: ProjectStore, excluded: tuple[str, ...] = ()) -> dict[str, bytes]:
    names = (key.decode().removeprefix(store.key("")) for key in store.redis.scan_iter(store.key("*"), count=1000))
    kinds = {name: store.redis.type(store.key(name)) for name in names if not name.startswith(_PASSING + excluded)}
    return {name: kind for name, kind in kinds.items() if kind != b"none"}
