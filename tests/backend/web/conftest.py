import threading
from contextlib import contextmanager

import pytest
from werkzeug.test import Client

from backend.environment import Environment
from backend.label_studio.labeling_config import parse_form
from backend.store.lease import Lease
from backend.store.project import ProjectStore
from backend.web.server import whole_site
from benchmarks.dashboard.scene import Scene
from tests.backend import builders as build


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """Its Label Studio is down."""
    studio = {"label_studio_url": build.settings().studio_url, "label_studio_public_url": None}
    return Environment(surelabel_data_dir=tmp_path_factory.mktemp("site"), label_studio_api_key="t0ken", **studio)


@pytest.fixture(scope="session")
def _site(_redis_server, environment):
    """One for all tests, as compiling its templates is most of their time."""
    return whole_site(_redis_server, environment)


@pytest.fixture
def site(_site, redis):
    return _site


@pytest.fixture
def stranger(site):
    return Client(site)


@pytest.fixture
def lead(site, environment):
    client = Client(site)
    client.post("/dashboard/login", data={"password": environment.password()})
    return client


@pytest.fixture
def stage(redis):
    """Makes project 7, with three simulated annotators."""

    def make(config=build.CONFIG, tasks=80, answered=60, checks=25, title="Pets", **options):
        settings = build.settings(**options).model_copy(update={"form": parse_form(config), "title": title})
        scene = Scene(ProjectStore(redis, build.UID), settings, tasks, annotators=3)
        scene.answer(slice(answered), 3, checks)
        scene.publish()
        return scene

    return make


@pytest.fixture
def routed():
    """Stands in for the router: holds the lease, and publishes after each change of the settings."""

    @contextmanager
    def route(scene):
        lease, ended = Lease(scene.store), threading.Event()

        def follow():
            while not ended.wait(0.02):
                if scene.store.summary().revision != scene.store.revision():
                    scene.publish()

        assert lease.acquire()
        router = threading.Thread(target=follow)
        router.start()
        try:
            yield
        finally:
            ended.set()
            router.join()
            lease.release()

    return route
