"""HTTP to Label Studio. The token goes to its address and nowhere else: no redirects, no proxies."""

import ssl
import threading
from email.utils import mktime_tz, parsedate_tz
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx

from backend.clock import SYSTEM_CLOCK, Clock
from backend.environment import Environment
from backend.errors import SurelabelError

TIMEOUT = httpx.Timeout(120, connect=5)
PATIENCE_SECONDS = 10  # a call waits this long for a Retry-After to pass, and fails at once if that is not enough
USUAL_REST_SECONDS, LONGEST_REST_SECONDS = 1, 900


class StudioError(SurelabelError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        return self.status in (None, 408, 429) or (self.status or 0) >= 500

    @property
    def moved(self) -> bool:
        return httpx.codes.is_redirect(self.status or 0)


class Session:
    """Several threads may share one."""

    def __init__(self, url: str, token: str, clock: Clock = SYSTEM_CLOCK) -> None:
        self.url, self._clock = url, clock
        self.is_one_process, self.write_seconds = False, 0.0  # as the last reply and the last write showed
        self._token = token
        # A personal token is a JWT that buys short-lived access tokens; a legacy token is sent as it is.
        self._personal = token.count(".") == 2
        self._authorization = "" if self._personal else f"Token {token}"
        self._refreshing = threading.Lock()
        self._clock_offset, self._rest_until = 0.0, float("-inf")
        # Label Studio's own server answers 40 ms later on a kept connection; only TLS makes one worth keeping.
        limits = httpx.Limits(max_keepalive_connections=4 if url.startswith("https") else 0)
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))  # one could outlive a revoked token
        tls = ssl.create_default_context()
        self._client = httpx.Client(
            base_url=url, timeout=TIMEOUT, limits=limits, cookies=no_cookies, trust_env=False, verify=tls
        )

    def now(self) -> float:
        """The time on Label Studio's clock, at most about a second behind it."""
        return self._clock.get_unix_time() + self._clock_offset

    def call(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        reply = self.request(method, path, body, params)
        try:
            return reply.json() if reply.content else None
        except ValueError:
            raise self.not_label_studio() from None

    def owner_email(self) -> str:
        try:
            return str(self.call("GET", "/api/current-user/whoami")["email"])
        except KeyError, TypeError:
            raise self.not_label_studio() from None

    def not_label_studio(self) -> StudioError:
        return StudioError(f"{self.url} does not answer as Label Studio does. Check LABEL_STUDIO_URL.")

    def request(self, method: str, path: str, body: Any = None, params: dict[str, Any] | None = None) -> httpx.Response:
        return self._checked(
            self._authorized(self._client.build_request(method, path, json=body, params=params or None))
        )

    def stream(self, path: str) -> httpx.Response:
        """The reply to a GET, whatever its status, with its body unread. The caller closes it."""
        return self._authorized(self._client.build_request("GET", path), stream=True)

    def _authorized(self, request: httpx.Request, stream: bool = False) -> httpx.Response:
        request.headers["Authorization"] = used = self._authorization or self._refreshed(stale="")
        reply = self._send(request, stream)
        if reply.status_code == 401 and self._personal:
            reply.close()
            request.headers["Authorization"] = self._refreshed(stale=used)
            reply = self._send(request, stream)
        return reply

    def _refreshed(self, stale: str) -> str:
        with self._refreshing:
            if self._authorization == stale:  # or another thread has just done it
                refresh = self._client.build_request("POST", "/api/token/refresh/", json={"refresh": self._token})
                access = self._checked(self._send(refresh))
                try:
                    self._authorization = f"Bearer {access.json()['access']}"
                except ValueError, KeyError, TypeError:
                    raise self.not_label_studio() from None
            return self._authorization

    def _send(self, request: httpx.Request, stream: bool = False) -> httpx.Response:
        """Only a 429 is sent again: after any other failure, a write may have been carried out."""
        deadline = self._clock.get_monotonic_time() + PATIENCE_SECONDS
        while max(self._rest_until, self._clock.get_monotonic_time()) <= deadline:
            self._clock.sleep(max(self._rest_until - self._clock.get_monotonic_time(), 0))
            began = self._clock.get_monotonic_time()
            try:
                reply = self._client.send(request, stream=stream)
            except httpx.HTTPError as error:
                cause = str(error) or type(error).__name__
                raise StudioError(f"Cannot reach Label Studio at {self.url}: {cause}. Is it running?") from None
            self.is_one_process = reply.headers.get("Server", "").startswith("WSGIServer/")
            if request.method != "GET":
                self.write_seconds = self._clock.get_monotonic_time() - began
            if (date := _moment(reply.headers.get("Date", ""))) and reply.is_success:
                self._clock_offset = date - self._clock.get_unix_time()
            if reply.status_code == 429 or (reply.is_server_error and "Retry-After" in reply.headers):
                self._rest_until = self._clock.get_monotonic_time() + self._rest_after(reply)
            if reply.status_code != 429:
                return reply
            reply.close()
        raise StudioError(f"Label Studio at {self.url} is busy, and has asked for a pause. Try again later.", 429)

    def _rest_after(self, reply: httpx.Response) -> float:
        asked = reply.headers.get("Retry-After", "")
        seconds = float(asked) if asked.isdecimal() else _moment(asked) - self.now()
        return min(max(seconds, USUAL_REST_SECONDS), LONGEST_REST_SECONDS)

    def _checked(self, reply: httpx.Response) -> httpx.Response:
        if reply.is_success:
            return reply
        if reply.is_redirect:
            message = (
                f"{self.url} redirects to {reply.headers.get('Location')}. Set LABEL_STUDIO_URL to where it leads."
            )
        elif reply.status_code in (401, 404) and "detail" not in reply.text:  # another server, or a proxy before it
            raise self.not_label_studio()
        elif reply.status_code == 401:
            message = (
                f"Label Studio refused LABEL_STUDIO_API_KEY ({_detail(reply)}). "
                "Make a personal access token under Account & Settings, and start `surelabel serve` with it."
            )
        else:
            request = reply.request
            message = (
                f"Label Studio answered {reply.status_code} to {request.method} {request.url.path}: {_detail(reply)}"
            )
        raise StudioError(message.replace(self._token, "<token>"), reply.status_code)


def open_session(environment: Environment) -> Session:
    return Session(environment.studio_url, environment.studio_token)


def _moment(http_date: str) -> float:
    """0 if it is no date."""
    parts = parsedate_tz(http_date)
    return mktime_tz(parts) if parts else 0


def _detail(reply: httpx.Response) -> str:
    try:
        body = reply.json()
        return str(body.get("validation_errors") or body["detail"])[:300]
    except ValueError, KeyError, AttributeError:
        return reply.reason_phrase
