"""What each call of the ML backend protocol does."""

import re
from typing import Any

from flask import request
from redis import Redis
from werkzeug.exceptions import BadRequest

from backend.jobs.queue import request_job
from backend.label_studio.payloads import PROJECT_HEADER, UID_PATTERN, BareWebhook, FullWebhook, PredictBody, SetupBody
from backend.label_studio.records import SCORE_VERSION, UNRANKED_VERSION
from backend.store.figures import Figures
from backend.store.project import ProjectStore
from backend.store.registry import record_project
from backend.store.settings import Settings
from backend.store.submits import note_submit
from backend.web.replies import json_body

UNRANKED_SCORE = 0.5


def setup(redis: Redis, body: SetupBody) -> dict[str, Any]:
    record_project(redis, body.project)
    return {"model_version": SCORE_VERSION if _connected(ProjectStore(redis, body.project)) else UNRANKED_VERSION}


def predict(redis: Redis, body: PredictBody) -> dict[str, Any]:
    """A score alone. Any result would pre-fill the editor, and the answer would no longer be the annotator's own."""
    store, ranked = ProjectStore(redis, body.project), {}
    if settings := _connected(store):
        verdicts = Figures(store).verdicts(settings)
        ranked = dict(zip(verdicts["task"].tolist(), verdicts["priority"].tolist(), strict=True))
    return {
        "results": [
            {
                "result": [],
                "score": ranked.get(task.id, UNRANKED_SCORE),
                "model_version": SCORE_VERSION if task.id in ranked else UNRANKED_VERSION,
            }
            for task in body.tasks
        ]
    }


def webhook(redis: Redis) -> dict[str, Any]:
    """Of the current request. Submit waits for this reply, so all it does is tell the router."""
    if (uid := request.headers.get(PROJECT_HEADER)) is None:
        full = json_body(FullWebhook)
        return hear(redis, full.project.uid, full)
    if not re.fullmatch(UID_PATTERN, uid):
        raise BadRequest(f"{PROJECT_HEADER}: not a project's name. Run `surelabel connect` again.")
    return hear(redis, uid, json_body(BareWebhook))


def hear(redis: Redis, uid: str, body: BareWebhook) -> dict[str, Any]:
    store = ProjectStore(redis, uid)
    if not (settings := _connected(store)):
        return {"status": "ignored: the project is not connected"}
    if body.asks_for_training:
        request_job(store, settings, "refit", forced=True)
    else:
        note_submit(redis, settings.studio_url)
        store.post(body.news)
    return {"status": "accepted"}


def _connected(store: ProjectStore) -> Settings | None:
    settings = store.settings()
    return settings if settings and settings.connected else None
