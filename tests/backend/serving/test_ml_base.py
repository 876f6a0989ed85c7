"""Needs label-studio-ml, which .ci/run installs without its pins."""

from importlib import import_module
from importlib.util import find_spec

import pytest

from backend.environment import Environment
from backend.jobs.queue import job_queue
from backend.store.project import ProjectStore
from backend.web.app import create_app
from tests.backend import builders as build

pytestmark = pytest.mark.skipif(not find_spec("label_studio_ml"), reason="label-studio-ml is not installed")

ABOUT = {"project": build.UID, "schema": build.CONFIG, "label_config": build.CONFIG}


@pytest.fixture(scope="module")
def client(_redis_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ml")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)  # label-studio-ml keeps files there
        patch.setenv("SURELABEL_DATA_DIR", str(folder))
        patch.setenv("REDIS_URL", f"unix://{_redis_server.get_connection_kwargs()['path']}")
        client = import_module("backend.serving.ml_base").app.test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {Environment().secret()}"
        yield client


@pytest.fixture
def store(redis):
    store = ProjectStore(redis, build.UID)
    store.save_settings(build.settings())
    store.save_members({2: "a@example.com", 3: "b@example.com", 4: "c@example.com"})
    return store


def test_it_predicts_what_the_web_server_does(client, store):
    build.publish(store, build.task(1), build.task(2, build.annotation(2, "cat", 3)))
    body = ABOUT | {"tasks": [{"id": id, "data": {}} for id in (1, 2, 99)]}
    assert client.post("/setup", json=ABOUT).json["model_version"]
    own = create_app(store.redis, "secret").test_client().post("/predict", json=body, auth=("surelabel", "secret"))
    assert client.post("/predict", json=body).json["results"] == own.json["results"]
    assert len({result["score"] for result in own.json["results"]}) == 3


def test_webhooks_reach_the_router_and_the_worker(client, store):
    client.post("/webhook", json={"action": "TASKS_DELETED", "project": build.PROJECT, "tasks": [{"id": 4}]})
    client.post("/webhook", json={"action": "START_TRAINING", "project": build.PROJECT})
    assert store.take_news(0) == ["project"]
    assert job_queue(store.redis, store.settings().studio_url, "refit").count == 1
    assert client.post("/webhook", json={"action": "TASKS_DELETED"}).status_code == 400


def test_every_route_but_health_needs_the_secret(client, store):
    stranger = {"Authorization": "Bearer wrong"}
    paths = [rule.rule for rule in client.application.url_map.iter_rules() if "POST" in rule.methods]
    assert {"/setup", "/predict", "/webhook"} <= set(paths)
    assert {client.post(path, json=ABOUT, headers=stranger).status_code for path in paths} == {401}
    assert client.get("/health", headers=stranger).json["status"] == "UP"
