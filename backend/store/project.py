"""One project's namespace in Redis. Values are JSON or raw arrays, never pickles."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import batched
from typing import Any, Literal, NamedTuple

from msgspec import json as fast_json
from pydantic import TypeAdapter
from redis import Redis

from backend.errors import SurelabelError
from backend.label_studio.payloads import News
from backend.label_studio.records import Task
from backend.schemas.settings import SettingsSchema
from backend.schemas.summary import ReasonSchema, SummarySchema
from backend.store.settings import Settings
from backend.store.summary import Reason, Summary
lazy from backend.store.migrations import migrate_project

FORMAT = 2
MOST_NEWS = 1000  # polling finds what older webhooks told

Holds = dict[int, list[int]]  # person -> the tasks in their queue, oldest first
# (annotation, user) -> the amount; None until the user has a price; "duplicate" beside an answer that is charged
Payments = dict[tuple[int, int], float | Literal["duplicate"] | None]
Blob = Literal["model", "features"]
Source = Literal["router", "refit", "features", "media", "backup"]

_read_task = fast_json.Decoder(Task).decode
_HOLDS = TypeAdapter(Holds)
_NUMBERS = TypeAdapter(dict[int, int])
_NAMES = TypeAdapter(dict[int, str])


class Recovery(NamedTuple):
    """The state of a restored backup that tells which later answers are reviews."""

    reviewers: list[int]
    connected_at: float  # on Label Studio's clock
    unrequested: set[tuple[int, int]]  # (task, reviewer) pairs that the backup holds as votes


class ProjectStore:
    def __init__(self, redis: Redis, uid: str) -> None:
        self.redis: Any = redis  # redis-py types every reply as possibly awaitable
        self.uid = uid
        self.project = int(uid.partition(".")[0])

    def key(self, name: str) -> str:
        return f"surelabel:{self.uid}:{name}"

    def settings(self) -> Settings | None:
        """Also migrates a project of an older format, so read this before any other key."""
        version, stored = self.redis.mget(self.key("format"), self.key("settings"))
        if version is not None and int(version) > FORMAT:
            raise SurelabelError(f"A newer Surelabel stored this project (format {int(version)}). Upgrade Surelabel.")
        if version is not None and int(version) < FORMAT:
            migrate_project(self.redis, self.key, FORMAT)
            return self.settings()
        return SettingsSchema.decode(stored, Settings) if stored else None

    def revision(self) -> int:
        """Rises with every change of the settings."""
        return int(self.redis.get(self.key("revision")) or 0)

    def save_settings(self, settings: Settings) -> None:
        self.update_settings(lambda _: settings)

    def update_settings(
        self, change: Callable[[Settings | None], Settings], along: Callable[[ProjectStore], None] | None = None
    ) -> int:
        """Nobody else's change is lost meanwhile: `change` is called again if there was one. Returns the revision.

        along: makes further writes, which are stored with the settings or not at all. It cannot read.
        """

        def attempt(together: Any) -> None:
            settings = change(self.settings())
            together.multi()
            if along:
                along(ProjectStore(together, self.uid))
            together.mset({self.key("format"): FORMAT, self.key("settings"): SettingsSchema.encode(settings)})
            together.incr(self.key("revision"))

        return int(self.redis.transaction(attempt, self.key("settings"))[-1])

    def tasks(self) -> tuple[dict[int, Task], float | None]:
        """The mirror of Label Studio's tasks, and the time on its clock up to which it is complete."""
        cursor = self.redis.get(self.key("cursor"))  # first, so that no task is older than it says
        return {task.id: task for task in self.each_task()}, float(cursor) if cursor else None

    def each_task(self) -> Iterator[Task]:
        """A few at a time, so that Redis is not held up. While the router writes, one may come twice."""
        return (_read_task(stored) for _, stored in self.redis.hscan_iter(self.key("tasks"), count=5000))

    def task(self, id: int) -> Task | None:
        task = _read_task(stored) if (stored := self.redis.hget(self.key("tasks"), id)) else None
        return None if task is None or task.is_recreated else task

    def find_known_tasks(self, ids: list[int]) -> dict[int, Task]:
        """Return the last stored state of each of `ids`, also from before the mirror was last cleared."""
        stored = (self.redis.hmget(self.key(name), ids) for name in ("earlier_tasks", "tasks") if ids)
        return {task.id: task for values in stored for task in map(_read_task, filter(None, values))}

    def get_earlier_tasks(self) -> dict[int, Task]:
        stored = self.redis.hscan_iter(self.key("earlier_tasks"), count=5000)
        return {int(id): _read_task(task) for id, task in stored}

    def save_earlier_tasks(self) -> None:
        """Copy the mirror before it is cleared, as it has authors and versions that Label Studio lacks."""
        for batch in batched(self.redis.hscan_iter(self.key("tasks"), count=5000), 5000, strict=False):
            self.redis.hset(self.key("earlier_tasks"), mapping=dict(batch))

    def save_tasks(self, changed: Iterable[Task], deleted: Iterable[int], cursor: float | None) -> None:
        together = self.redis.pipeline()
        ProjectStore(together, self.uid).add_tasks(changed, cursor)
        if gone := list(deleted):
            together.hdel(self.key("tasks"), *gone)
        together.execute()

    def add_tasks(self, tasks: Iterable[Task], cursor: float | None) -> None:
        if stored := {task.id: fast_json.encode(task) for task in tasks}:
            self.redis.hset(self.key("tasks"), mapping=stored)
        self.redis.set(self.key("cursor"), cursor or "")

    def members(self) -> dict[int, str]:
        return _NAMES.validate_python(self._get("members", {}))

    def save_members(self, members: Mapping[int, str]) -> None:
        self._set("members", members)

    def tabs(self) -> dict[int, int]:
        return _NUMBERS.validate_python(self._get("tabs", {}))

    def save_tabs(self, tabs: Mapping[int, int]) -> None:
        self._set("tabs", tabs)

    def kept(self) -> dict[int, int]:
        """Tasks that were finished before `connect`, each with a digest of its answers at that time."""
        return {int(task): int(digest) for task, digest in self.redis.hgetall(self.key("kept")).items()}

    def add_kept(self, kept: Mapping[int, int]) -> None:
        if kept:
            self.redis.hset(self.key("kept"), mapping=kept)

    def clear(self, name: Literal["tasks", "earlier_tasks", "kept", "unmatched_payments"]) -> None:
        self.redis.delete(self.key(name))

    def intake(self) -> dict[int, int] | None:
        """Until every task has been read once: the digests of the answers that an earlier connection had seen."""
        stored = self._get("intake", None)
        return None if stored is None else _NUMBERS.validate_python(stored)

    def save_intake(self, ours: Mapping[int, int] | None) -> None:
        self._set("intake", ours)

    def holds(self) -> Holds:
        return _HOLDS.validate_python(self._get("assignments", {}))

    def save_holds(self, holds: Holds) -> None:
        self._set("assignments", holds)

    def asked(self) -> set[tuple[int, int]]:
        """The (task, person) pairs that were ever put to a reviewer. Only these answers are gold."""
        return {tuple(json.loads(pair)) for pair in self.redis.smembers(self.key("asked"))}

    def save_asked(self, task: int, person: int, asked: bool) -> None:
        (self.redis.sadd if asked else self.redis.srem)(self.key("asked"), json.dumps([task, person]))

    def get_recovery(self) -> Recovery | None:
        if (stored := self._get("recovery", None)) is None:
            return None
        return Recovery(stored["reviewers"], stored["connected_at"], set(map(tuple, stored["unrequested"])))

    def save_recovery(self, recovery: Recovery) -> None:
        stored = {"reviewers": recovery.reviewers, "connected_at": recovery.connected_at}
        self._set("recovery", stored | {"unrequested": sorted(recovery.unrequested)})

    def finish_recovery(self, asked: Iterable[tuple[int, int]]) -> None:
        transaction = self.redis.pipeline()
        for task, reviewer in asked:
            ProjectStore(transaction, self.uid).save_asked(task, reviewer, True)
        transaction.delete(self.key("recovery")).execute()

    def payments(self) -> Payments:
        return {
            _pair(field): "duplicate" if amount == b"duplicate" else float(amount) if amount else None
            for field, amount in self.redis.hgetall(self.key("annotation_payments")).items()
        }

    def get_unmatched_payments(self) -> set[tuple[int, int]]:
        """Return the (task, user) pairs that were paid for in format 1, on tasks that have yet to be read again."""
        return set(map(_pair, self.redis.smembers(self.key("unmatched_payments"))))

    def save_payments(self, payments: Payments) -> None:
        if fields := {f"{id}:{user}": "" if amount is None else amount for (id, user), amount in payments.items()}:
            self.redis.hset(self.key("annotation_payments"), mapping=fields)

    def reasons(self, task: int, people: Iterable[int]) -> dict[int, Reason]:
        """Why the task was last given to each of these people, if it was."""
        fields = {person: f"{task}:{person}" for person in people}
        stored = self.redis.hmget(self.key("reasons"), list(fields.values())) if fields else []
        return {person: ReasonSchema.decode(why, Reason) for person, why in zip(fields, stored, strict=True) if why}

    def save_reasons(self, reasons: Mapping[tuple[int, int], Reason]) -> None:
        if fields := {f"{task}:{person}": ReasonSchema.encode(reason) for (task, person), reason in reasons.items()}:
            self.redis.hset(self.key("reasons"), mapping=fields)

    def horizons(self) -> list[int]:
        """The highest task id of each import that spot checks have been drawn from."""
        return list(self._get("horizons", []))

    def save_horizons(self, horizons: list[int]) -> None:
        self._set("horizons", horizons)

    def summary(self) -> Summary | None:
        stored = self.redis.get(self.key("summary"))
        return SummarySchema.decode(stored, Summary) if stored else None

    def save_summary(self, summary: Summary | None) -> None:
        self.redis.set(self.key("summary"), SummarySchema.encode(summary) if summary else "")

    def problems(self) -> dict[str, str]:
        return {source.decode(): text.decode() for source, text in self.redis.hgetall(self.key("problems")).items()}

    def save_problem(self, source: Source, text: str | None) -> None:
        if text:
            self.redis.hset(self.key("problems"), source, text)
            self._set("last_problem", {"source": source, "text": text, "at": time.time()})
        else:
            self.redis.hdel(self.key("problems"), source)

    def blob_info(self, name: Blob) -> dict[str, Any]:
        """What a blob was made from, without loading it."""
        return dict(json.loads(self.redis.hget(self.key(name), "info") or "{}"))

    def post(self, news: News) -> None:
        inbox = self.key("inbox")
        self.redis.pipeline().rpush(inbox, news).ltrim(inbox, -MOST_NEWS, -1).execute()

    def wake_router(self) -> None:
        self.redis.pipeline().rpush(self.key("bell"), "").ltrim(self.key("bell"), 0, 0).execute()

    def take_news(self, wait: float) -> list[News]:
        inbox = self.key("inbox")
        first = self.redis.blpop([inbox, self.key("bell")], timeout=wait) if wait else None
        stored = ([first[1]] if first and first[1] else []) + (self.redis.lpop(inbox, MOST_NEWS) or [])
        return [News(news.decode()) for news in stored]

    def claim_job(self, name: str, seconds: int) -> bool:
        return bool(self.redis.set(self.key(f"queued:{name}"), 1, nx=True, ex=seconds))

    def release_job(self, name: str) -> None:
        self.redis.delete(self.key(f"queued:{name}"))

    def _get(self, name: str, default: Any) -> Any:
        stored = self.redis.get(self.key(name))
        return json.loads(stored) if stored else default

    def _set(self, name: str, value: Any) -> None:
        self.redis.set(self.key(name), json.dumps(value))


def _pair(field: bytes) -> tuple[int, int]:
    first, second = field.split(b":")
    return int(first), int(second)
