"""Label Studio slow, down, restarting, busy or faulty, and the token refused."""

import itertools
import threading

import pytest
from werkzeug import Response

from backend.errors import SurelabelError
from backend.label_studio import session
from tests.end_to_end.faults.soundness import answer, assert_sound, assigned, store_of
from tests.waiting import wait_until


def problem(project):
    return project.status()["problems"].get("router", "")


def test_slow_and_then_down(rig):
    project, (a, b, _) = rig.project(12), rig.office.team
    project.connect()
    waiting, let_through = threading.Event(), threading.Event()

    def stall_writes(request):
        if request.method != "GET":
            waiting.set()
            let_through.wait()

    rig.proxy.meddle = stall_writes
    try:
        answer(project, a)
        assert waiting.wait(90)
        answer(project, b, stars=1)
        answer(project, a, stars=1)
    finally:
        let_through.set()
    assert_sound(project)

    rig.proxy_up.close()
    answer(project, a)
    wait_until(lambda: "Cannot reach Label Studio" in problem(project))
    answer(project, b)
    rig.open_proxy()
    assert_sound(project)


def test_errors_before_and_after_a_write_is_carried_out(rig):
    project = rig.project(16)
    project.connect("--target", 0.99)
    failures, markers = itertools.cycle([None, "after", None, "before", "after"]), []

    def fail(request):
        failure = request.method != "GET" and next(failures)
        if failure == "before":
            return Response("Bad gateway", 502)
        reply = rig.proxy.forward(request)
        if request.path == "/api/predictions/":
            markers.append(assigned(project.tasks()))
        return Response("Gateway timeout", 504) if failure else reply

    rig.proxy.meddle = fail
    project.call("DELETE", f"/api/dm/views/{rig.office.c.tab(project.id)['id']}/")
    for member in rig.office.team[:2]:
        answer(project, member, stars=1)
    assert_sound(project)
    assert len(markers) > 2
    assert all(len(pairs) == len(set(pairs)) for pairs in markers)


def test_one_task_that_always_fails_holds_up_no_other(rig):
    project, a = rig.project(12), rig.office.a
    project.connect("--annotators", a.email, "--max-answers", 1)
    cursed = []

    def fail(request):
        if request.path == "/api/predictions/":
            cursed.append(request.json["task"])
            return Response("", 500) if cursed[-1] == cursed[0] else None
        return None

    rig.proxy.meddle = fail
    answer(project, a)
    wait_until(lambda: len(set(cursed)) > 1 and "answered 500" in problem(project))
    rig.proxy.meddle = lambda request: None
    assert_sound(project)


def test_retry_after_is_honoured(rig, monkeypatch):
    project = rig.project(8)
    project.connect()
    monkeypatch.setattr(session, "PATIENCE_SECONDS", 1)
    rig.proxy.meddle = lambda request: Response("", 429, {"Retry-After": "2"})
    answer(project, rig.office.a)
    wait_until(lambda: "has asked for a pause" in problem(project))
    first = len(rig.proxy.seen)
    wait_until(lambda: len(rig.proxy.seen) > first + 2)
    rig.proxy.meddle = lambda request: None
    # The router's two threads may both be first to ask, and a third call can only come after a pause.
    assert rig.proxy.seen[first + 2][0] - rig.proxy.seen[first][0] >= 2
    assert_sound(project)


def test_small_pages_lose_nothing(rig):
    """As where Label Studio is started with TASK_API_PAGE_SIZE_MAX."""
    rig.proxy.meddle = lambda request: rig.proxy.forward(request, page_size=3) if "page_size" in request.args else None
    project = rig.project(7)
    assert "c@example.com" in project.connect()
    rig.routers.close()
    rig.held_webhooks = []
    for task in project.ids:
        rig.office.a.submit(task, "cat", 5)
    store_of(project).save_tasks([], [], cursor=None)  # so that a census has to read them, by id
    rig.start_router()
    assert_sound(project)


def test_a_token_that_expires_and_one_that_is_revoked(idle_rig):
    rig, office = idle_rig, idle_rig.office
    token = office.settings["LABEL_STUDIO_API_KEY"] = office.c.call("POST", "/api/token/")["token"]
    project = rig.project(8)
    rig.start_router()
    project.connect("--reviewers", "none")
    expired, latest = set(), []

    def expire(request):
        """Label Studio's own refusal, without the five minutes' wait for it."""
        if given := request.headers.get("Authorization"):
            latest[:] = [given]
        if given in expired:
            request.environ["HTTP_AUTHORIZATION"] = "Bearer expired.access.token"

    rig.proxy.meddle = expire
    expired.add(wait_until(lambda: latest)[0])
    answer(project, office.a)
    assert_sound(project)

    office.c.call("POST", "/api/token/blacklist/", {"refresh": token})
    expired.add(wait_until(lambda: set(latest) - expired).pop())
    answer(project, office.a)
    wait_until(lambda: "refused LABEL_STUDIO_API_KEY (Token is blacklisted)" in problem(project))
    assert token not in office.run("status", project.id)
    with pytest.raises(SurelabelError, match="Make a personal access token"):
        project.connect()

    rig.routers.close()
    token = office.settings["LABEL_STUDIO_API_KEY"] = office.c.call("POST", "/api/token/")["token"]
    rig.start_router()
    assert_sound(project)
    office.c.call("POST", "/api/token/blacklist/", {"refresh": token})


def test_a_restart_of_label_studio(office):
    project = office.project(8)
    project.connect()
    answer(project, office.a)
    office.studio.close()
    try:
        wait_until(lambda: "Cannot reach Label Studio" in problem(project))
    finally:
        office.studio.start()
    answer(project, office.b)
    assert_sound(project)
