"""The ways of a large project, tried on a small one: loading in the background, and top-ups from an old plan."""

import time
from datetime import datetime

from backend.connection import plan
from backend.demo.member import result
from backend.label_studio import project as client
from backend.routing import planning, watcher
from tests.end_to_end.faults.soundness import answer, assert_sound, assigned, store_of
from tests.end_to_end.office import pets
from tests.waiting import wait_until


def test_people_start_while_tasks_load_and_a_restart_resumes(rig, monkeypatch):
    monkeypatch.setattr(client, "PAGE", 4)
    monkeypatch.setattr(plan, "READ_WHOLE", 8)
    done = {"annotations": [{"result": result("cat", 1)}]}
    project = rig.project([{"data": pet} | (done if place % 5 == 0 else {}) for place, pet in enumerate(pets(26))])
    finished, unusual = project.ids[::5], project.ids[-2]
    project.call("PATCH", f"/api/tasks/{unusual}/", {"overlap": 3})
    before = {id: (task["overlap"], task["is_labeled"]) for id, task in project.tasks().items()}
    monkeypatch.setattr(client, "COMMIT_SECONDS", 0)
    pages = iter(range(3))

    class StalledCensus(watcher.Census):
        def step(self):
            if next(pages, None) is not None:
                super().step()

    with monkeypatch.context() as patch:
        patch.setattr(watcher, "Census", StalledCensus)
        changed = datetime.fromisoformat(project.tasks()[unusual]["updated_at"]).timestamp()
        wait_until(lambda: time.time() > changed + 2)  # or the first poll would bring every task
        assert "The rest load while people work" in project.connect("--target", 0.99)
        answered = answer(project, rig.office.a, stars=1)["task"]
        store = store_of(project)
        wait_until(lambda: len(store.tasks()[0]) == 12 and store.task(answered).annotations)
        wait_until(lambda: "while people work: 14 tasks" in rig.office.run("status", project.id))
        assert {project.labels()[id]["status"] for id in finished} == {"review"}
        rig.routers.close()

    read_again = set()

    def note_whole_reads(request):
        reply = rig.proxy.forward(request)
        if request.args.get("fields") == "all":
            read_again.update(task["id"] for task in reply.json["tasks"])
        return reply

    rig.proxy.meddle = note_whole_reads
    rig.start_router()
    assert_sound(project)
    assert project.ids[-1] in read_again and not read_again.intersection(finished[:3])
    assert sorted(store.kept()) == finished
    assert all(project.tasks()[id]["is_labeled"] for id in finished)

    rig.office.run("settle", project.id, unusual, "cat")
    own = rig.office.c.submit(unusual, "cat", 5)
    wait_until(lambda: project.tasks()[unusual]["overlap"] == 1)
    rig.office.c.call("DELETE", f"/api/annotations/{own['id']}/")
    rig.office.run("disconnect", project.id)
    after = {id: (task["overlap"], task["is_labeled"]) for id, task in project.tasks().items()}
    assert after == before | {answered: (1, True)}


def test_queues_are_topped_up_from_an_old_plan(rig, monkeypatch):
    project, a = rig.project(30), rig.office.a
    project.connect("--budget", 12, "--target", 0.99, "--annotators", f"{a.email},b@example.com", "--reviewers", "none")
    answer(project, a, stars=1)
    assert_sound(project)
    plans, standing = [], planning.Standing
    with monkeypatch.context() as patch:
        patch.setattr(planning, "QUICK_SECONDS", 0)
        patch.setattr(planning, "REST_TO_PLANNING", 1e9)
        patch.setattr(planning, "Standing", lambda *parts: plans.append(None) or standing(*parts))
        given, offered = [], set()
        for _ in range(8):
            given.append(answer(project, a, stars=1)["task"])
            wait_until(lambda: store_of(project).task(given[-1]).annotations and len(project.queue(a)) > 1)
            offered.update(pairs := assigned(project.tasks()))
            assert len(pairs) == len(set(pairs)) <= 11 - len(given)
        assert len(plans) <= 2
        assert len({task for task, person in offered if person == a.id}) > 8
    rig.office.run("set", project.id, "--target", 0.98)  # new rules make a new plan at once
    assert_sound(project)
    money = project.status()["money"]
    assert (money["spent"], money["queued"]) == (9, 3)
