import pytest

from backend.web.views.tasks import PAGE


@pytest.fixture
def call(stranger, environment):
    def call(method, path="", body=None, code=200):
        headers = {"Authorization": f"Bearer {environment.password()}"}
        reply = stranger.open(f"/api/projects/7{path}", method=method, json=body, headers=headers)
        assert reply.status_code == code, reply.text
        return reply.json

    return call


def test_it_gives_the_figures(call, stage):
    stage()
    statuses = call("GET")["summary"]["statuses"]
    assert (statuses["gold"], sum(statuses.values())) == (25, 80)
    assert call("GET", "/history")["history"][-1]["statuses"] == statuses
    insights = call("GET", "/insights")["insights"]
    assert sum(band["checks"] for band in insights["questions"][0]["calibration"]) == 25
    assert (insights["savings"]["answers"], insights["savings"]["reviews"]) == (180, 25)
    assert call("GET", "/health")["level"] == "failing"


def test_tasks_come_in_pages_and_those_in_review_least_certain_first(call, stage):
    stage(target=0.999, checks=0)
    pages = [call("GET", f"/tasks?page={page}") for page in range(1, 6)]
    assert [task["id"] for page in pages for task in page["tasks"]] == list(range(1, 81))
    assert (pages[0]["pages"], len(pages[0]["tasks"])) == (4, PAGE)
    in_review = call("GET", "/tasks?status=review")["tasks"]
    certainties = [task["questions"]["label"]["certainty"] for task in in_review]
    assert certainties == sorted(certainties) != certainties[::-1]
    assert in_review[0]["questions"]["label"]["why"] == "nobody left"
    assert [vote["kind"] for vote in in_review[0]["votes"]] == ["vote"] * 3
    assert in_review[0]["link"] == f"http://127.0.0.1:1/projects/7/data?task={in_review[0]['id']}"


def test_each_control_replies_with_its_effect(call, stage, routed):
    with routed(stage(answered=0)):
        changed = call("PATCH", "/settings", {"budget": 40, "caps": {"simulated-1@example.com": 9}})
        assert (changed["in_effect"], changed["settings"]["caps"]) == (True, {"simulated-1@example.com": 9})
        assert call("GET")["summary"]["money"]["budget"] == 40
        assert call("PUT", "/people/simulated-2@example.com/pause")["settings"]["paused"] == ["simulated-2@example.com"]
        assert call("DELETE", "/people/simulated-2@example.com/pause")["settings"]["paused"] == []
        pinned = call("PUT", "/tasks/3/pin", {"person": "simulated-3@example.com"})["task"]
        assert pinned["queued_for"] == [pinned["pinned_to"]] == ["simulated-3@example.com"]
        assert call("DELETE", "/tasks/3/pin")["task"]["pinned_to"] is None
        assert call("PUT", "/tasks/3/label", {"label": ["dog"]})["task"]["status"] == "gold"
        assert call("DELETE", "/tasks/3/label")["task"]["status"] == "open"


def test_bad_input_is_named_and_changes_nothing(call, stage):
    store = stage(answered=0).store
    before = store.revision()
    for method, path, body, code, named in [
        ("PATCH", "/settings", {"budget": 5, "target": 2}, 400, "The target is 2"),
        ("PATCH", "/settings", {"seed": 2}, 400, '"seed" cannot be set'),
        ("PATCH", "/settings", {"reviewers": "reviewer@example.com"}, 400, "reviewers"),
        ("PATCH", "/settings", [1], 400, "body"),
        ("PUT", "/people/z@example.com/pause", None, 400, "nobody named"),
        ("PUT", "/tasks/3/pin", {}, 400, "person"),
        ("PUT", "/tasks/3/label", {"label": ["cow"]}, 400, '"cow" is no label'),
        ("PUT", "/tasks/3/label", {"label": "dog"}, 400, "label: "),
        ("PUT", "/tasks/999/label", {"label": ["dog"]}, 404, "no task 999"),
        ("GET", "/labels?format=xml", None, 400, 'no format "xml"'),
    ]:
        assert named in call(method, path, body, code)["error"]
    assert store.revision() == before
