"""What is stored for the dashboard, besides the summary. All of it is small, or quick to read."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel

from backend.label_studio.records import digest
from backend.schemas.insights import InsightsSchema
from backend.schemas.settings import QuestionSchema
from backend.schemas.summary import HistoryPointSchema, ProblemSchema
from backend.store.insights import Insights
from backend.store.project import ProjectStore
from backend.store.settings import Settings

MOST_MOMENTS, MOMENTS_AFTER_THINNING = 300, 150
# A verdict stores its reason as an index into this tuple, so a new one goes at the end.
STATUS_REASONS = (
    *("gold", "model", "certain", "agreed", "unanswered", "owed", "in doubt", "rechecked"),
    *("not backed", "most answers", "no money", "nobody left", "out of reach"),
)


class Moment(BaseModel):
    at: float
    statuses: dict[str, int]
    answers: int
    spent: float


class PastProblem(BaseModel):
    source: str
    text: str
    at: float


def verdict_type(questions: int) -> np.dtype:
    """One row a task, in order of id."""
    each = np.dtype([("label", "i8"), ("certainty", "f4"), ("status", "i1"), ("why", "i1")])
    whole = [("task", "i8"), ("status", "i1"), ("kept", "?"), ("priority", "f4")]
    return np.dtype([*whole, ("questions", each, (questions,))])


def form_digest(settings: Settings) -> int:
    """Figures that number the classes are void once it changes."""
    return digest([QuestionSchema.serialize(question) for question in settings.form.questions])


class Figures:
    def __init__(self, store: ProjectStore) -> None:
        self._redis, self._key = store.redis, store.key

    def history(self) -> list[Moment]:
        return [HistoryPointSchema.decode(point, Moment) for point in self._redis.lrange(self._key("history"), 0, -1)]

    def record(self, moment: Moment) -> None:
        """Unless nothing has changed. A long history is thinned evenly in time."""
        key = self._key("history")
        last = self._redis.lindex(key, -1)
        if last and HistoryPointSchema.decode(last, Moment).model_copy(update={"at": moment.at}) == moment:
            return
        if self._redis.rpush(key, HistoryPointSchema.encode(moment)) > MOST_MOMENTS:
            first, *later = self.history()
            step = max(moment.at - first.at, 1) / MOMENTS_AFTER_THINNING
            kept = [first, *{(one.at - first.at) // step: one for one in later}.values()]
            self._redis.pipeline().delete(key).rpush(key, *map(HistoryPointSchema.encode, kept)).execute()

    def verdicts(self, settings: Settings) -> np.ndarray:
        kind, packed = verdict_type(len(settings.form.questions)), self._load("verdicts", settings)
        return np.frombuffer(zlib.decompress(packed), kind) if packed else np.empty(0, kind)

    def save_verdicts(self, settings: Settings, verdicts: np.ndarray) -> None:
        self._save("verdicts", settings, zlib.compress(verdicts.tobytes(), 1))

    def insights(self, settings: Settings) -> Insights | None:
        stored = self._load("insights", settings)
        return InsightsSchema.decode(stored, Insights) if stored else None

    def insights_source(self) -> dict[str, Any]:
        return dict(json.loads(self._redis.hget(self._key("insights"), "source") or "{}"))

    def save_insights(self, settings: Settings, insights: Insights, source: Mapping[str, Any]) -> None:
        self._save("insights", settings, InsightsSchema.encode(insights), source=json.dumps(source))

    def events_waiting(self) -> int:
        return int(self._redis.llen(self._key("inbox")))

    def last_problem(self) -> PastProblem | None:
        stored = self._redis.get(self._key("last_problem"))
        return ProblemSchema.decode(stored, PastProblem) if stored else None

    def _load(self, name: str, settings: Settings) -> bytes | None:
        form, value = self._redis.hmget(self._key(name), "form", "value")
        return value if form and int(form) == form_digest(settings) else None

    def _save(self, name: str, settings: Settings, value: bytes | str, **more: str) -> None:
        self._redis.hset(self._key(name), mapping={"form": form_digest(settings), "value": value, **more})
