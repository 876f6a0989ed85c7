"""Answers, gold labels and costs stay with their writers, whatever members do in Label Studio."""

import json
import re

from playwright.sync_api import expect

from backend.demo.member import Member, result
from tests.end_to_end.test_browser import Seat
from tests.waiting import wait_until


def open_colleagues_answer(browser, project, member, directory):
    """Return the page after the steps that fill the editor with a colleague's annotation."""
    seat = Seat(browser, project, member, directory)
    first, second = project.queue(member)
    seat.answer("dog", 5)
    expect(seat.page.locator(".lsf-richtext")).to_have_text(project.tasks()[second]["data"]["text"])
    for direction, task in [("prev", first), ("next", second)] * 2:
        with seat.page.expect_response(re.compile(rf"/api/tasks/{task}\b")):
            seat.page.get_by_test_id(f"{direction}-task").click()
        expect(seat.page.locator(".lsf-richtext")).to_have_text(project.tasks()[task]["data"]["text"])
    expect(seat.page.locator("input[name=cat]")).to_be_checked()
    return seat


def test_the_streams_arrows_do_not_overwrite_a_colleagues_vote(office, browser, tmp_path):
    project = office.project(3)
    project.connect("--target", 0.85, "--annotators", "a@example.com,b@example.com", "--reviewers", "none")
    for task in project.ids:
        office.a.submit(task, "cat", 1, 3)
    office.b.submit(project.ids[0], "cat", 5)
    wait_until(lambda: project.status()["answers"] == 4 and len(project.queue(office.b)) == 2)
    task = project.queue(office.b)[1]

    seat = open_colleagues_answer(browser, project, office.b, tmp_path)
    seat.page.locator("input[name=dog]").check()
    seat.picture("colleagues-answer")
    with seat.page.expect_response(re.compile(r"/api/annotations/\d+")):
        seat.page.get_by_test_id("bottombar-update-button").click()
    (annotation,) = project.tasks()[task]["annotations"]
    assert (annotation["completed_by"], annotation["updated_by"]) == (office.a.id, office.b.id)

    assert project.labels()[task]["votes"] == "a@example.com: cat (1); b@example.com: dog"
    wait_until(lambda: project.status()["overwritten_tasks"] == [task])
    assert "overwrote a colleague's answer" in office.run("status", project.id)
    records = map(json.loads, office.run("export", project.id, "--format", "jsonl").splitlines())
    votes = next(record["votes"] for record in records if record["task"] == task)
    assert [vote.get("independent", True) for vote in votes] == [True, False]

    seat.page.goto(office.run("dashboard", project.id).strip())
    seat.picture("overview")
    seat.page.get_by_role("listitem").filter(has_text="overwrote").get_by_role("link").click()
    expect(seat.page.locator("#votes")).to_contain_text("overwritten by b@example.com")
    expect(seat.page.locator("#votes")).to_contain_text("not independent")
    seat.picture("task")


def test_gold_and_overwritten_votes_outlive_accounts_and_a_reconnection(office):
    reviewer = Member(office.url, "leaving-reviewer@example.com")
    project = office.project(2)
    project.connect("--annotators", "a@example.com,b@example.com", "--reviewers", reviewer.email)
    submitted, overwritten = project.ids
    for task in project.ids:
        office.a.submit(task, "cat", 3)
        annotation = office.b.submit(task, "dog", 3)["id"]
    wait_until(lambda: len(project.queue(reviewer)) == 2)
    reviewer.submit(submitted, "dog", None)
    reviewer.call("PATCH", f"/api/annotations/{annotation}/", {"result": result("cat", None)})
    wait_until(lambda: project.status()["statuses"]["gold"] == 2)

    def assert_labels_are_intact():
        rows = [(row["label"], row["status"], row["votes"]) for row in project.labels().values()]
        assert rows == [(label, "gold", "a@example.com: cat (3); b@example.com: dog (3)") for label in ("dog", "cat")]

    assert_labels_are_intact()
    office.lead.call("DELETE", f"/api/users/{reviewer.id}/")
    assert project.tasks()[submitted]["annotations"][-1]["completed_by"] is None
    for task in project.ids:  # has it read again
        project.call("PATCH", f"/api/tasks/{task}/", {"meta": {"seen": True}})
    assert_labels_are_intact()
    office.run("disconnect", project.id)
    project.connect("--reviewers", "lead@example.com")
    assert_labels_are_intact()
    assert project.status()["overwritten_tasks"] == [overwritten]


def test_answers_given_again_after_a_deletion_stay_within_the_budget(office):
    project = office.project(4)
    project.connect("--budget", 9, "--price", 1.5, "--annotators", "a@example.com", "--reviewers", "none")
    given = project.finish([office.a])
    wait_until(lambda: project.status()["money"]["spent"] == 6)
    selection = {"selectedItems": {"all": True, "excluded": []}}
    project.call("POST", f"/api/dm/actions?id=delete_tasks_annotations&project={project.id}", selection)
    wait_until(lambda: project.status()["answers"] == 0 and len(project.queue(office.a)) == 2)
    given += project.finish([office.a])
    assert len(given) == 6
    wait_until(lambda: project.status()["money"]["spent"] == 9)
