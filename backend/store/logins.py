"""The dashboard's single-use login codes, and its allow-list of sessions. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta
from typing import Literal

from redis import Redis

MINUTES = 15
SESSION_LIFETIME = timedelta(days=7)

_Namespace = Literal["login", "session"]


def issue_code(redis: Redis) -> str:
    return _create_secret(redis, "login", timedelta(minutes=MINUTES))


def redeem_code(redis: Redis, code: str) -> bool:
    return bool(redis.delete(_build_key("login", code)))


def create_session(redis: Redis) -> str:
    """Return the id of a new session, which expires after SESSION_LIFETIME."""
    return _create_secret(redis, "session", SESSION_LIFETIME)


def is_session_active(redis: Redis, session_id: str) -> bool:
    return bool(redis.exists(_build_key("session", session_id)))


def revoke_session(redis: Redis, session_id: str) -> None:
    redis.delete(_build_key("session", session_id))


def _create_secret(redis: Redis, namespace: _Namespace, lifetime: timedelta) -> str:
    secret = secrets.token_urlsafe(24)
    redis.set(_build_key(namespace, secret), 1, ex=lifetime)
    return secret


def _build_key(namespace: _Namespace, secret: str) -> str:
    return f"surelabel:{namespace}:{hashlib.sha256(secret.encode()).hexdigest()}"
