"""The real processes of `surelabel serve`: killed, suspended and doubled."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from backend.serving.archive import read_archive
from backend.serving.backup_files import list_backups
from backend.serving.supervisor import is_serving
from backend.store.connect import open_redis
from tests.end_to_end.faults.soundness import answer, assert_sound, assigned, store_of
from tests.waiting import wait_until


def children(office):
    """Command lines by process id."""
    listing = subprocess.run(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], capture_output=True, text=True, check=True)
    rows = (line.split(maxsplit=2) for line in listing.stdout.splitlines())
    return {int(id): command for id, parent, command in rows if int(parent) == office.server.pid}


def test_kill_9_of_each_process_and_of_redis(office):
    project = office.project(30)
    project.connect("--price", 1)
    count = len(children(office))
    assert count == 5
    for turn, child in enumerate(children(office)):
        answer(project, office.team[turn % 3], stars=2)
        if child in children(office):  # a worker ends by itself when Redis does
            os.kill(child, signal.SIGKILL)
        wait_until(lambda child=child: child not in (now := children(office)) and len(now) == count)
        wait_until(lambda: is_serving(office.environment))
    fits = project.status()["fits"]
    answer(project, office.a)
    assert_sound(project)
    wait_until(lambda: project.status()["fits"] > fits)
    assert project.status()["money"]["spent"] == count + 1


def test_two_of_every_process_keep_the_budget(office, tmp_path):
    project = office.project(40)
    project.connect("--budget", 21, "--target", 0.99)
    socket = open_redis(office.environment).get_connection_kwargs()["path"]
    second = office.branch(
        tmp_path, REDIS_URL=f"unix://{socket}", SURELABEL_DATA_DIR=office.settings["SURELABEL_DATA_DIR"]
    )
    given = []

    def take_turn(member):
        if task := project.next_task(member):
            member.submit(task["id"], task["data"]["truth"], 3)
            given.append((task["id"], member.id))

    def work_until(answers):
        def work():
            with ThreadPoolExecutor() as pool:
                list(pool.map(take_turn, office.team))
            pairs = assigned(project.tasks())
            assert len(pairs) == len(set(pairs))
            return len(given) >= answers

        wait_until(work, timeout_seconds=180)

    (leading,) = (id for id, command in children(office).items() if "router" in command)
    second.start()
    try:
        work_until(6)
        os.kill(leading, signal.SIGSTOP)  # it wakes without its lease, and with queues that are long gone
        try:
            work_until(12)
            wait_until(lambda: store_of(project).summary().answers == len(given))
        finally:
            os.kill(leading, signal.SIGCONT)
        work_until(21)
        assert_sound(project)
    finally:
        second.stop()
    assert len(set(given)) == len(given) == project.status()["money"]["spent"] == 21
    assert "Traceback" not in second.log.read_text()


def test_a_lost_redis_comes_back_from_the_automatic_backup_with_later_reviews(office, tmp_path):
    office = office.branch(tmp_path)
    office.start()
    try:
        project = office.project(2)
        project.connect("--annotators", "a@example.com,b@example.com", "--price", 2, "--budget", 20)
        office.run("set", project.id, "--budget", 30)
        wait_until(lambda: read_backed_up_budgets(office) == [30])
        for task in project.ids:
            office.a.submit(task, "cat", 3)
            office.b.submit(task, "dog", 3)
        wait_until(lambda: len(project.queue(office.lead)) == 2)
        office.lead.submit(project.ids[0], "dog", None)
        wait_until(lambda: project.status()["statuses"]["gold"] == 1)
        office.crash()
        ((backup_path, *_),) = list_backups(office.environment).values()
        assert "asked" not in read_archive(backup_path).projects[backup_path.parent.name].sets
        shutil.rmtree(office.environment.folder("redis"))
        office.lead.submit(project.ids[1], "cat", None)

        office.start()
        assert "Run `surelabel restore`" in office.run("status")
        office.run("restore")
        wait_until(lambda: project.status().get("statuses", {}).get("gold") == 2)
        assert [row["label"] for row in project.labels().values()] == ["dog", "cat"]
        assert [project.status()["money"][name] for name in ("budget", "spent")] == [30, 8]
        office.clear()
    finally:
        office.stop()


def read_backed_up_budgets(office):
    archives = (read_archive(paths[0]) for paths in list_backups(office.environment).values())
    snapshots = (snapshot for archive in archives for snapshot in archive.projects.values())
    return [json.loads(snapshot.strings["settings"])["options"]["budget"] for snapshot in snapshots]
