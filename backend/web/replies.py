"""What the applications share: reading a body, and explaining a failure."""

import logging
from collections.abc import Callable

from flask import Flask, Response, jsonify, request
from pydantic import BaseModel, ValidationError
from redis import RedisError
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge, ServiceUnavailable

from backend.errors import SurelabelError

log = logging.getLogger(__name__)


def json_body[Body: BaseModel](shape: type[Body]) -> Body:
    try:
        return shape.model_validate_json(request.get_data())
    except RequestEntityTooLarge:
        mebibytes = (request.max_content_length or 0) // 2**20
        raise RequestEntityTooLarge(f"body: larger than the limit of {mebibytes} MiB.") from None
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        field = ".".join(map(str, fault["loc"])) or "body"
        raise BadRequest(f"{field}: {fault['msg'].removeprefix('Value error, ')}") from None


def as_json(error: HTTPException) -> Response:
    return jsonify(error=error.description)


def explain_errors(app: Flask, render: Callable[[HTTPException], Response]) -> None:
    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> Response:
        reply = render(error)
        reply.status_code = error.code or 500
        reply.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
        return reply

    @app.errorhandler(RedisError)
    @app.errorhandler(SurelabelError)
    def unavailable(error: Exception) -> Response:
        log.error("%r: %s", request.path, error)
        return explain(ServiceUnavailable("Surelabel cannot read its store. The log of `surelabel serve` says why."))
