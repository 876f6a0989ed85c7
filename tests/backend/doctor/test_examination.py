import pytest

from backend.demo.studio import free_port
from backend.doctor.examination import examine
from backend.doctor.findings import failed_with
from tests.backend.serving.redis_servers import run_tcp_server


@pytest.fixture
def findings(monkeypatch, tmp_path):
    """With nothing running."""

    def run(**settings):
        given = {
            "LABEL_STUDIO_URL": f"http://127.0.0.1:{free_port()}",
            "LABEL_STUDIO_API_KEY": "token",
            "REDIS_URL": "",
            "SURELABEL_HOST": "",
            "SURELABEL_DATA_DIR": str(tmp_path),
            "SURELABEL_PORT": str(free_port()),
        }
        for name, value in (given | settings).items():
            monkeypatch.setenv(name, value)
        return {finding.check: finding for finding in examine(None)}

    return run


def test_it_carries_on_past_failures(findings):
    assert {check: finding.verdict for check, finding in findings().items()} == {
        "Label Studio": "FAIL",
        "Token": "skip",
        "Server": "FAIL",
        "Redis": "ok",
        "Workers": "FAIL",
        "Projects": "note",
    }


def test_a_redis_that_is_down_is_named_without_its_password(findings):
    found = findings(REDIS_URL=f"redis://:hidden@127.0.0.1:{free_port()}")
    assert "REDIS_URL" in found["Redis"].fix
    assert "hidden" not in str(found)


def test_a_redis_without_an_append_only_file_fails(findings, redis):
    redis.config_set("appendonly", "no")
    found = findings(REDIS_URL=f"unix://{redis.get_connection_kwargs()['path']}")
    redis.config_set("appendonly", "yes")
    assert "appendonly yes" in found["Redis"].fix


@pytest.mark.parametrize(
    ("options", "verdict", "expected", "workers_verdict"),
    [
        (["maxmemory 100mb", "maxmemory-policy volatile-ttl"], "FAIL", "`noeviction`", "FAIL"),
        (["user default on >hunter2 ~* resetchannels +@all"], "FAIL", "&rq:*", "skip"),
        (["user default on >hunter2 ~* &* +@all -pubsub"], "FAIL", "+pubsub|channels", "skip"),
        (["user default on >hunter2 ~* &* +@all -@dangerous"], "note", "INFO is hidden", "FAIL"),
    ],
)
def test_a_redis_problem_is_reported_with_its_fix(findings, tmp_path, options, verdict, expected, workers_verdict):
    password = [] if options[0].startswith("user") else ["requirepass hunter2"]
    with run_tcp_server(tmp_path / "server", *password, *options) as address:
        found = findings(REDIS_URL=f"redis://:hunter2@{address}")
    assert (found["Redis"].verdict, found["Workers"].verdict) == (verdict, workers_verdict)
    assert expected in found["Redis"].text + found["Redis"].fix
    assert "hunter2" not in str(found)


def test_a_password_that_redis_echoes_is_not_printed(findings, tmp_path):
    with run_tcp_server(tmp_path / "server", "requirepass hunter2", 'rename-command HELLO ""') as address:
        found = findings(REDIS_URL=f"redis://:hunter2@{address}?protocol=3")
    assert "HELLO" in found["Redis"].text
    assert "hunter2" not in str(found)


def test_a_bad_variable_is_a_finding(findings):
    assert findings(SURELABEL_PORT="nine")["Environment"].text.startswith("SURELABEL_PORT")


def test_an_errors_last_sentence_is_its_fix():
    assert failed_with("Media", "a.png is lost. It was there. Put it back.")[2:] == (
        "a.png is lost. It was there.",
        "Put it back.",
    )
