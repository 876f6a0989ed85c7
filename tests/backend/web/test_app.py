import pytest

from backend.jobs.queue import job_queue
from backend.label_studio.payloads import News
from backend.store.project import ProjectStore
from backend.store.registry import known_projects
from backend.web.app import create_app
from tests.backend import builders as build
from tests.backend.builders import PROJECT, UID

SECRET = "correct-secret"


@pytest.fixture
def client(redis):
    client = create_app(redis, SECRET).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {SECRET}"
    return client


@pytest.fixture
def store(redis):
    store = ProjectStore(redis, UID)
    store.save_settings(build.settings(target=0.8))
    store.save_members({2: "a@example.com", 3: "b@example.com", 4: "c@example.com", 5: "d@example.com"})
    return store


def dump(redis):
    return {key: redis.dump(key) for key in redis.scan_iter()}


@pytest.mark.parametrize("path", ["/setup", "/predict", "/webhook", "/", "/anything"])
@pytest.mark.parametrize("header", ["", "Bearer wrong", "Bearer ", "Basic dTpw", "Basic !!", "Bearer é"])
def test_every_route_but_health_needs_the_secret(client, redis, path, header):
    reply = client.post(path, json={"project": UID}, headers={"Authorization": header})
    assert reply.status_code == 401
    assert dump(redis) == {}


def test_health_is_open(client):
    assert client.get("/health", headers={"Authorization": ""}).json["status"] == "UP"


def test_setup_records_a_new_project_but_not_its_token(redis):
    body = {"project": UID, "schema": build.CONFIG, "hostname": "http://localhost:1", "access_token": "t0ken"}
    reply = create_app(redis, SECRET).test_client().post("/setup", json=body, auth=("surelabel", SECRET))
    assert reply.json == {"model_version": "surelabel:unranked"}
    assert [store.project for store in known_projects(redis)] == [7]
    assert not any(b"t0ken" in value for value in dump(redis).values())


def test_predict_ranks_doubtful_then_fresh_then_finished_and_fills_nothing_in(client, store):
    finished = build.task(1, *(build.annotation(person, "cat", 5) for person in (2, 3, 4, 5)))
    doubtful = build.task(3, build.annotation(2, "cat", 3), build.annotation(3, "dog", 3))
    build.publish(store, finished, build.task(2), doubtful)
    results = client.post("/predict", json={"project": UID, "tasks": [{"id": id} for id in (1, 2, 3, 99)]}).json[
        "results"
    ]
    assert [result["result"] for result in results] == [[]] * 4
    assert results[2]["score"] < results[1]["score"] < results[0]["score"]
    assert [result["model_version"] for result in results] == ["surelabel"] * 3 + ["surelabel:unranked"]


@pytest.mark.parametrize(
    ("action", "payload", "expected"),
    [
        ("ANNOTATION_CREATED", {"annotation": build.annotation_json()}, News.ANSWER),
        ("ANNOTATION_UPDATED", {"annotation": build.annotation_json()}, News.TASKS),
        ("ANNOTATIONS_DELETED", {"annotations": [{"id": 4}]}, News.TASKS),
        ("TASKS_CREATED", {"tasks": [{"id": 8, "data": {"text": "x"}}]}, News.TASKS),
        ("TASKS_DELETED", {"tasks": [{"id": 8}, {"id": 9}]}, News.PROJECT),
        ("PROJECT_UPDATED", {}, News.PROJECT),
        ("LABEL_LINK_CREATED", {}, News.TASKS),
    ],
)
def test_events_reach_the_router_with_or_without_their_payload(client, store, action, payload, expected):
    assert client.post("/webhook", json={"action": action, "project": PROJECT, **payload}).status_code == 200
    assert client.post("/webhook", json={"action": action}, headers={"Surelabel-Project": UID}).status_code == 200
    assert store.take_news(0) == [expected] * 2


def test_a_malformed_project_header_is_named(client, store, redis):
    before = dump(redis)
    reply = client.post("/webhook", json={"action": "TASKS_CREATED"}, headers={"Surelabel-Project": "7.1:inbox"})
    assert (reply.status_code, reply.json["error"].split(":")[0]) == (400, "Surelabel-Project")
    assert dump(redis) == before


def test_start_training_forces_a_refit_each_time(client, store, redis):
    for _ in range(2):
        client.post("/webhook", json={"action": "START_TRAINING", "project": PROJECT})
    assert [(job.func_name, *job.args) for job in job_queue(redis, store.settings().studio_url, "refit").jobs] == [
        ("backend.jobs.refit.refit", UID, True)
    ] * 2


def test_a_project_with_the_same_id_elsewhere_is_not_ours(client, store, redis):
    before, other = dump(redis), PROJECT | {"created_at": "2020-01-01T00:00:00Z"}
    reply = client.post("/webhook", json={"action": "TASKS_DELETED", "project": other, "tasks": [{"id": 1}]})
    assert reply.json["status"].startswith("ignored")
    assert dump(redis) == before


def created(**changes):
    return {"action": "ANNOTATION_CREATED", "project": PROJECT, "annotation": build.annotation_json(**changes)}


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/setup", {}, "project"),
        ("/setup", {"project": "7:*"}, "project"),
        ("/setup", [], "body"),
        ("/predict", {"project": UID}, "tasks"),
        ("/predict", {"project": UID, "tasks": [{"id": "x"}]}, "tasks.0.id"),
        ("/webhook", {"project": PROJECT}, "action"),
        ("/webhook", {"action": "START_TRAINING"}, "project"),
        ("/webhook", {"action": "ANNOTATION_CREATED", "project": PROJECT}, "annotation"),
        ("/webhook", {"action": "TASKS_DELETED", "project": PROJECT, "tasks": 3}, "tasks"),
        ("/webhook", created(task=None), "annotation.task"),
        ("/webhook", created(id=2**70), "annotation.id"),
        ("/webhook", created(completed_by=True), "annotation.completed_by"),
        ("/webhook", created(updated_at="soon"), "annotation.updated_at"),
    ],
)
def test_a_malformed_request_names_the_field_and_changes_nothing(client, store, redis, path, body, field):
    before = dump(redis)
    reply = client.post(path, json=body)
    assert reply.status_code == 400
    assert f"{field}:" in reply.json["error"]
    assert dump(redis) == before


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe", b"[" * 5000])
def test_a_body_that_is_not_json(client, body):
    reply = client.post("/webhook", data=body)
    assert (reply.status_code, reply.json["error"].split(":")[0]) == (400, "body")
