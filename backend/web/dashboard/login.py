"""Who may see the dashboard, and which forms are its own.

Label Studio usually runs on another port of the same host. Browsers take that for the same site, and share cookies
with it, so SameSite keeps none of its pages out. Hence the cookie's narrow path, and the token in every form.

A signed cookie cannot be revoked, so its session id must also be on the allow-list in Redis.
"""

import hmac
import re
import secrets

from flask import Flask, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from redis import Redis, RedisError
from werkzeug import Response
from werkzeug.exceptions import Forbidden, ServiceUnavailable

from backend.store.logins import SESSION_LIFETIME, create_session, is_session_active, redeem_code, revoke_session
from backend.web.credentials import is_same
from backend.web.site import Site

_OPEN = ("static", "charts_style", "log_in", "log_in_by_link")
_PAGE = re.compile(r"/projects/[\w/]*(\?[\w=&]*)?", re.ASCII)


class _Cookie(SecureCookieSessionInterface):
    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def go_back() -> Response:
    """To the page that the request names, if that is one of ours."""
    page = request.values.get("back", "")
    return redirect(request.script_root + (page if _PAGE.fullmatch(page) else "/"), 303)


def require_login(app: Flask, site: Site) -> None:
    app.secret_key = hmac.digest(site.password.encode(), b"session", "sha256")  # a new password ends every login
    app.session_interface = _Cookie()
    app.config.update(
        SESSION_COOKIE_NAME=f"surelabel-{site.environment.surelabel_port}",  # two on one host keep their logins
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=SESSION_LIFETIME,
    )

    @app.before_request
    def guard() -> ResponseReturnValue | None:
        if request.endpoint in _OPEN:
            return None
        # `log_out` queries Redis itself, so that it can say what an outage means for the session.
        if not ("id" in session if request.endpoint == "log_out" else _is_logged_in(site.redis)):
            return _ask_to_log_in(None, request.full_path if request.method == "GET" else request.form.get("back", ""))
        if request.method not in ("GET", "HEAD") and not is_same(request.form.get("token"), session["token"]):
            raise Forbidden("That form is out of date, or is not the dashboard's. Load the page again, and repeat it.")
        return None

    @app.post("/login")
    def log_in() -> ResponseReturnValue:
        if is_same(request.form.get("password", "").strip(), site.password):
            return _start_session(site.redis)
        return _ask_to_log_in("That is not the password.", request.form.get("back", ""))

    @app.get("/login")
    def log_in_by_link() -> ResponseReturnValue:
        code = request.args.get("code")
        if code and redeem_code(site.redis, code):
            return _start_session(site.redis)
        if _is_logged_in(site.redis):
            return go_back()
        return _ask_to_log_in(code and "That link has been used, or is too old.", request.args.get("back", ""))

    @app.post("/logout")
    def log_out() -> Response:
        try:
            _end_session(site.redis)
        except RedisError:
            raise ServiceUnavailable(
                "You are still logged in, as Redis is not responding. Log out again later."
            ) from None
        return redirect(url_for("log_in_by_link"), 303)


def _is_logged_in(redis: Redis) -> bool:
    return "id" in session and is_session_active(redis, session["id"])


def _start_session(redis: Redis) -> Response:
    """Nothing is taken from the request's cookie, and its session ends, or a copy would outlive the next logout."""
    _end_session(redis)
    session.update(id=create_session(redis), token=secrets.token_urlsafe(24))
    session.permanent = True
    return go_back()


def _end_session(redis: Redis) -> None:
    if "id" in session:
        revoke_session(redis, session["id"])
    session.clear()


def _ask_to_log_in(fault: str | None, back: str) -> ResponseReturnValue:
    return render_template("login.html", fault=fault, back=back), 401, {"WWW-Authenticate": "Cookie"}
