"""The projects that this Redis knows."""

from typing import Any

from redis import Redis

from backend.errors import SurelabelError
from backend.store.project import ProjectStore

_PROJECTS = "surelabel:projects"


def record_project(redis: Redis, uid: str) -> None:
    redis.sadd(_PROJECTS, uid)


def known_projects(redis: Redis) -> list[ProjectStore]:
    """In order of project id, then of creation."""
    uids: Any = redis.smembers(_PROJECTS)
    ordered = sorted((uid.decode() for uid in uids), key=lambda uid: [int(part) for part in uid.split(".")])
    return [ProjectStore(redis, uid) for uid in ordered]


def belongs_to(store: ProjectStore, studio_url: str) -> bool:
    """A project that only /setup has announced could be any Label Studio's."""
    settings = store.settings()
    return settings is None or settings.studio_url == studio_url


def find_project(redis: Redis, project: int, studio_url: str) -> ProjectStore:
    stores = [store for store in known_projects(redis) if store.project == project]
    if ours := [store for store in stores if belongs_to(store, studio_url)]:
        return ours[-1]
    elsewhere = " at this LABEL_STUDIO_URL" if stores else ""
    raise SurelabelError(f"Project {project} is not connected{elsewhere}. Run `surelabel connect {project}`.")
