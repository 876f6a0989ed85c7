"""Checking a secret, a password or a form's token."""

import hmac

from flask import request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized


def is_same(given: str | None, credential: str) -> bool:
    return hmac.compare_digest((given or "").encode(), credential.encode())


def require_credential(credential: str, name: str) -> None:
    given = (request.authorization.token or request.authorization.password) if request.authorization else None
    if not is_same(given, credential):
        raise Unauthorized(
            f"Authorization: give {name} in Surelabel's data folder, as a Basic password or a Bearer token.",
            www_authenticate=WWWAuthenticate("basic", {"realm": "Surelabel"}),
        )
