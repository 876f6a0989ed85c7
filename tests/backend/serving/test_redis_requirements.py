import re
from contextlib import ExitStack
from pathlib import Path

import pytest
from redis import Redis

from backend.demo.studio import free_port
from backend.serving.parts import Part
from backend.serving.redis_probe import PROBES
from backend.serving.redis_requirements import inspect_redis
from tests.backend.serving.redis_servers import run_tcp_server
from tests.waiting import wait_until

ALL_PARTS = set(Part)
HIDDEN_SETTINGS = ['rename-command INFO ""', 'rename-command CONFIG ""']


@pytest.fixture
def start_redis(tmp_path):
    with ExitStack() as stack:

        def start(*options):
            address = stack.enter_context(run_tcp_server(tmp_path / "redis", *options))
            return Redis.from_url(f"redis://{address}", socket_timeout=30)

        yield start


@pytest.fixture
def connect_with_acl(redis):
    """Return a function that connects as a user with all rights, modified by the given rules."""

    def connect(rules):
        redis.execute_command(*f"ACL SETUSER limited reset on >secret ~* &* +@all {rules}".split())
        return Redis.from_url(f"unix://limited:secret@{redis.get_connection_kwargs()['path']}")

    yield connect
    redis.acl_deluser("limited")


def test_a_suitable_server_has_no_problem_and_is_not_written_to(redis):
    change_count = redis.info()["rdb_changes_since_last_save"]
    assert inspect_redis(redis) == ([], True)
    assert redis.info()["rdb_changes_since_last_save"] == change_count
    assert redis.set("answer", "cat") and redis.get("answer") == b"cat"  # no transaction is left open


@pytest.mark.parametrize("options", [[], ['rename-command HELLO ""', 'rename-command CLIENT ""']])
def test_hidden_settings_are_no_problem(start_redis, options):
    assert inspect_redis(start_redis(*HIDDEN_SETTINGS, *options)) == ([], False)


@pytest.mark.parametrize("hidden", [[], HIDDEN_SETTINGS], ids=["with INFO", "without INFO"])
@pytest.mark.parametrize(
    ("options", "expected", "blocked_parts"),
    [
        (["cluster-enabled yes", "cluster-port {port}"], "cluster mode", ALL_PARTS),
        (["replicaof 127.0.0.1 {port}"], "read-only replica", ALL_PARTS),
        (['rename-command EVALSHA ""'], "commands EVALSHA", {Part.ROUTER}),
        (["maxmemory 1"], "reached its `maxmemory`", set()),
        (["min-replicas-to-write 1"], "NOREPLICAS", set()),
    ],
)
def test_a_server_that_rejects_commands_is_detected(start_redis, options, expected, blocked_parts, hidden):
    redis = start_redis(*(option.format(port=free_port()) for option in options), *hidden)
    (problem,) = inspect_redis(redis).problems
    assert expected in problem.message
    assert problem.blocked_parts == blocked_parts


def test_a_cluster_with_every_slot_is_detected(start_redis):
    redis = start_redis("cluster-enabled yes", f"cluster-port {free_port()}")
    redis.execute_command("CLUSTER", "ADDSLOTS", *range(16384))
    wait_until(lambda: "ok" in str(redis.execute_command("CLUSTER INFO")["cluster_state"]))
    (problem,) = inspect_redis(redis).problems
    assert "cluster mode" in problem.message


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["maxmemory 100mb", "maxmemory-policy volatile-lru"], "evicts leases and jobs"),
        (["maxmemory 100mb", "maxmemory-policy allkeys-lfu"], "evicts any key"),
        (["appendonly no"], "append-only file is off"),
        (["replicaof 127.0.0.1 {port}", "replica-read-only no"], "is a replica"),
    ],
)
def test_a_risk_of_data_loss_blocks_no_part(start_redis, options, expected):
    (problem,) = inspect_redis(start_redis(*(option.format(port=free_port()) for option in options))).problems
    assert expected in problem.message
    assert not problem.blocked_parts


def test_an_eviction_policy_without_a_memory_limit_is_no_problem(start_redis):
    assert inspect_redis(start_redis("maxmemory-policy volatile-lru")).problems == []


@pytest.mark.parametrize(("version", "is_supported"), [("6.0.16", False), ("6.2.0", True), ("10.0.1", True)])
def test_the_minimum_version_is_6_2(redis, monkeypatch, version, is_supported):
    info = redis.info() | {"redis_version": version}
    monkeypatch.setattr(Redis, "info", lambda _: info)
    expected = [] if is_supported else [(f"Redis {version} is older than 6.2.", ALL_PARTS)]
    assert [(problem.message, problem.blocked_parts) for problem in inspect_redis(redis).problems] == expected


@pytest.mark.parametrize(
    ("rules", "missing", "blocked_parts"),
    [
        ("resetchannels", "&rq:* &surelabel:*", {Part.WORKER}),
        ("resetchannels &rq:*", "&surelabel:*", set()),
        ("resetkeys ~surelabel:*", "~rq:*", {Part.ROUTER, Part.WORKER}),
        ("resetkeys ~rq:*", "~surelabel:*", ALL_PARTS),
        ("-@scripting", "+script|load +evalsha", {Part.ROUTER}),
        ("-multi", "+multi", ALL_PARTS),
        ("-exec", "+exec", ALL_PARTS),
        ("-scan -@dangerous", "+scan", set()),
    ],
)
def test_missing_acl_rules_are_named_and_the_hint_works(redis, connect_with_acl, rules, missing, blocked_parts):
    client = connect_with_acl(rules)
    (problem,) = inspect_redis(client).problems
    assert f"`ACL SETUSER <user> {missing}`" in problem.hint
    assert problem.blocked_parts == blocked_parts
    assert redis.keys() == []
    redis.execute_command("ACL SETUSER", "limited", *missing.split())
    assert inspect_redis(client).problems == []


def test_the_documented_acl_rules_are_sufficient(connect_with_acl):
    manual = (Path(__file__).parents[3] / "docs" / "deployment.md").read_text()
    rules = re.search(r"^ACL SETUSER surelabel on >PASSWORD (.+)", manual, re.MULTILINE)[1]
    assert inspect_redis(connect_with_acl(f"resetkeys resetchannels -@all {rules}")) == ([], True)


def test_every_probed_command_is_reported_when_denied(connect_with_acl):
    for rule in {probe.command_rule for probe in PROBES}:
        (problem,) = inspect_redis(connect_with_acl(f"-{rule[1:].partition('|')[0]}")).problems
        assert problem.message == f"The Redis user lacks the ACL rules {rule}."
