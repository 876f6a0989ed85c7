import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright

from backend.environment import Environment
from backend.serving.private_redis import redis_for_command
from tests.fake_clock import FakeClock

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="session")
def _redis_server(tmp_path_factory):
    environment = Environment(surelabel_data_dir=tmp_path_factory.mktemp("data"), redis_url=None)
    with redis_for_command(environment) as redis:
        yield redis


@pytest.fixture
def redis(_redis_server):
    """A real Redis, empty."""
    _redis_server.flushall()
    return _redis_server


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET, ONLY_LOOPBACK])
