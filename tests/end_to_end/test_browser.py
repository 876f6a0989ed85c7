import re

from playwright.sync_api import expect

from tests.waiting import wait_until


class Seat:
    """One annotator at their own browser."""

    def __init__(self, browser, project, member, pictures):
        self.project, self.member, self.pictures = project, member, pictures
        self.link = next(person["link"] for person in project.status()["people"] if person["email"] == member.email)
        self.page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
        self.page.set_default_timeout(60_000)
        self.page.goto(self.link)
        self.page.fill("#email", member.email)
        self.page.fill("#password", member.password)
        self.page.click("button[type=submit]")

    def picture(self, name):
        self.page.screenshot(path=self.pictures / f"{name}.png")

    def answer(self, label, stars):
        """Answers the task on screen, which must be the first in this person's tab, and returns its id."""
        first = wait_until(lambda: self.project.queue(self.member))[0]
        expect(self.page.locator(".lsf-richtext")).to_have_text(self.project.tasks()[first]["data"]["text"])
        expect(self.page.locator(".ant-checkbox-checked, .ant-radio-checked, .ant-rate-star-full")).to_have_count(0)
        self.page.locator(f"input[name={label}]").check()
        if stars:
            self.page.locator(".ant-rate-star").nth(stars - 1).click()
        self.picture(f"{self.member.id}-task-{first}")
        with self.page.expect_response(re.compile(rf"/api/tasks/{first}/annotations")):
            self.page.get_by_test_id("bottombar-submit-button").click()
        return first


def test_two_annotators_get_only_their_own_tasks(office, browser, tmp_path):
    project = office.project(30)
    project.connect("--target", 0.99, "--annotators", "a@example.com,b@example.com", "--reviewers", "none")
    assert not set(project.queue(office.a)) & set(project.queue(office.b))

    by_link = Seat(browser, project, office.a, tmp_path)
    by_button = Seat(browser, project, office.b, tmp_path)
    by_button.page.goto(f"{office.url}/projects/{project.id}/data")
    own_tab = by_button.page.get_by_text(office.b.email).first
    own_tab.wait_for()
    by_button.picture("landing")
    own_tab.click()
    button = by_button.page.get_by_role("button", name=re.compile(r"Label 2 Tasks"))
    button.wait_for()
    by_button.picture("tab")
    button.click()

    first = [by_link.answer("cat", 1) for _ in range(2)]
    second = [by_button.answer("dog", None)]
    wait_until(lambda: set(first) & set(project.queue(office.b)))
    # The second opinion opens blank, as `answer` checks, though the other person has answered it.
    while not set(first) & set(second):
        second.append(by_button.answer("dog", None))
        assert len(second) < 10

    tasks = project.tasks()
    for member, answered in ((office.a, first), (office.b, second)):
        theirs = [id for id, task in tasks.items() if member.id in [a["completed_by"] for a in task["annotations"]]]
        assert theirs == sorted(answered)
    wait_until(lambda: project.status()["answers"] == len(first + second))
