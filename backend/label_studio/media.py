"""A task's media: inline, through Label Studio, or from a host that the lead has listed."""

import base64
import re
import ssl
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

import httpx

from backend.environment import Environment
from backend.errors import SurelabelError
from backend.label_studio.session import Session

MOST_BYTES = 50 * 2**20
MOST_SECONDS = 60
_MOST_REDIRECTS = 5

_FOLDERS = ("/data/", "/storage-data/", "/static/")
_STORAGES = ("s3://", "gs://", "azure-blob://")
_RESOLVER = re.compile(r"/(?:tasks|projects)/\d+/(?:resolve|presign)/\?fileuri=([^&#]+)")  # as exports have it
_STORAGE_REMEDY = "Check that Settings > Cloud Storage has a source for its bucket, and that the file is there."
_LOCAL_REMEDY = (
    "Check that Label Studio runs with LOCAL_FILES_SERVING_ENABLED=true, "
    "and that Settings > Cloud Storage has a Local files source for its folder."
)


class Media:
    """Only `session` holds the token, and task data can point it at nothing but Label Studio's media routes."""

    def __init__(self, session: Session, project: int, public_url: str, hosts: Sequence[str]) -> None:
        self._session, self._hosts, self._public_url = session, hosts, public_url
        self._resolver = f"/projects/{project}/resolve/?fileuri="
        self._bases = session.url, public_url, urlsplit(session.url).path, urlsplit(public_url).path, ""

    def read(self, address: str) -> bytes:
        try:
            if address.startswith("data:"):
                with urlopen(address) as inline:
                    return bytes(inline.read())
            return self._follow(address)
        except ValueError, httpx.InvalidURL:
            raise SurelabelError(f"{_shown(address)} is not a valid address. Correct it in the task.") from None
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise SurelabelError(
                f"{_shown(address)} cannot be reached: {cause}. Check this machine's way to its host."
            ) from None

    def _follow(self, address: str) -> bytes:
        target, presigned, deadline = address, False, time.monotonic() + MOST_SECONDS
        for _ in range(1 + _MOST_REDIRECTS):
            path = None if presigned else self._studio_path(target)
            with closing(self._session.stream(path) if path else self._outside(address, target, presigned)) as reply:
                if reply.is_success:
                    return _body(address, reply, deadline)
                if not reply.has_redirect_location:
                    raise SurelabelError(f"{_shown(address)} gave status {reply.status_code}. {_remedy(address)}")
            # The resolver answers 303 only for a storage of this project. A login page in front of it answers 302.
            presigned = reply.status_code == 303 and (path or "").startswith(self._resolver)
            target = str(reply.url.join(reply.headers["Location"]))
        raise SurelabelError(f"{_shown(address)} redirects more than {_MOST_REDIRECTS} times. Correct it in the task.")

    def _studio_path(self, address: str) -> str | None:
        if address.startswith(_STORAGES):
            return self._resolver + base64.urlsafe_b64encode(address.encode()).decode()
        if address.startswith("upload/"):  # where Label Studio keeps its uploads in a bucket
            address = f"/data/{address}"
        for path in map(address.removeprefix, self._bases):
            if resolved := _RESOLVER.fullmatch(path):
                return self._resolver + resolved[1]
            if path.startswith(_FOLDERS) and ".." not in re.split(r"[/\\;#]", unquote(path.partition("?")[0])):
                return path
        return None

    def _outside(self, address: str, target: str, presigned: bool) -> httpx.Response:
        url = httpx.URL(self._public_url).join(target) if target.startswith("//") else httpx.URL(target)
        if url.scheme not in ("http", "https") or not url.host:
            raise SurelabelError(
                f"{_shown(address)} is not served by Label Studio. "
                "If it starts with Label Studio's path prefix, add that to LABEL_STUDIO_PUBLIC_URL."
            )
        host = url.netloc.decode()  # with the port, unless it is the scheme's own
        if not presigned and not any(_covers(listed, host, url) for listed in self._hosts):
            raise SurelabelError(
                f"{_shown(address)} {'is on' if target == address else 'redirects to'} a host that is not listed. "
                f"If you trust it, add {host} to SURELABEL_MEDIA_HOSTS and restart `surelabel serve`."
            )
        return _client().send(_client().build_request("GET", url), stream=True)


def open_media(environment: Environment, session: Session, project: int) -> Media:
    return Media(session, project, environment.public_studio_url, environment.surelabel_media_hosts)


@cache
def _client() -> httpx.Client:
    return httpx.Client(timeout=httpx.Timeout(20, connect=5), trust_env=False, verify=ssl.create_default_context())


def _covers(listed: str, host: str, url: httpx.URL) -> bool:
    spellings = [host] if url.port else [host, f"{host}:{443 if url.scheme == 'https' else 80}"]
    return any(name.endswith(listed[1:]) if listed.startswith("*.") else name == listed for name in spellings)


def _body(address: str, reply: httpx.Response, deadline: float) -> bytes:
    content = bytearray()
    for chunk in reply.iter_bytes():
        content += chunk
        if len(content) > MOST_BYTES or time.monotonic() > deadline:
            limits = f"{MOST_BYTES // 2**20} MiB or {MOST_SECONDS} s"
            raise SurelabelError(f"{_shown(address)} takes more than {limits}. Use a smaller copy.")
    return bytes(content)


def _remedy(address: str) -> str:
    if address.startswith(_STORAGES) or _RESOLVER.search(address):
        return _STORAGE_REMEDY
    return _LOCAL_REMEDY if "/data/local-files/" in address else "Check that it opens in Label Studio."


def _shown(address: str) -> str:
    """Without a password or a signature."""
    bare = re.sub(r"(?<=//)[^/]*@|\?(?!d=|filepath=)[^=]*=.*", "", address, flags=re.S)[:100]
    return bare if bare.isprintable() else ascii(bare)
