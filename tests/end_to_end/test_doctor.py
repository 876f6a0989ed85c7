import re

import pytest
from redis import Redis
from typer.testing import CliRunner

from backend.cli.main import app
from backend.demo.studio import free_port
from backend.environment import Environment
from backend.serving.redis_probe import PROBES
from backend.store.connect import open_redis
from backend.store.lease import router_paused
from backend.store.registry import find_project
from tests.backend.serving.redis_servers import run_tcp_server
from tests.end_to_end.office import CONFIG
from tests.waiting import wait_until

BY_ADDRESS = CONFIG.replace('value="$text"', 'value="$text" valueType="url"')


def examine(project, **settings):
    """What doctor prints for each check that fails."""
    unset = dict.fromkeys(["REDIS_URL", "SURELABEL_HOST", "SURELABEL_URL", "SURELABEL_MEDIA_HOSTS"])
    environment = unset | project.office.settings | settings
    done = CliRunner().invoke(app, ["doctor", str(project.id)], env=environment, catch_exceptions=False)
    failures = dict(re.findall(r"^FAIL  (.+?)  +(.*\n +Fix: .+)", done.stdout, re.M))
    assert done.exit_code == bool(failures), done.stdout
    return failures


def test_each_fault_is_found_and_its_fix_works(office):
    project = office.project([{"text": f"data:,pet%20{number}"} for number in range(4)], BY_ADDRESS)
    assert list(examine(project)) == ["Project"]
    project.connect()
    assert examine(project) == {}
    assert "personal access token" in examine(project, LABEL_STUDIO_API_KEY="a.b.c")["Token"]

    project.call(
        "PATCH",
        f"/api/webhooks/{project.webhooks()[0]['id']}/",
        {"url": f"{office.backend_url}/webhook", "is_active": False},
    )
    project.update(show_collab_predictions=True)
    (stray,) = project.add([{"text": f"http://127.0.0.1:{free_port()}/pet.txt"}])
    redis = open_redis(Environment(surelabel_data_dir=office.settings["SURELABEL_DATA_DIR"], redis_url=None))
    with router_paused(find_project(redis, project.id, office.url)):  # or it would mend the tab
        project.call("DELETE", f"/api/dm/views/{office.a.tab(project.id)['id']}/")
        before = project.views(), project.webhooks(), project.settings()
        failures = examine(project)
        assert (project.views(), project.webhooks(), project.settings()) == before
    assert list(failures) == ["Config", "Tabs", "Webhook", "Media"]
    assert "Prelabeling" in failures["Config"]
    assert "a@example.com" in failures["Tabs"]
    assert re.search(rf"turned off.\s+Fix: Run `surelabel connect {project.id}`", failures["Webhook"])
    assert "SURELABEL_MEDIA_HOSTS" in failures["Media"]

    project.call("DELETE", f"/api/tasks/{stray}/")
    project.connect()
    wait_until(lambda: not examine(project))


@pytest.mark.parametrize("office", ["polling"], indirect=True)
def test_polling_is_no_fault(office):
    project = office.project(2)
    project.connect()
    assert examine(project) == {}


def test_the_probed_acl_rules_are_sufficient(office, tmp_path):
    """Fails when Surelabel or RQ starts to use a command, key or channel that `doctor` does not probe."""
    rules = {rule for probe in PROBES for rule in (probe.command_rule, probe.resource_rule)}
    with run_tcp_server(tmp_path / "server", f"user limited on >secret resetchannels {' '.join(rules)}") as address:
        limited = office.branch(tmp_path, REDIS_URL=f"redis://limited:secret@{address}")
        limited.start()
        try:
            project = limited.project(6)
            project.connect()
            limited.run("set", project.id, "--budget", 12)
            for member in limited.team:
                task = wait_until(lambda member=member: project.next_task(member))
                member.submit(task["id"], task["data"]["truth"], 5)
            wait_until(lambda: (status := project.status())["answers"] == 3 and status["fits"])
            wait_until(lambda: not examine(project))
            limited.run("backup", tmp_path / "backup")
            limited.run("restore", tmp_path / "backup", "--replace")
            limited.clear()
        finally:
            limited.stop()
        denied = {entry["object"].partition("|")[0] for entry in Redis.from_url(f"redis://{address}").acl_log(128)}
    assert denied <= {"info", "client"}  # redis-py and RQ continue without them
    assert "Traceback" not in limited.log.read_text()
