"""Each limit takes what is just within it, and refuses the rest."""

import json
import resource
from dataclasses import replace

import pytest

from backend.errors import SurelabelError
from backend.files.limits import check_memory, get_memory_limit
from backend.label_studio.config_tags import DEEPEST_TAG, LONGEST_CONFIG
from backend.label_studio.labeling_config import parse_form
from backend.store.settings import LARGEST_TEAM
from backend.web.app import LARGEST_BODY, create_app
from benchmarks.datasets import simulate
from tests.backend import builders as build


@pytest.fixture
def post(redis):
    client = create_app(redis, "secret").test_client()
    return lambda **request: client.post("/webhook", headers={"Authorization": "Bearer secret"}, **request)


def test_request_size(post):
    reply = post(data=b"{}", environ_overrides={"CONTENT_LENGTH": str(LARGEST_BODY + 1)})
    assert (reply.status_code, reply.json["error"]) == (413, "body: larger than the limit of 256 MiB.")


@pytest.mark.parametrize(("levels", "status"), [(199, 200), (201, 400), (100_000, 400)])
def test_json_nesting(post, levels, status):
    body = json.dumps({"action": "PROJECT_UPDATED", "project": build.PROJECT, "task": "here"})
    assert post(data=body.replace('"here"', "[" * levels + "]" * levels)).status_code == status


def test_xml_nesting():
    def nested(views):
        return "<View>" * views + build.CONFIG + "</View>" * views

    assert parse_form(nested(DEEPEST_TAG - 3)).names == ["label"]
    with pytest.raises(SurelabelError, match=f"more than {DEEPEST_TAG} deep"):
        parse_form(nested(DEEPEST_TAG - 2))


def test_xml_size():
    assert parse_form(build.CONFIG.ljust(LONGEST_CONFIG)).names == ["label"]
    with pytest.raises(SurelabelError, match=f"the limit is {LONGEST_CONFIG:,}"):
        parse_form(build.CONFIG.ljust(LONGEST_CONFIG + 1))


def test_team_size():
    members = {person: f"{person}@example.com" for person in range(1, LARGEST_TEAM + 2)}
    assert len(build.settings(annotators=list(members)[1:]).people(members)) == LARGEST_TEAM
    with pytest.raises(SurelabelError, match="Name those who work with --annotators"):
        build.settings().people(members)


@pytest.fixture
def set_memory_limits(monkeypatch, tmp_path):
    def set_limits(address_space=resource.RLIM_INFINITY, cgroup="max"):
        (tmp_path / "memory.max").write_text(f"{cgroup}\n")
        monkeypatch.setattr("backend.files.limits.CGROUP_LIMIT_PATHS", (tmp_path / "missing", tmp_path / "memory.max"))
        monkeypatch.setattr("resource.getrlimit", lambda kind: (address_space, resource.RLIM_INFINITY))

    return set_limits


def test_the_memory_limit_is_the_lowest_that_applies(set_memory_limits):
    set_memory_limits()
    assert get_memory_limit()[1] == "physical memory"
    set_memory_limits(address_space=2000, cgroup=3000)
    assert get_memory_limit() == (2000, "ulimit -v")
    set_memory_limits(address_space=2000, cgroup=1000)
    assert get_memory_limit() == (1000, "the container's memory limit")


def test_a_job_beyond_the_memory_limit_is_refused(set_memory_limits):
    set_memory_limits(address_space=2 * 2**30)
    check_memory([replace(simulate([0.8] * 3, 5000, 100).job, annotators=2000)], None, "default")
    with pytest.raises(SurelabelError, match=r"limit is 2\.0 GiB \(ulimit -v\).* 150,000 answers and 300 classes"):
        check_memory([replace(simulate([0.8] * 3, 50_000).job, classes=300)], None)
