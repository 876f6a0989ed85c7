import json

from tests.waiting import wait_until

VERSION = "surelabel:label"


def labels_in(project):
    return {
        id: [p["result"][0]["value"]["choices"] for p in task["predictions"] if p["model_version"] == VERSION]
        for id, task in project.tasks().items()
    }


def test_labels_go_back_into_label_studio(office):
    project = office.project(4)
    finished, in_doubt, settled_unseen, fresh = project.ids
    for member, other in ((office.a, "cat"), (office.b, "dog")):
        member.submit(finished, "cat", 5)
        member.submit(in_doubt, other, 3)
    project.connect("--target", 0.9, "--annotators", ",".join(member.email for member in office.team))
    office.run("settle", project.id, settled_unseen, "cat")
    for _ in range(2):
        assert office.run("export", project.id, "--predictions") == ""
    assert labels_in(project) == {finished: [["cat"]], in_doubt: [], settled_unseen: [], fresh: []}

    copy = office.project([])
    ids = copy.add(json.loads(office.run("export", project.id, "--format", "label-studio")))
    task = copy.tasks()[ids[0]]
    assert (task["data"], task["annotations"]) == (project.tasks()[finished]["data"], [])
    assert [vote["annotator"] for vote in task["meta"]["surelabel"]["votes"]] == [office.a.email, office.b.email]
    assert labels_in(copy)[ids[0]] == [["cat"]]

    office.run("disconnect", project.id)
    assert labels_in(project)[finished] == [["cat"]]


def test_a_task_that_reopens_loses_its_prediction(office):
    project = office.project(1)
    (task,) = project.ids
    annotations = [member.submit(task, "cat", 5)["id"] for member in (office.a, office.b)]
    project.connect("--target", 0.9, "--annotators", ",".join(member.email for member in office.team))
    office.run("export", project.id, "--predictions")
    assert labels_in(project) == {task: [["cat"]]}
    for annotation in annotations:
        project.call("DELETE", f"/api/annotations/{annotation}/")
    wait_until(lambda: labels_in(project) == {task: []})
