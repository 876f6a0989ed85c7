"""Redis unreachable, set back and emptied, and shared by two Label Studios."""

import os
import shlex
import shutil
import signal

import pytest

from backend.doctor.examination import examine
from backend.errors import SurelabelError
from backend.store.connect import open_redis
from tests.end_to_end.faults.rig import Rig
from tests.end_to_end.faults.soundness import answer, assert_sound, assigned, store_of
from tests.waiting import wait_until


def shared_redis(rig):
    return f"unix://{open_redis(rig.office.environment).get_connection_kwargs()['path']}"


def test_redis_is_killed_and_comes_back_without_its_last_writes(rig, tmp_path):
    project, (a, b, c) = rig.project(16), rig.office.team
    project.connect("--budget", 12)
    answer(project, a)
    assert_sound(project)
    folder = rig.office.environment.folder("redis")
    shutil.copytree(folder, tmp_path / "earlier", ignore=shutil.ignore_patterns("socket"))
    answer(project, b, stars=1)  # first, or a's quick pace could draw all the money into their queue
    answer(project, a, stars=1)
    assert_sound(project)

    os.kill(store_of(project).redis.info()["process_id"], signal.SIGKILL)
    c.submit(project.ids[-1], "dog", 5)
    with pytest.raises(SurelabelError, match="Redis failed"):
        rig.office.run("status", REDIS_URL=shared_redis(rig))
    shutil.copytree(tmp_path / "earlier", folder, dirs_exist_ok=True)
    rig.redis_server.ensure_running()
    assert_sound(project)
    assert project.status()["money"]["spent"] == 4


def test_redis_is_emptied(rig, monkeypatch):
    project, office = rig.project(12), rig.office
    project.connect("--target", 0.9, "--price", "a@example.com=2", "--annotators", "a@example.com,b@example.com")
    office.run("set", project.id, "--budget", 6)
    for member in (office.b, office.a):  # the dear one could take the cheap one's money
        answer(project, member)
    assert_sound(project)
    open_redis(office.environment).flushall()

    wait_until(lambda: not assigned(project.tasks()))
    command = (
        f"surelabel connect {project.id} --target 0.9 --budget 6 --price a@example.com=2"
        " --annotators a@example.com,b@example.com"
    )
    assert command in office.run("status")
    assert command in project.status()["problems"]["redis"]
    with monkeypatch.context() as patch:
        for name, value in office.settings.items():
            patch.setenv(name, value)
        assert any(command in finding.fix for finding in examine(None) if not isinstance(finding, int))
    with pytest.raises(SurelabelError, match="Give --budget and --price again"):
        project.connect("--yes")
    assert not assigned(project.tasks())

    office.run(*shlex.split(command)[1:])
    assert_sound(project)
    money = project.status()["money"]
    assert money["spent"] == 3 and 0 < money["queued"] <= 3
    office.run("disconnect", project.id)
    open_redis(office.environment).flushall()
    assert "No project is connected" in office.run("status")


def test_two_projects_and_two_label_studios_on_one_redis(rig, _with_polling, tmp_path):
    with Rig(_with_polling, tmp_path / "other", REDIS_URL=shared_redis(rig)) as other:
        other.start_router()
        neighbour, ours, theirs = rig.project(3), rig.project([]), other.project([])
        while ours.id != theirs.id or ours.settings()["created_at"][:19] == theirs.settings()["created_at"][:19]:
            ours, theirs = (rig.project([]), theirs) if ours.id <= theirs.id else (ours, other.project([]))
        ours.add([{"text": "Ours", "truth": "cat"}] * 4)
        theirs.add([{"text": "Theirs", "truth": "dog"}] * 5)
        projects = neighbour, ours, theirs
        for answers, project in enumerate(projects, 1):
            project.connect()
            for member, task in zip(project.office.team[:answers], project.tasks(), strict=False):
                member.submit(task, "cat", 5)
        for project in projects:
            assert_sound(project)
        assert [project.status()["answers"] for project in projects] == [1, 2, 3]

        # A copy of a Label Studio's database has the very same projects, at another address.
        with pytest.raises(SurelabelError, match="A copy needs a Redis of its own"):
            ours.connect(LABEL_STUDIO_URL=rig.office.url)
        other.office.run("disconnect", theirs.id)
        assert_sound(ours)
