"""The routes that Label Studio calls, served by label-studio-ml: gunicorn backend.serving.ml_base:app

It fits both label-studio-ml 1.0.9 and that project's main branch. docs/deployment.md says what must run beside it.
"""

from typing import Any

from flask import Flask, request
from label_studio_ml.api import init_app
from label_studio_ml.model import LabelStudioMLBase

from backend.environment import read_environment
from backend.label_studio.payloads import FullWebhook, PredictBody
from backend.label_studio.records import SCORE_VERSION
from backend.store.connect import open_redis
from backend.web import protocol
from backend.web.credentials import require_credential
from backend.web.replies import as_json, explain_errors

_environment = read_environment()
_secret = _environment.secret()


class Surelabel(LabelStudioMLBase):  # type: ignore[misc]
    def setup(self) -> None:
        self.set("model_version", SCORE_VERSION)

    def predict(self, tasks: list[dict[str, Any]], **_: Any) -> Any:
        # label-studio-ml does not pass on the project's full name, so it is read from the request.
        body = PredictBody.model_validate({"project": request.json["project"], "tasks": tasks})
        with open_redis(_environment) as redis:
            return protocol.predict(redis, body)["results"]

    @staticmethod
    def fit(event: str, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        body = FullWebhook.model_validate(data | {"action": event})
        with open_redis(_environment) as redis:
            return protocol.hear(redis, body.project.uid, body)


def _require_secret() -> None:
    if request.endpoint != "health":
        require_credential(_secret, "the secret")


def _webhook() -> dict[str, Any]:
    """In place of label-studio-ml's own, which drops deletions or, in 1.0.9, starts a process for every answer."""
    with open_redis(_environment) as redis:
        return protocol.webhook(redis)


# label-studio-ml has one application, so this also holds where another module calls `init_app`.
app: Flask = init_app(Surelabel)
app.before_request(_require_secret)
app.view_functions["webhook"] = _webhook
explain_errors(app, as_json)
