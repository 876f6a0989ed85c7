from collections import Counter

import pytest

from backend.demo.member import result
from tests.end_to_end.office import pets
from tests.waiting import wait_until

both_ways = pytest.mark.parametrize("office", ["webhooks", "polling"], indirect=True)
SURE = ("--target", 0.99, "--reviewers", "none", "--annotators", "a@example.com,b@example.com,c@example.com")


@both_ways
def test_a_team_finishes_a_project(office):
    project = office.project(24, maximum_annotations=3)
    project.connect("--target", 0.85)
    given = project.finish(office.team)

    labels, counts = project.labels(), Counter(task for task, _ in given)
    assert [row["label"] for row in labels.values()] == [pet["truth"] for pet in pets(24)]
    assert {task: int(row["answers"]) for task, row in labels.items()} == counts
    assert len(set(given)) == len(given) < 3 * 24
    assert {row["status"] for row in labels.values()} == {"agreed"}
    assert [task["data"] for task in project.tasks().values()] == pets(24)
    assert wait_until(lambda: project.status()["fits"] > 1)

    def only_the_reviewers_tasks_are_left():
        left = {id for id, task in project.tasks().items() if task["predictions"] or not task["is_labeled"]}
        return left == set(project.queue(office.lead))

    wait_until(only_the_reviewers_tasks_are_left)


@pytest.mark.parametrize("mode", ["REQUEUE_FOR_OTHERS", "REQUEUE_FOR_ME", "IGNORE_SKIPPED"])
def test_a_skip_is_no_vote_and_moves_the_task_on(office, mode):
    project = office.project(4, skip_queue=mode)
    project.connect(*SURE, "--annotators", "a@example.com,b@example.com", "--max-answers", 1)
    task = project.next_task(office.a)["id"]
    assert task not in project.queue(office.b)
    office.a.call("POST", f"/api/tasks/{task}/annotations/", {"result": result("dog", 5), "was_cancelled": True})

    assert list(project.labels()[task].values())[:5] == [str(task), "", "", "open", "0"]
    assert (task, office.b.id) in project.finish([office.a, office.b])
    assert project.labels()[task]["answers"] == "1"


@both_ways
def test_edits_and_deletions_change_the_verdict(office):
    project = office.project(2)
    project.connect(*SURE, "--max-answers", 3, "--target", 0.8)
    task, other = project.ids
    office.c.submit(other, "dog", 5)
    first, second = (member.submit(task, "cat", 5)["id"] for member in (office.a, office.b))
    wait_until(lambda: project.tasks()[task]["is_labeled"] and project.status()["answers"] == 3)
    assert (project.labels()[task]["label"], project.labels()[task]["status"]) == ("cat", "agreed")

    office.a.call("PATCH", f"/api/annotations/{first}/", {"result": result("dog", 5)})
    wait_until(lambda: task in project.queue(office.c))

    office.b.call("DELETE", f"/api/annotations/{second}/")
    wait_until(lambda: project.status()["answers"] == 2)
    assert (project.labels()[task]["label"], project.labels()[task]["answers"]) == ("dog", "1")

    project.call("DELETE", f"/api/tasks/{task}/")
    wait_until(lambda: sum(project.status()["statuses"].values()) == 1)
    assert list(project.labels()) == [other]


@both_ways
def test_tasks_imported_later_count_with_their_annotations(office):
    project = office.project([])
    project.connect(*SURE)
    annotations = [{"result": result(label, 2)} for label in ("dog", "dog", "cat")]
    [task] = project.add([{"data": pets(1)[0], "annotations": annotations}])
    assert wait_until(lambda: project.next_task(office.a))["annotations"] == []
    assert [project.labels()[task][column] for column in ("answers", "status")] == ["3", "open"]


def test_the_reviewer_settles_what_the_team_cannot(office):
    project = office.project(1)
    project.connect("--annotators", "a@example.com,b@example.com")
    [task] = project.ids
    office.a.submit(task, "cat", 3)
    office.b.submit(task, "dog", 3)
    wait_until(lambda: project.status()["statuses"]["review"])
    assert wait_until(lambda: project.next_task(office.lead))["annotations"] == []
    office.lead.submit(task, "dog", None)
    assert list(project.labels()[task].values())[1:5] == ["dog", "1.0000", "gold", "2"]


def test_a_reviewer_who_turns_annotator_gives_votes(office):
    project = office.project(1)
    project.connect("--annotators", "a@example.com,b@example.com")
    [task] = project.ids
    office.a.submit(task, "cat", 3)
    office.b.submit(task, "dog", 3)
    wait_until(lambda: project.queue(office.lead))
    project.connect("--annotators", "a@example.com,b@example.com,lead@example.com")
    office.lead.submit(project.next_task(office.lead)["id"], "dog", 1)
    assert project.labels()[task]["answers"] == "3"


def test_a_crash_loses_nothing(office):
    project = office.project(10)
    project.connect("--target", 0.85)
    office.a.submit(project.next_task(office.a)["id"], "cat", 1)
    wait_until(lambda: project.status()["answers"] == 1)
    office.crash()
    office.b.submit(project.next_task(office.b)["id"], "cat", 1)
    office.start()
    given = project.finish(office.team)
    assert sum(int(row["answers"]) for row in project.labels().values()) == len(given) + 2
