import csv
import re

import httpx

from tests.waiting import wait_until


def test_a_pin_on_the_dashboard_reaches_label_studio(office):
    project = office.project([{"text": f"<b>Pet</b> number {number}"} for number in range(8)])
    project.connect("--annotators", "a@example.com,b@example.com")
    task = next(id for id in project.ids if id not in project.queue(office.a))
    page = f"/projects/{project.id}/tasks/{task}"
    with httpx.Client(base_url=f"{office.backend_url}/dashboard", follow_redirects=True, timeout=60) as lead:
        assert "How far are we?" in lead.get(office.run("dashboard", project.id).strip()).text
        wait_until(lambda: f"&lt;b&gt;Pet&lt;/b&gt; number {project.ids.index(task)}" in lead.get(page).text)

        token = re.search(r'name="token" value="(.+?)"', lead.get(page).text)[1]
        lead.post(f"{page}/pin", data={"token": token, "person": office.a.email})
        wait_until(lambda: task in project.queue(office.a))
        assert "You pinned it to them." in lead.get(page).text

        labels = csv.DictReader(lead.get(f"/projects/{project.id}/labels").text.splitlines())
        assert [int(row["task"]) for row in labels] == project.ids
