"""A task that is deleted in the middle of the router's PATCH, which Label Studio then inserts again."""

import pytest
from werkzeug import Response

from tests.end_to_end.office import pets
from tests.waiting import wait_until


@pytest.mark.parametrize("is_reply_lost", [False, True])
def test_the_task_is_never_handed_out_and_the_lead_is_told(rig, is_reply_lost):
    office, (flagged, ordinary) = rig.office, pets(2)
    project = rig.project([flagged | {"delete_during_patch": True}, ordinary])
    deleted, kept = project.ids
    project.connect("--target", 0.9, "--reviewers", "none", "--annotators", "a@example.com,b@example.com")
    marked_tasks = []

    def forward_request(request):
        if request.path == "/api/predictions/":
            marked_tasks.append(request.json["task"])
        reply = rig.proxy.forward(request)
        is_lost = is_reply_lost and (request.method, request.path) == ("PATCH", f"/api/tasks/{deleted}/")
        return Response("Gateway timeout", 504) if is_lost else reply

    wait_until(lambda: not project.status()["writes_waiting"])
    assert project.status()["recreated_tasks"] == []
    rig.proxy.meddle = forward_request
    office.a.submit(deleted, "cat", 1)  # in doubt, so the router reopens it
    wait_until(lambda: project.status()["recreated_tasks"] == [deleted])
    assert project.tasks()[deleted]["annotations"] == []
    assert f"Delete them: {deleted}." in office.run("status", project.id)

    rig.routers.close()
    rig.start_router()
    assert {task for task, _ in project.finish([office.a, office.b])} == {kept} == project.labels().keys()
    assert deleted not in marked_tasks
    project.call("DELETE", f"/api/tasks/{deleted}/")
    wait_until(lambda: project.status()["recreated_tasks"] == [])
