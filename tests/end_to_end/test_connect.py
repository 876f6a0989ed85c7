import io

import pytest
from PIL import Image

from backend.demo.member import result
from backend.errors import SurelabelError
from tests.end_to_end.office import CONFIG, pets
from tests.waiting import wait_until

NO_CONFIDENCE = CONFIG.replace('  <Rating name="confidence" toName="item"/>\n', "")
SETTINGS = ("label_config", "maximum_annotations", "show_collab_predictions", "model_version", "skip_queue")


def snapshot(project):
    settings = project.settings()
    tasks = {
        id: (task["data"], task["overlap"], task["is_labeled"], [p["id"] for p in task["predictions"]])
        for id, task in project.tasks().items()
    }
    return [settings[name] for name in SETTINGS], tasks, project.views(), project.backends(), project.webhooks()


def with_pre_labels(count):
    return [
        {"data": pet, "predictions": [{"result": result("cat", None), "model_version": "v1"}]} for pet in pets(count)
    ]


def add_by_hand(office, project):
    entry = {
        "project": project.id,
        "url": f"http://localhost:{office.port}",
        "title": "Mine",
        "auth_method": "BASIC_AUTH",
    }
    return project.call("POST", "/api/ml/", entry | {"basic_auth_user": "surelabel", "basic_auth_pass": office.secret})


def test_a_dry_run_changes_nothing(office):
    project = office.project(with_pre_labels(4), NO_CONFIDENCE)
    before = snapshot(project)
    printed = project.connect("--dry-run", "--yes")
    assert "pre-labels from predictions on 4 tasks" in printed
    assert "Features    text (text)\n" in printed  # the stray column "truth" is not one
    assert snapshot(project) == before


def test_pre_labels_and_the_config_need_consent_and_come_back(office):
    project = office.project(with_pre_labels(4), NO_CONFIDENCE, maximum_annotations=2)
    project.update(model_version="v1")
    project.call("POST", "/api/dm/views/", {"project": project.id, "data": {"title": "The lead's own"}})
    before = snapshot(project)
    with pytest.raises(SurelabelError, match="add --yes"):
        project.connect()
    assert snapshot(project) == before

    assert "Added a five-star confidence rating" in project.connect("--yes")
    assert "<Rating" in project.settings()["label_config"]
    assert project.next_task(office.a)["predictions"] == []
    assert project.views()[0]["data"]["title"].startswith("Pick your tab")

    office.run("disconnect", project.id)
    after = snapshot(project)
    assert after[:2] + after[3:] == before[:2] + before[3:]
    assert [view["data"] for view in after[2]] == [view["data"] for view in before[2]]


def test_without_consent_the_config_stays(office):
    project = office.project(2, NO_CONFIDENCE)
    assert "Going on without confidence" in project.connect()
    assert project.settings()["label_config"] == NO_CONFIDENCE
    assert project.next_task(office.a)


def test_disconnect_keeps_every_annotation_and_the_finished_tasks(office):
    project = office.project(6, NO_CONFIDENCE, maximum_annotations=3)
    project.connect("--yes", "--target", 0.9)
    done, doubtful = project.ids[:2]
    for member, label in ((office.a, "cat"), (office.b, "dog")):
        member.submit(done, "cat", 5)
        member.submit(doubtful, label, 3)
    wait_until(lambda: project.status()["statuses"]["review"] and project.status()["statuses"]["agreed"])

    assert "stays in the labeling config, as annotations use it" in office.run("disconnect", project.id)
    tasks = project.tasks()
    assert tasks[done]["annotations"][0]["result"] == result("cat", 5)
    assert {id: (task["overlap"], task["is_labeled"]) for id, task in tasks.items()} == {
        id: (2, True) if id == done else (3, False) for id in project.ids
    }
    assert project.labels()[done]["label"] == "cat"
    assert "stay closed" not in project.connect()  # it is Surelabel's own work, and open to spot checks


def test_disconnect_works_after_redis_is_lost(office, tmp_path):
    project = office.project(3)
    before = snapshot(project)
    project.connect()
    office.stop()
    folder = office.folder / "surelabel" / "redis"
    folder.rename(folder.with_name("lost"))
    try:
        office.run("disconnect", project.id)
    finally:
        office.start()
    assert snapshot(project) == before


def test_finished_tasks_stay_closed_unless_rechecked(office):
    project = office.project([{"data": pet, "annotations": [{"result": result("cat", 1)}]} for pet in pets(3)])
    printed = project.connect("--target", 0.99)
    assert "3 finished tasks stay closed" in printed
    assert "They count as votes" in printed
    assert [(row["answers"], row["status"]) for row in project.labels().values()] == [("1", "review")] * 3
    assert all(task["is_labeled"] and not task["predictions"] for task in project.tasks().values())

    printed = project.connect("--recheck")
    assert "Target      0.99" in printed
    assert "3 tasks cannot be checked" in printed
    assert project.next_task(office.a)

    project.connect("--trust-ground-truth")
    assert {row["status"] for row in project.labels().values()} == {"gold"}


