"""A throwaway Label Studio on loopback, for the demo and the tests."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from backend.demo.interpreter import build_tool_command
from backend.errors import SurelabelError

RELEASE = "label-studio==1.23.2"
START_SECONDS = 900  # the first start downloads it
STOP_SECONDS = 10

_NO_CALLS_HOME = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "CONVERTER_DOWNLOAD_RESOURCES": "false",
    "NO_GCE_CHECK": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
}
_LOCAL_BACKENDS = {"ML_BLOCK_LOCAL_IP": "false", "SSRF_PROTECTION_ENABLED": "false"}
# The user's own settings for Label Studio and Surelabel could point either at their real data.
_NOT_INHERITED = ("LABEL_STUDIO_", "HEARTEX_", "DJANGO_", "POSTGRE", "DATABASE_", "SURELABEL_", "REDIS_URL", "HOST")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """In memory where the system has such a place: a Submit is a dozen SQLite commits, each waiting for the disk."""
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="surelabel-demo-", dir=memory) as folder:
        yield Path(folder)


def isolated(settings: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)} | dict(settings)


@contextmanager
def running(command: list[str], settings: Mapping[str, str], url: str, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """A server that answers at `url`. It and its children end with the block."""
    with log.open("a") as out:
        process = subprocess.Popen(
            command, env=isolated(settings), stdin=subprocess.DEVNULL, stdout=out, stderr=out, start_new_session=True
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _healthy(url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise SurelabelError(f"The server for {url} did not start. Its log ends:\n{log.read_text()[-800:]}")
            time.sleep(0.2)
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(STOP_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def studio_settings(folder: Path, local_backends: bool = True) -> dict[str, str]:
    return _NO_CALLS_HOME | {"LABEL_STUDIO_BASE_DATA_DIR": str(folder)} | (_LOCAL_BACKENDS if local_backends else {})


@contextmanager
def label_studio(
    folder: Path,
    local_backends: bool = True,
    port: int | None = None,
    release: str = RELEASE,
    settings: Mapping[str, str] | None = None,
) -> Iterator[str]:
    """Yields its address. uv installs it in an environment of its own."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    command = build_tool_command(release, "start", "--no-browser")
    command += ["--internal-host", "127.0.0.1", "--port", str(port)]
    settings = {**(settings or {}), **studio_settings(folder, local_backends)}
    folder.mkdir(exist_ok=True)
    # Most of a first start is making the tables, so an empty database is kept for the next.
    database, empty = folder / "label_studio.sqlite3", user_cache_path("surelabel", ensure_exists=True) / release
    is_new = "DJANGO_DB" not in settings and not database.exists()
    if is_new and empty.exists():
        shutil.copy(empty, database)
    with running(command, settings, url, folder / "server.log"):
        if is_new and not empty.exists():
            Path(shutil.copy(database, f"{empty}.{port}")).replace(empty)
        yield url


def _healthy(url: str) -> bool:
    try:
        return httpx.get(f"{url}/health", trust_env=False).status_code < 500
    except httpx.HTTPError:
        return False
