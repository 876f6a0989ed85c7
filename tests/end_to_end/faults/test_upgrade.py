"""What the router reads again from Label Studio after a project of format 1 is migrated."""

import json

from backend.demo.member import result
from tests.end_to_end.faults.soundness import store_of
from tests.end_to_end.office import CONFIG
from tests.waiting import wait_until

CHOICES = "".join(f'<Choice value="{value}"/>' for value in (70, 80, 90))
PERCENT_CONFIG = CONFIG.replace(
    '<Rating name="confidence" toName="item"/>', f'<Choices name="confidence" toName="item">{CHOICES}</Choices>'
)


def downgrade_to_format_1(store):
    settings = json.loads(store.redis.get(store.key("settings")))
    settings["form"]["questions"][0]["confidence"] |= {"low": 70, "high": 90, "is_probability": False}
    store.redis.mset({store.key("settings"): json.dumps(settings), store.key("format"): 1})
    for task_id, stored in store.redis.hgetall(store.key("tasks")).items():
        task = json.loads(stored)
        task[3] = [annotation[:10] for annotation in task[3]]
        store.redis.hset(store.key("tasks"), task_id, json.dumps(task))


def test_confidence_scales_and_writers_are_corrected(rig):
    project, office = rig.project(2, PERCENT_CONFIG), rig.office
    project.connect()
    task, store = project.ids[0], store_of(project)
    annotation = office.a.submit(task, "cat", None)
    wait_until(lambda: store.summary().answers == 1)
    office.b.call("PATCH", f"/api/annotations/{annotation['id']}/", {"result": result("dog", None)})
    wait_until(lambda: store.summary().answers == 2)
    rig.routers.close()
    downgrade_to_format_1(store)
    assert project.labels()[task]["answers"] == "1"

    rig.start_router()
    wait_until(lambda: store.settings().label_config == PERCENT_CONFIG and store.summary().answers == 1)
    assert store.settings().form.questions[0].confidence.is_probability
    assert project.labels()[task]["votes"] == "b@example.com: dog"
