"""What has been fetched or embedded for a project's features, so that it is done once."""

from collections.abc import Collection, Mapping

from backend.store.project import ProjectStore

_PAGE = 1000  # one reply with everything would hold up Redis, and the router with it


class Descriptions:
    """By a hash of what was described, and how."""

    def __init__(self, store: ProjectStore) -> None:
        self._redis, self._known, self._failed = store.redis, store.key("descriptions"), store.key("unreadable")

    def load(self) -> tuple[dict[bytes, bytes], dict[bytes, str]]:
        """The descriptions, and for each file that could not be read, why not."""
        failed = {key: reason.decode() for key, reason in self._redis.hscan_iter(self._failed, count=_PAGE)}
        return dict(self._redis.hscan_iter(self._known, count=_PAGE)), failed

    def save(self, known: Mapping[bytes, bytes], failed: Mapping[bytes, str]) -> None:
        together = self._redis.pipeline()
        if known:
            together.hset(self._known, mapping=known).hdel(self._failed, *known)
        if failed:
            together.hset(self._failed, mapping=failed)
        together.execute()

    def forget(self, keys: Collection[bytes]) -> None:
        if keys:
            self._redis.pipeline().hdel(self._known, *keys).hdel(self._failed, *keys).execute()
