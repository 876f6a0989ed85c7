"""What the controls report, checked against the tabs of a real Label Studio."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from backend.errors import SurelabelError
from tests.end_to_end.office import CONFIG
from tests.waiting import wait_until

SECOND_QUESTION = '<Choices name="age" toName="item"><Choice value="young"/><Choice value="old"/></Choices></View>'


def test_pin_and_resume_report_what_the_tabs_hold(office):
    project, a = office.project(12), office.a
    project.connect("--budget", 2, "--annotators", a.email)
    answered = {task_id for task_id, _ in project.finish([a])}
    wait_until(lambda: project.status()["money"]["spent"] == 2)
    task_id = max(set(project.ids) - answered)
    with pytest.raises(SurelabelError, match="the budget is spent"):
        office.run("pin", project.id, task_id, a.email)
    assert "The budget of 1 is below the 2 already spent" in office.run("set", project.id, "--budget", 1)
    assert "was not paused.\nThey get no work." in office.run("resume", project.id, a.email)
    assert project.queue(a) == []

    office.run("set", project.id, "--budget", 50)
    assert "It is in their queue." in office.run("pin", project.id, task_id, a.email)
    wait_until(lambda: task_id in project.queue(a))
    assert f"pinned to them: task {task_id}." in office.run("pause", project.id, a.email)
    wait_until(lambda: project.queue(a) == [])
    assert "is resumed. Their queue has" in office.run("resume", project.id, a.email)
    wait_until(lambda: task_id in project.queue(a))


def test_undo_reports_that_a_reviewers_gold_stays(office):
    project = office.project(6)
    project.connect("--qualification", 1)
    (task_id,) = project.queue(office.lead)
    office.lead.submit(project.next_task(office.lead)["id"], "cat", 5)
    wait_until(lambda: project.status()["statuses"]["gold"] == 1)
    assert "You had not settled" in office.run("settle", project.id, task_id, "--undo")
    office.run("settle", project.id, task_id, "dog")
    assert project.labels()[task_id]["label"] == "dog"
    assert "It stays gold" in office.run("settle", project.id, task_id, "--undo")
    assert [project.labels()[task_id][column] for column in ("label", "status")] == ["cat", "gold"]


def test_the_dashboards_buttons_report_their_result(office, browser):
    project = office.project(12, CONFIG.replace("</View>", SECOND_QUESTION))
    project.connect("--cap", f"{office.b.email}=0")
    task_id, page = project.ids[0], browser.new_page()
    page.goto(office.run("dashboard", project.id).strip())
    page.goto(f"{office.backend_url}/dashboard/projects/{project.id}/tasks/{task_id}")

    def click_button(name, expected):
        page.get_by_role("button", name=name, exact=True).click()
        expect(page.get_by_role("status")).to_contain_text(expected)

    page.get_by_label("Person").select_option(office.b.email)
    click_button("Pin", "has reached their cap of 0 answers. Raise the cap.")
    page.get_by_label("Person").select_option(office.a.email)
    click_button("Pin", "It is in their queue.")
    wait_until(lambda: task_id in project.queue(office.a))
    click_button("Unpin", "is no longer pinned")
    page.get_by_label("dog").check()
    click_button("Settle", "partly settled, as label: dog. Not settled: age. The task is open.")
    page.get_by_label("old").check()
    click_button("Settle", "is settled as label: dog; age: old.")
    wait_until(lambda: not any(task_id in project.queue(member) for member in office.team))
    click_button("Take my label back", "It is open.")
    page.get_by_role("link", name="People", exact=True).click()
    click_button(f"Pause {office.b.email}", "is paused.")
    click_button(f"Resume {office.b.email}", "They get no work.")


def test_logout_holds_across_a_restart(office, tmp_path):
    server = office.branch(tmp_path)

    def log_in():
        reply = httpx.post(f"{url}/login", data={"password": server.environment.password()})
        return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}

    url = f"{server.backend_url}/dashboard"
    server.start()
    try:
        revoked, active = log_in(), log_in()
        token = re.search(r'name="token" value="(.+?)"', httpx.get(f"{url}/projects", headers=revoked).text)[1]
        assert httpx.post(f"{url}/logout", data={"token": token}, headers=revoked).status_code == 303
        server.stop()
        server.start()
        assert [httpx.get(f"{url}/projects", headers=cookie).status_code for cookie in (revoked, active)] == [401, 200]
    finally:
        server.stop()
