"""The routes that Label Studio calls."""

from typing import Any

from flask import Flask, redirect, request
from redis import Redis
from werkzeug import Response

from backend.label_studio.payloads import PredictBody, SetupBody
from backend.web import protocol
from backend.web.credentials import require_credential
from backend.web.replies import as_json, explain_errors, json_body

LARGEST_BODY = 256 * 2**20  # Label Studio sends whole imports, and whole projects to /predict


def create_app(redis: Redis, secret: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_BODY
    explain_errors(app, as_json)

    @app.before_request
    def require_secret() -> None:
        if request.endpoint not in ("health", "front_door"):
            require_credential(secret, "the secret")

    @app.get("/")
    def front_door() -> Response:
        return redirect("dashboard/")

    @app.get("/health")
    def health() -> dict[str, str]:
        redis.ping()
        return {"status": "UP", "service": "surelabel"}

    @app.post("/setup")
    def setup() -> dict[str, Any]:
        return protocol.setup(redis, json_body(SetupBody))

    @app.post("/predict")
    def predict() -> dict[str, Any]:
        return protocol.predict(redis, json_body(PredictBody))

    @app.post("/webhook")
    def webhook() -> dict[str, Any]:
        return protocol.webhook(redis)

    return app
