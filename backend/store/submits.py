"""When somebody last submitted in a Label Studio, in whichever of its projects."""

from redis import Redis

from backend.store.connect import studio_tag

REMEMBERED_SECONDS = 1


def note_submit(redis: Redis, studio_url: str) -> None:
    redis.set(_key(studio_url), "", ex=REMEMBERED_SECONDS)


def seconds_since_submit(redis: Redis, studio_url: str) -> float:
    """By Redis's clock, which all processes share. At most REMEMBERED_SECONDS."""
    return REMEMBERED_SECONDS - max(int(redis.pttl(_key(studio_url))), 0) / 1000


def _key(studio_url: str) -> str:
    return f"surelabel:submit:{studio_tag(studio_url)}"