@pytest.mark.parametrize("office", ["polling"], indirect=True)
def test_a_label_studio_that_refuses_local_backends_is_polled(office):
    project = office.project(2)
    printed = project.connect()
    for words in ("Polling", "ML_BLOCK_LOCAL_IP=false", "SSRF_PROTECTION_ENABLED=false", "private network"):
        assert words in printed
    assert (project.backends(), project.webhooks(), project.status()["webhooks"]) == ([], [], False)


def test_a_backend_added_by_hand_is_adopted(office):
    project = office.project(4)
    backend = add_by_hand(office, project)
    assert f"Next step: surelabel connect {project.id}" in office.run("status")

    assert "Adopted the ML backend" in project.connect()
    assert [(found["id"], found["state"]) for found in project.backends()] == [(backend["id"], "CO")]
    assert [(hook["headers"], hook["send_payload"]) for hook in project.webhooks()] == [
        ({"Authorization": f"Bearer {office.secret}", "Surelabel-Project": project.status()["uid"]}, False)
    ]

    office.run("disconnect", project.id)
    assert ([found["title"] for found in project.backends()], project.settings()["model_version"]) == (["Mine"], "Mine")


def test_retrieve_predictions_and_start_training(office):
    project = office.project(6)
    project.connect("--target", 0.99)
    doubtful = project.ids[-1]
    office.b.submit(project.ids[0], "cat", 1)
    office.b.submit(project.ids[1], "dog", 1)
    office.a.submit(doubtful, "cat", 1)
    wait_until(lambda: project.status()["answers"] == 3)
    everything = {"selectedItems": {"all": True, "excluded": []}}
    project.call("POST", f"/api/dm/actions?id=retrieve_tasks_predictions&project={project.id}", everything)
    tasks = project.tasks()
    assert tasks[doubtful]["predictions_score"] < min(tasks[id]["predictions_score"] for id in project.ids[2:-1])
    assert not any(prediction["result"] for task in tasks.values() for prediction in task["predictions"])

    for _ in range(4):  # more than the answers could account for
        fits = project.status()["fits"]
        project.call("POST", f"/api/ml/{project.backends()[0]['id']}/train", {})
        wait_until(lambda fits=fits: project.status()["fits"] > fits)


def test_a_legacy_token_works(office):
    project = office.project(2)
    token = project.call("GET", "/api/current-user/token")["token"]
    project.call("POST", "/api/jwt/settings", {"api_tokens_enabled": True, "legacy_api_tokens_enabled": False})
    with pytest.raises(SurelabelError, match="refused LABEL_STUDIO_API_KEY"):
        project.connect(LABEL_STUDIO_API_KEY=token)
    project.call("POST", "/api/jwt/settings", {"api_tokens_enabled": True, "legacy_api_tokens_enabled": True})
    assert "Added the ML backend" in project.connect(LABEL_STUDIO_API_KEY=token)


def test_uploaded_images_are_read_and_missing_ones_are_reported(office):
    project = office.project(
        [], CONFIG.replace('<Text name="item" value="$text"/>', '<Image name="item" value="$image"/>')
    )
    for colour in ("red", "green", "blue"):
        Image.new("RGB", (20, 20), colour).save(png := io.BytesIO(), "PNG")
        office.lead.http.post(f"/api/projects/{project.id}/import", files={"file": (f"{colour}.png", png.getvalue())})
    printed = project.connect()
    assert "Features    image (image)" in printed
    assert "could not be read" not in printed

    project.add([{"image": "/data/upload/1/missing.png"}])
    assert wait_until(lambda: project.status()["problems"].get("media")).startswith("1 file could not be read")


def test_reading_tasks_does_not_set_off_predictions(office):
    project = office.project(3)
    add_by_hand(office, project)
    project.update(evaluate_predictions_automatically=True)
    project.connect("--dry-run")
    assert project.call("GET", f"/api/predictions/?project={project.id}") == []


def test_what_cannot_be_connected_is_named(office):
    spans = (
        '<View><Text name="item" value="$text"/><Labels name="names" toName="item"><Label value="x"/></Labels></View>'
    )
    with pytest.raises(SurelabelError, match='Labels "names"'):
        office.project(1, spans).connect()
    with pytest.raises(SurelabelError, match="has no project 99999"):
        office.run("connect", 99999)
