"""What people do to a project in the middle of a job."""

from backend.demo.member import Member, result
from tests.end_to_end.faults.soundness import answer, assert_sound
from tests.end_to_end.office import CONFIG
from tests.waiting import wait_until


def test_tabs_markers_and_overlaps_are_put_right(rig):
    project, (a, b, c) = rig.project(10), rig.office.team
    project.connect("--max-answers", 1)
    answer(project, a)
    assert_sound(project)
    edited, doubled = b.tab(project.id), a.tab(project.id)
    b.call("PATCH", f"/api/dm/views/{edited['id']}/", {"data": {"title": "Mine", "type": "grid"}})
    c.call("DELETE", f"/api/dm/views/{c.tab(project.id)['id']}/")
    a.call("POST", "/api/dm/views/", {"project": project.id, "data": {"title": doubled["data"]["title"]}})
    everything = {"selectedItems": {"all": True, "excluded": []}}
    project.call("POST", f"/api/dm/actions?id=delete_tasks_predictions&project={project.id}", everything)
    assert_sound(project)
    assert [member.tab(project.id)["id"] for member in (a, b)] == [doubled["id"], edited["id"]]
    assert [len(project.queue(member)) for member in (b, c)] == [2, 2]

    for overlap in (4, 1):
        project.update(maximum_annotations=overlap)
        answer(project, a, stars=1)
        assert_sound(project)


def test_the_config_changes(rig):
    project, (a, b, _) = rig.project(10), rig.office.team
    project.connect("--annotators", f"{a.email},{b.email}")
    answer(project, a, "cat")
    project.update(label_config=CONFIG.replace("</Choices>", '<Choice value="bird"/></Choices>'))
    bird = answer(project, b, "bird")
    assert_sound(project)
    assert project.labels()[bird["task"]]["label"] == "bird"

    rig.routers.close()
    config = CONFIG.replace('<Choice value="dog"/>', '<Choice value="fish"/><Choice value="bird"/>')
    project.update(label_config=config)
    answer(project, a, "fish")
    rig.start_router()
    assert_sound(project)
    assert project.status()["classes"] == {"label": ["cat", "fish", "bird"]}

    project.update(label_config=config.replace('name="label"', 'name="label" perRegion="true"'))
    wait_until(lambda: "The labeling config has changed" in project.status()["problems"].get("router", ""))
    answer(project, b, "cat")
    project.update(label_config=config)
    assert_sound(project)


def test_a_member_joins_and_is_removed(rig):
    project = rig.project(10)
    project.connect("--price", 1)
    newcomer = Member(rig.office.url, f"new{project.id}@example.com")
    try:
        wait_until(lambda: newcomer.tab(project.id) and project.queue(newcomer))
        answer(project, newcomer)
        assert_sound(project)
    finally:
        project.call("DELETE", f"/api/organizations/1/memberships/{newcomer.id}/")
    wait_until(lambda: newcomer.email not in rig.office.run("status", project.id))
    assert_sound(project)
    assert project.status()["money"]["spent"] == 1


def test_a_deleted_project_troubles_no_other(rig):
    deleted, other = rig.project(4), rig.project(8)
    for project in (deleted, other):
        project.connect()
    answer(deleted, rig.office.a)
    assert_sound(deleted)
    deleted.call("DELETE", f"/api/projects/{deleted.id}/")
    wait_until(lambda: "has no project" in deleted.status()["problems"].get("router", ""))
    answer(other, rig.office.a)
    assert_sound(other)
    assert "gone from Label Studio" in rig.office.run("disconnect", deleted.id)
    assert not deleted.status()["connected"]
    assert sum(int(row["answers"]) for row in deleted.labels().values()) == 1


def test_a_postponed_task_comes_back_though_someone_else_has_opened_it(rig):
    project, (a, b, _) = rig.project(2), rig.office.team
    project.connect("--annotators", b.email, "--reviewers", "none", "--max-answers", 1)
    task = project.next_task(b)["id"]  # which leaves b's lock on it for a day
    rig.office.run("set", project.id, "--annotators", a.email)
    wait_until(lambda: a.tab(project.id) and len(project.queue(a)) == 2)
    a.call("POST", f"/api/tasks/{task}/drafts", {"result": result("cat", None), "was_postponed": True})
    assert answer(project, a)["task"] != task

    assert answer(project, a)["task"] == task
    assert_sound(project)
    assert all(task["is_labeled"] for task in project.tasks().values())


def test_a_late_answer_to_a_withdrawn_task_counts_and_is_the_last(rig):
    project, (a, b, c) = rig.project(12), rig.office.team
    project.connect("--budget", 6)
    on_screen = {member: project.next_task(member)["id"] for member in (b, c)}
    for _ in range(6):
        answer(project, a)
    assert_sound(project)
    assert project.status()["money"]["spent"] == 6

    for member, task in on_screen.items():
        member.submit(task, "cat", 5)
    assert_sound(project)
    assert (project.status()["answers"], project.status()["money"]["spent"]) == (8, 8)
    assert not any(map(project.next_task, rig.office.team))
