import base64
import threading

import httpx
import pytest
from flask import Flask, Response, redirect, request
from werkzeug.serving import make_server

from backend.errors import SurelabelError
from backend.label_studio import media
from backend.label_studio.media import Media
from backend.label_studio.session import Session

PUBLIC = "https://example.com/public"
IN_A_BUCKET = base64.urlsafe_b64encode(b"s3://bucket/a.png").decode()


def serve():
    """A mock that notes each request and its credentials, and gives the replies that are lined up for it."""
    app = Flask("mock")
    app.seen, app.replies = [], []

    @app.get("/<path:path>")
    def anything(path):
        app.seen.append((request.full_path.rstrip("?"), request.headers.get("Authorization")))
        return app.replies.pop(0) if app.replies else "content"

    server = make_server("127.0.0.1", 0, app)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    app.host = f"127.0.0.1:{server.port}"
    app.url = f"http://{app.host}"
    yield app
    server.shutdown()


studio, other = pytest.fixture(serve, name="studio"), pytest.fixture(serve, name="other")


def read(studio, address, hosts=()):
    return Media(Session(f"{studio.url}/base", "legacy"), 7, PUBLIC, hosts).read(address)


@pytest.mark.parametrize(
    "prefix", ["/data/", "{url}/base/data/", "/base/data/", f"{PUBLIC}/data/", "/public/data/", ""]
)
def test_an_upload_comes_through_label_studio(studio, prefix):
    assert read(studio, prefix.format(url=studio.url) + "upload/1/a.png") == b"content"
    assert studio.seen == [("/base/data/upload/1/a.png", "Token legacy")]


@pytest.mark.parametrize("address", ["data:text/plain;base64,aGkgdGhlcmU=", "data:,hi%20there"])
def test_inline_content_needs_no_request(studio, address):
    assert (read(studio, address), studio.seen) == (b"hi there", [])


@pytest.mark.parametrize(
    "address",
    [
        "{url}/other/data/a.png",
        "//{host}/data/a.png",
        "/api/users/",
        "/data/../api/x",
        "/data/%2e%2e/api/x",
        "/../data/a.png",
        "/api/x#/../../data/a.png",
        "/data/a\n.png",
        "file:///data/a.png",
        "http://[",
        "data:",
        "s3://\ud800",
    ],
)
def test_task_data_cannot_send_the_token_anywhere_else(studio, address):
    with pytest.raises(SurelabelError, match=r"not served by Label Studio|not listed|not a valid address") as error:
        read(studio, address.format(url=studio.url, host=studio.host))
    assert str(error.value).isprintable()
    assert studio.seen == []


@pytest.mark.parametrize("address", ["s3://bucket/a.png", f"/tasks/3/resolve/?fileuri={IN_A_BUCKET}"])
def test_a_presigned_link_is_followed_without_the_token(studio, other, address):
    studio.replies = [redirect(f"{other.url}/a.png?signature=1", 303)]
    assert read(studio, address) == b"content"
    assert studio.seen == [(f"/base/projects/7/resolve/?fileuri={IN_A_BUCKET}", "Token legacy")]
    assert other.seen == [("/a.png?signature=1", None)]


@pytest.mark.parametrize(("address", "status"), [("/data/upload/1/a.png", 303), ("s3://bucket/a.png", 302)])
def test_any_other_redirect_is_followed_only_to_a_listed_host(studio, other, address, status):
    studio.replies = [redirect(f"{other.url}/a.png", status)] * 2
    with pytest.raises(SurelabelError, match=f"redirects to a host that is not listed.*add {other.host} to"):
        read(studio, address)
    assert other.seen == []
    assert read(studio, address, [other.host]) == b"content"
    assert other.seen == [("/a.png", None)]


def test_a_storage_cannot_redirect_further(studio, other):
    studio.replies, other.replies = [redirect(f"{other.url}/a", 303)], [redirect("/b", 303)]
    with pytest.raises(SurelabelError, match="not listed"):
        read(studio, "gs://bucket/a.png")
    assert other.seen == [("/a", None)]


def test_a_redirect_loop_ends(studio):
    studio.replies = [redirect("/base/data/a")] * 20
    with pytest.raises(SurelabelError, match="redirects more than 5 times"):
        read(studio, "/data/a")


@pytest.mark.parametrize(
    ("listed", "address", "allowed"),
    [
        ("example.com", "https://EXAMPLE.com/a", True),
        ("example.com:443", "https://example.com/a", True),
        ("*.example.com", "http://a.b.example.com/a", True),
        ("example.com", "//example.com/a", True),
        ("example.com", "https://example.com:8443/a", False),
        ("example.com", "https://a.example.com/a", False),
        ("example.com", "https://example.com@example.org/a", False),
        ("*.example.com", "https://notexample.com/a", False),
    ],
)
def test_which_hosts_a_listing_covers(studio, monkeypatch, listed, address, allowed):
    transport = httpx.MockTransport(lambda request: httpx.Response(200, content=b"content"))
    monkeypatch.setattr(media, "_client", lambda: httpx.Client(transport=transport))
    if allowed:
        assert read(studio, address, [listed]) == b"content"
    else:
        with pytest.raises(SurelabelError, match="is on a host that is not listed"):
            read(studio, address, [listed])


def test_an_endless_file_is_cut_off(studio, monkeypatch):
    monkeypatch.setattr(media, "MOST_BYTES", 2**20)
    studio.replies = [Response(iter(lambda: b"x" * 2**16, None))]
    with pytest.raises(SurelabelError, match="takes more than 1 MiB"):
        read(studio, "/data/a")


def test_an_error_quotes_no_password_or_signature(studio, other):
    other.replies = [("", 403)]
    with pytest.raises(SurelabelError, match=f"^{other.url}/a.png gave status 403"):
        read(studio, f"http://me:password@{other.host}/a.png?signature=1", [other.host])
