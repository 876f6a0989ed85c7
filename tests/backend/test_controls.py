import pytest
from typer.testing import CliRunner

from backend.cli.main import app
from backend.cli.rule_flags import rule_changes
from backend.controls import Controls
from backend.errors import SurelabelError
from backend.rules import Rules
from backend.store.project import ProjectStore
from backend.store.registry import record_project
from tests.backend import builders as build

MEMBERS = {1: "lead@example.com", 2: "a@example.com", 3: "B@example.com"}


@pytest.fixture
def controls(redis):
    store = ProjectStore(redis, build.UID)
    store.save_members(MEMBERS)
    store.save_settings(build.settings(reviewers=[1]))
    store.save_tasks([build.task(5, build.annotation(2))], [], 0)
    return Controls(store)


def test_prices_change_only_for_those_named(controls):
    controls.change(rule_changes({"price": ["a@example.com=2", "b@EXAMPLE.com = 3", "0.5"], "budget": "40"}))
    controls.change(rule_changes({"price": ["a@example.com=none"], "cap": ["100"]}))
    terms = controls.store.settings().options.terms(list(MEMBERS.values()), ["lead@example.com"])
    assert (terms.prices.tolist(), terms.budget, terms.caps.tolist()) == ([0, 0.5, 3], 40, [float("inf"), 100, 100])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"budget": "-5"}, 'budget is "-5"'),
        ({"budget": "1,000"}, 'budget is "1,000"'),
        ({"budget": float("inf")}, "budget is inf"),
        ({"budget": True}, "budget is True"),
        ({"price": "nan"}, 'price is "nan"'),
        ({"prices": {"a@example.com": "$2"}}, r'price of a@example.com is "\$2"'),
        ({"prices": {"z@example.com": 2}}, 'nobody named "z@example.com"'),
        ({"prices": 3}, "prices is 3"),
        ({"caps": {"a@example.com": 1.5}}, "cap of a@example.com is 1.5"),
        ({"price": 1, "price_by_accuracy": 2}, "exclude each other"),
        ({"target": None}, "target is missing"),
        ({"reviewers": ["z@example.com"]}, "z@example.com is not a member"),
        ({"reviewers": "a@example.com"}, "reviewers"),
        ({"annotators": []}, "--annotators is empty"),
        ({"colour": 1}, '"colour" cannot be set'),
    ],
)
def test_a_bad_value_is_named_and_nothing_changes(controls, changes, message):
    before = controls.store.settings(), controls.store.revision()
    with pytest.raises(SurelabelError, match=message):
        controls.change({"max_answers": 3} | changes)
    assert (controls.store.settings(), controls.store.revision()) == before


def test_an_unknown_strategy_is_named():
    assert Rules().changed({"strategy": "BMO"}, []).strategy == "bmo"
    with pytest.raises(SurelabelError, match=r'strategy is "best". Give one of default, bmo'):
        Rules().changed({"strategy": "best"}, [])


@pytest.mark.parametrize(
    "text", ["annotator,price,cap\na,0.125,\nb,1200,50\n", "\ufeffAnnotator;Price;Cap\n\na;0,125;\nb;1200,00 €;50\n"]
)
def test_prices_come_from_a_table(tmp_path, text):
    (path := tmp_path / "prices.csv").write_text(text)
    assert rule_changes({"prices": path}) == {"prices": {"a": 0.125, "b": 1200}, "caps": {"b": 50}}


def test_someone_who_takes_a_role_leaves_the_other(controls):
    controls.change({"annotators": ["lead@example.com", "a@example.com", "b@example.com"]})
    assert controls.store.settings().team(MEMBERS)[:2] == ([1, 2, 3], [])
    controls.change({"reviewers": ["A@example.com"]})
    assert controls.store.settings().team(MEMBERS)[:2] == ([1, 3], [2])


def test_decisions_are_checked_and_can_be_taken_back(controls):
    controls.pause("b@example.com")
    for refused, message in [
        (lambda: controls.pin(5, "a@example.com"), "has answered or skipped"),
        (lambda: controls.pin(5, "b@example.com"), "is paused"),
        (lambda: controls.pin(6, "b@example.com"), "no task 6"),
        (lambda: controls.settle(5, {"label": ["cow"]}), "one of: cat, dog"),
        (lambda: controls.settle(5, {"label": ["cat", "dog"]}), "one of: cat, dog"),
        (lambda: controls.settle(5, {"pet": ["cat"]}), 'no question "pet"'),
    ]:
        with pytest.raises(SurelabelError, match=message):
            refused()
    controls.pause("b@example.com", paused=False)
    controls.settle(5, {"label": ["dog"]})
    controls.pin(5, "b@example.com")
    decisions = controls.store.settings().decisions
    assert (decisions.paused, decisions.pins, decisions.settled) == ([], {5: 3}, {5: {"label": ("dog",)}})
    controls.settle(5, None)
    controls.pin(5, None)
    assert controls.store.settings().decisions == build.settings().decisions


def test_two_changes_at_once_both_hold(controls):
    rival = iter([lambda: Controls(controls.store).pause("a@example.com")])

    def raise_target(settings):
        next(rival, lambda: None)()
        settings.options.target = 0.99
        return settings

    controls.store.update_settings(raise_target)
    settings = controls.store.settings()
    assert (settings.options.target, settings.decisions.paused) == (0.99, [2])


def test_set_without_a_flag_only_shows(controls, monkeypatch):
    record_project(controls.store.redis, build.UID)
    monkeypatch.setenv("REDIS_URL", f"unix://{controls.store.redis.get_connection_kwargs()['path']}")
    monkeypatch.setenv("LABEL_STUDIO_URL", build.settings().studio_url)
    revision, shown = controls.store.revision(), CliRunner().invoke(app, "set 7", catch_exceptions=False).stdout
    assert "Target" in shown and "takes effect" not in shown
    assert controls.store.revision() == revision
    assert "takes effect when the router next runs" in CliRunner().invoke(app, "set 7 --budget 5").stdout
