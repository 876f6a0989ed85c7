import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from flask import Flask, redirect, request
from werkzeug.serving import make_server

from backend.label_studio import session as module
from backend.label_studio.project import StudioProject
from backend.label_studio.session import Session, StudioError

PERSONAL = "head.body.signature"


@pytest.fixture
def studio():
    """A mock that notes each request's path and credentials. Only the newest access token works."""
    app = Flask("mock")
    app.seen, app.issued = [], 0

    @app.post("/api/token/refresh/")
    def refresh():
        app.issued += 1
        given = request.json["refresh"]
        return {"access": f"access{app.issued}"} if given == PERSONAL else ({"detail": f"bad {given}"}, 401)

    @app.post("/page/api/token/refresh/")
    def page():
        return "<html>"

    @app.get("/<path:path>")
    def anything(path):
        given = request.headers.get("Authorization")
        app.seen.append((request.path, given))
        if path.startswith("guarded"):
            return "Sign in", 401
        if path.startswith("unrouted"):
            return "404 page not found", 404
        if path == "busy" and len(app.seen) == 1:
            return "", int(request.args["status"]), {"Retry-After": request.args["wait"], "Set-Cookie": "sessionid=1"}
        assert not request.cookies
        if path == "moved":
            return redirect("/elsewhere")
        return {} if given in ("Token legacy", f"Bearer access{app.issued}") else ({"detail": f"bad {given}"}, 401)

    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    app.url = f"http://127.0.0.1:{server.port}"
    yield app
    server.shutdown()


def test_an_expired_access_token_is_renewed(studio):
    session = Session(studio.url, PERSONAL)
    session.call("GET", "/one")
    studio.issued += 1
    session.call("GET", "/two")
    assert studio.seen == [("/one", "Bearer access1"), ("/two", "Bearer access1"), ("/two", "Bearer access3")]


def test_threads_that_share_a_session_renew_its_token_once(studio):
    session = Session(studio.url, PERSONAL)
    for renewals in (1, 3):
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(lambda _: session.call("GET", "/one"), range(16))) == [{}] * 16
        assert studio.issued == renewals
        studio.issued += 1


@pytest.mark.parametrize("wait", ["0", "soon", "Thu, 01 Jan 1970 00:00:09 GMT"])
def test_a_short_pause_is_waited_out(studio, clock, wait):
    assert Session(studio.url, "legacy", clock).call("GET", "/busy", status=429, wait=wait) == {}
    assert clock.elapsed_seconds == pytest.approx(module.USUAL_REST_SECONDS)


@pytest.mark.parametrize(("status", "wait"), [(429, "120"), (503, "9" * 400), (503, "Fri, 01 Jan 2100 00:00:00 GMT")])
def test_nothing_is_sent_during_a_long_pause(studio, status, wait):
    session = Session(studio.url, "legacy")
    for _ in range(2):
        with pytest.raises(StudioError) as error:
            session.call("GET", "/busy", status=status, wait=wait)
        assert error.value.may_pass
    assert len(studio.seen) == 1


@pytest.mark.parametrize("token", ["wrong-legacy-token", "wrong.personal.token"])
def test_a_refused_token_is_never_quoted(studio, token):
    with pytest.raises(StudioError, match="refused LABEL_STUDIO_API_KEY") as error:
        Session(studio.url, token).call("GET", "/one")
    assert token not in str(error.value)


@pytest.mark.parametrize(
    ("path", "token"), [("/page", PERSONAL), ("", "legacy"), ("/guarded", "legacy"), ("/unrouted", "legacy")]
)
def test_another_kind_of_server_is_named(studio, path, token):
    with pytest.raises(StudioError, match="does not answer as Label Studio does"):
        StudioProject(Session(studio.url + path, token), 7).read()


def test_a_redirect_is_not_followed(studio):
    with pytest.raises(StudioError, match="redirects to /elsewhere"):
        Session(studio.url, "legacy").call("GET", "/moved")
    assert studio.seen == [("/moved", "Token legacy")]


def test_a_proxy_in_the_environment_is_not_used(studio, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "unusable://proxy")
    assert Session(studio.url, "legacy").call("GET", "/one") == {}
