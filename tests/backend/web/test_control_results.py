"""Every control refuses and changes nothing, or reports the resulting state, through each of the three interfaces."""

import html
import random
import re
import subprocess
import sys
from functools import partial

import pytest
from redis import RedisError
from typer.testing import CliRunner

from backend import controls
from backend.cli.main import app
from backend.errors import SurelabelError
from backend.label_studio.labeling_config import parse_form
from backend.store.lease import Lease
from backend.store.project import ProjectStore
from tests.backend import builders as build

ANN, BOB, CYD = (f"simulated-{number}@example.com" for number in (1, 2, 3))
ANN_ID, BOB_ID, CYD_ID = 2, 3, 4
TWO_QUESTIONS = """<View><Text name="item" value="$text"/>
<Choices name="label" toName="item"><Choice value="cat"/><Choice value="dog"/></Choices>
<Choices name="age" toName="item"><Choice value="young"/><Choice value="old"/></Choices></View>"""


class RefusedError(Exception):
    pass


class CommandLine:
    def __init__(self, store):
        self.store = store

    def set(self, name, value):
        return self._run("set", f"--{name}", value)

    def pause(self, email, undo=False):
        return self._run("resume" if undo else "pause", email)

    def pin(self, task_id, email):
        return self._run("pin", task_id, email or "--undo")

    def settle(self, task_id, label):
        prefix = "label=" if len(self.store.settings().form.names) > 1 else ""
        return self._run("settle", task_id, prefix + label if label else "--undo")

    def _run(self, command, *arguments):
        try:
            result = CliRunner().invoke(app, [command, "7", *map(str, arguments)], catch_exceptions=False)
        except SurelabelError as error:
            raise RefusedError(str(error)) from None
        assert result.exit_code == 0, result.output
        return " ".join(result.stdout.splitlines())


class Api:
    def __init__(self, client, password):
        self.open = partial(client.open, headers={"Authorization": f"Bearer {password}"})

    def set(self, name, value):
        return self._request("PATCH", "settings", {name: value})

    def pause(self, email, undo=False):
        return self._request("DELETE" if undo else "PUT", f"people/{email}/pause")

    def pin(self, task_id, email):
        return self._request("PUT" if email else "DELETE", f"tasks/{task_id}/pin", email and {"person": email})

    def settle(self, task_id, label):
        return self._request("PUT" if label else "DELETE", f"tasks/{task_id}/label", label and {"label": [label]})

    def _request(self, method, path, body=None):
        reply = self.open(f"/api/projects/7/{path}", method=method, json=body)
        if reply.status_code == 400:
            raise RefusedError(reply.json["error"])
        self.last_reply = reply.json
        return " ".join([reply.json["message"], *reply.json["warnings"]])


class Dashboard:
    def __init__(self, client):
        self.client = client

    def set(self, name, value):
        return self._submit("settings", {name: value})

    def pause(self, email, undo=False):
        return self._submit("pause", {"person": email} | ({"undo": ""} if undo else {}))

    def pin(self, task_id, email):
        return self._submit(f"tasks/{task_id}/pin", {"person": email} if email else {"undo": ""})

    def settle(self, task_id, label):
        fields = {"question-0": ["cat", "dog"].index(label)} if label else {"undo": ""}
        return self._submit(f"tasks/{task_id}/settle", fields)

    def _submit(self, path, fields):
        token = re.search(r'name="token" value="(.+?)"', self.client.get("/dashboard/projects").text)[1]
        page = self.client.post(f"/dashboard/projects/7/{path}", data=fields | {"token": token}, follow_redirects=True)
        level, text = re.search(r'<p class="notice (\w+)" role="status">(.*?)</p>', page.text).groups()
        text = html.unescape(re.sub("</?code>", "`", text))
        if level == "failing":
            raise RefusedError(text)
        self.last_level = level
        return text


@pytest.fixture
def store(redis):
    return ProjectStore(redis, build.UID)


@pytest.fixture
def cli(store, monkeypatch, tmp_path):
    monkeypatch.setenv("REDIS_URL", f"unix://{store.redis.get_connection_kwargs()['path']}")
    monkeypatch.setenv("LABEL_STUDIO_URL", build.settings().studio_url)
    monkeypatch.setenv("SURELABEL_DATA_DIR", str(tmp_path))
    return CommandLine(store)


@pytest.fixture
def api(stranger, environment):
    return Api(stranger, environment.password())


@pytest.fixture
def dashboard(lead):
    return Dashboard(lead)


@pytest.fixture(params=["cli", "api", "dashboard"])
def interface(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def create_scene(stage):
    """Return a factory for a project of 20 tasks, in which Ann has answered the first `answer_count`."""

    def create(answer_count=0, **options):
        scene = stage(tasks=20, answered=0, **options)
        add_answers(scene.store, answer_count)
        scene.store.save_holds({})
        scene.publish()
        return scene

    return create


def add_answers(store, answer_count):
    store.save_tasks([build.task(task_id, build.annotation(ANN_ID)) for task_id in range(1, answer_count + 1)], [], 0)


def find_unqueued_task(store):
    return max(set(range(1, 21)).difference(*store.holds().values()))


def find_task(api, status):
    return api.open(f"/api/projects/7/tasks?status={status}").json["tasks"][0]["id"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"budget": 4}, f"An answer from {BOB} costs 1, and the budget is spent. Raise the budget."),
        ({"budget": 6, "prices": {BOB: 5}}, f"An answer from {BOB} costs 5, and the budget has 2 left. Raise the"),
        ({"caps": {BOB: 0}}, f"{BOB} has reached their cap of 0 answers. Raise the cap."),
    ],
)
def test_a_pin_that_cannot_be_paid_for_is_refused(interface, create_scene, routed, store, options, expected):
    with routed(create_scene(4, **options)):
        before = store.settings(), store.revision()
        with pytest.raises(RefusedError, match=f"Task 20 cannot be pinned. {expected}"):
            interface.pin(20, BOB)
    assert (store.settings(), store.revision()) == before


@pytest.mark.parametrize("options", [{"budget": 0.3, "price": 0.1}, {"budget": 1, "prices": {BOB: 0}}])
def test_a_pin_that_the_budget_just_covers_is_accepted(api, create_scene, store, options):
    scene = create_scene(2, **options)
    api.pin(20, BOB)
    store.save_holds({})  # queued tasks would reserve the rest of the budget
    scene.publish()
    assert 20 in store.holds()[BOB_ID]


def test_a_pin_is_reported_as_queued_and_repeating_it_succeeds(interface, create_scene, routed, store):
    with routed(create_scene()):
        task_id = find_unqueued_task(store)
        assert interface.pin(task_id, BOB) == f"Task {task_id} is pinned to {BOB}. It is in their queue."
        assert task_id in store.holds()[BOB_ID]
        assert interface.pin(task_id, BOB) == f"Task {task_id} was already pinned to {BOB}. It is in their queue."
        # An open task stays in the queue after the pin is removed.
        assert interface.pin(task_id, None).startswith(f"Task {task_id} is no longer pinned. It is open.")
        text = interface.pin(task_id, None)
        assert text.startswith(f"Task {task_id} was not pinned.")
        assert (f"queued for {BOB}" in text) == (task_id in store.holds()[BOB_ID])


def test_a_pin_that_the_router_cannot_queue_says_why(interface, create_scene, routed, store):
    with routed(create_scene(budget=4)):
        add_answers(store, 4)  # spends the budget after the router's last report
        text = interface.pin(20, BOB)
        assert f"It is not in their queue. An answer from {BOB} costs 1, and the budget is spent." in text
        assert BOB_ID not in store.holds()
        assert "was already pinned" in interface.pin(20, BOB)
        assert "Pinned, but not queued: task 20." in interface.set("budget", 3)
        assert "not queued" not in interface.set("budget", 50)
        assert 20 in store.holds()[BOB_ID]


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"budget": 6}, "budget is reserved for tasks that are already queued"), ({"cap": 2}, "use up their cap")],
)
def test_a_pin_behind_queued_work_says_what_is_reserved(interface, create_scene, routed, store, options, expected):
    with routed(create_scene(**options)):
        task_id = find_unqueued_task(store)
        assert expected in interface.pin(task_id, BOB)
        assert task_id not in store.holds()[BOB_ID]


def test_a_pause_names_the_pins_that_it_suspends(interface, create_scene, routed, store, lead):
    with routed(create_scene()):
        interface.pin(20, BOB)
        assert "not in their queue" not in lead.get("/dashboard/projects/7/tasks/20").text
        assert (
            interface.pause(BOB)
            == f"{BOB} is paused. Until they resume, others may get what is pinned to them: task 20."
        )
        assert f"It is not in their queue. {BOB} is paused." in lead.get("/dashboard/projects/7/tasks/20").text
        assert f"It is not in their queue. {BOB} is paused. Resume them." in interface.pin(20, BOB)
        with pytest.raises(RefusedError, match=f"{BOB} is paused. Resume them."):
            interface.pin(19, BOB)
        assert store.settings().decisions.pins == {20: BOB_ID}


def test_an_answered_pin_is_not_reported_as_waiting(api, create_scene, routed, store):
    with routed(create_scene()):
        api.pin(1, ANN)
        add_answers(store, 1)
        assert api.pin(1, ANN) == f"Task 1 was already pinned to {ANN}. They have answered or skipped it."
        assert api.set("target", 0.8) == "Saved."
        assert api.pause(ANN) == f"{ANN} is paused."
        assert f"{ANN} has already answered or skipped it." in api.pin(1, None)


def test_a_pin_is_refused_for_someone_who_overwrote_an_answer(api, create_scene, store):
    create_scene()
    edited = build.annotation(ANN_ID, "dog", writer=BOB_ID, overwritten=(build.annotation(ANN_ID),))
    store.save_tasks([build.task(1, edited)], [], 0)
    with pytest.raises(RefusedError, match="has answered or skipped task 1"):
        api.pin(1, BOB)


def test_removing_a_role_names_the_pins_that_lapse(api, create_scene, routed):
    with routed(create_scene()):
        api.pin(20, BOB)
        assert api.set("annotators", [ANN]) == "Saved. Pinned, but not queued: task 20."


def test_settling_removes_a_pin_and_a_later_pin_leaves_the_label(interface, create_scene, routed, store):
    with routed(create_scene()):
        interface.pin(20, BOB)
        assert interface.settle(20, "dog") == f"Task 20 is settled as dog. Its pin to {BOB} is removed."
        assert "It is in their queue. You settled this task, so their answer will not" in interface.pin(20, BOB)
        assert 20 in store.holds()[BOB_ID]


def test_settling_one_of_two_questions_is_partial(interface, api, create_scene, routed):
    with routed(create_scene(config=TWO_QUESTIONS)):
        text = interface.settle(20, "dog")
        assert text.startswith("Task 20 is partly settled, as label: dog. Not settled: age. The task is open.")
        reply = api.open("/api/projects/7/tasks/20/label", method="PUT", json={"age": ["old"]}).json
        assert (reply["message"], reply["warnings"]) == ("Task 20 is settled as label: dog; age: old.", [])


def test_a_label_that_the_config_no_longer_has_is_not_settled(api, create_scene, routed, store):
    with routed(create_scene(config=TWO_QUESTIONS)):
        api.open("/api/projects/7/tasks/20/label", method="PUT", json={"age": ["old"]})
        form = parse_form(TWO_QUESTIONS.replace('"old"', '"adult"'))
        store.update_settings(lambda settings: settings.model_copy(update={"form": form}))
        assert "partly settled, as label: dog. Not settled: age." in api.settle(20, "dog")


def test_a_settled_qualification_task_is_reported_as_still_queued(api, create_scene, routed, store):
    scene = create_scene()
    store.update_settings(lambda settings: settings.model_copy(update={"qualifying": [20]}))
    store.save_holds({})  # full queues would have no room for it
    with routed(scene):
        assert f"It is queued for {ANN}, {BOB}, {CYD}." in api.settle(20, "dog")


def test_undo_reports_an_open_task_and_repeating_it_succeeds(interface, create_scene, routed):
    with routed(create_scene()):
        interface.settle(20, "dog")
        assert interface.settle(20, None).startswith("Your label is removed from task 20. It is open.")
        assert interface.settle(20, None).startswith("You had not settled task 20. It is open.")


@pytest.mark.parametrize(
    ("status", "options", "expected"),
    [
        ("gold", {"checks": 5}, "It stays gold: a reviewer gave its label"),
        ("agreed", {"checks": 0}, "It is not reopened. It is agreed"),
        ("review", {"checks": 0, "target": 0.999}, "It is not reopened. It is in review."),
    ],
)
def test_undo_says_why_a_task_is_not_reopened(interface, api, stage, routed, status, options, expected):
    with routed(stage(**options)):
        task_id = find_task(api, status)
        assert interface.settle(task_id, None).startswith(f"You had not settled task {task_id}. {expected}")
        interface.settle(task_id, "dog")
        assert interface.settle(task_id, None).startswith(f"Your label is removed from task {task_id}. {expected}")
        assert api.open(f"/api/projects/7/tasks/{task_id}").json["status"] == status


def test_undo_leaves_a_task_from_before_connect_closed(api, create_scene, routed, store):
    scene = create_scene(1)
    store.add_kept({1: store.task(1).answers_digest()})
    with routed(scene):
        api.settle(1, "dog")
        assert "It is not reopened. It was finished before `connect`" in api.settle(1, None)
        assert api.last_reply["task"]["kept"]


def test_pause_and_resume_can_be_repeated(interface, create_scene, routed, store):
    with routed(create_scene()):
        assert interface.pause(BOB) == f"{BOB} is paused."
        assert interface.pause(BOB) == f"{BOB} was already paused."
        assert BOB_ID not in store.holds()
        assert interface.pause(BOB, undo=True) == f"{BOB} is resumed. Their queue has 2 tasks."
        assert interface.pause(BOB, undo=True) == f"{BOB} was not paused. Their queue has 2 tasks."
        assert len(store.holds()[BOB_ID]) == 2


def test_pausing_the_last_of_a_role_says_what_is_on_hold(api, create_scene, routed):
    with routed(create_scene()):
        assert ["job is on hold" in api.pause(email) for email in (ANN, BOB, CYD)] == [False, False, True]
        assert "spot checks and reviews are on hold" in api.pause("reviewer@example.com")


@pytest.mark.parametrize(
    ("email", "options", "expected"),
    [
        (ANN, {"cap": 4}, f"{ANN} has reached their cap of 4 answers. Raise the cap."),
        (BOB, {"budget": 4}, f"An answer from {BOB} costs 1, and the budget is spent. Raise the budget."),
        (BOB, {"budget": 6}, "The rest of the budget is reserved for tasks that are already queued."),
        (ANN, {"answer_count": 20}, "No task needs their answer now."),
    ],
)
def test_resume_says_why_there_is_no_work(interface, create_scene, routed, store, email, options, expected):
    with routed(create_scene(**{"answer_count": 4} | options)):
        interface.pause(email)
        assert interface.pause(email, undo=True).startswith(f"{email} is resumed. They get no work. {expected}")
        assert email not in [store.members()[user_id] for user_id in store.holds()]


def test_resume_does_not_lift_a_stop(interface, stage, routed, store):
    scene, generator = stage(tasks=220, answered=0), random.Random(0)
    for task_id in range(1, 201):
        truth, guess = generator.choices(["cat", "dog"], k=2)
        answers = build.annotation(ANN_ID, truth), build.annotation(BOB_ID, truth), build.annotation(CYD_ID, guess)
        store.save_tasks([build.task(task_id, *answers)], [], 0)
    with routed(scene):
        interface.pause(CYD)
        assert "They are stopped" in interface.pause(CYD, undo=True)
        assert "They are stopped" not in interface.pause(BOB, undo=True)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("budget", 3, "The budget of 3 is below the 4 already spent, so it buys no more answers."),
        ("budget", 4.5, "What is left of the budget buys no annotator's answer."),
        ("cap", 3, f"At their cap, and getting no work: {ANN}."),
    ],
)
def test_set_says_when_a_limit_stops_work(interface, create_scene, routed, store, name, value, expected):
    with routed(create_scene(4)):
        assert interface.set(name, value).endswith(expected)
        assert ANN_ID not in store.holds()
        assert expected not in interface.set(name, 50)


def test_without_a_router_no_effect_is_claimed(interface, create_scene):
    create_scene(4)
    stored = "That is stored, and takes effect when the router next runs. It is not running: run `surelabel doctor`."
    assert interface.pin(20, BOB) == (
        f"Task 20 is pinned to {BOB}. It will be queued if the budget and their cap allow. {stored}"
    )
    assert interface.settle(19, "dog") == f"Task 19 is settled as dog. {stored}"
    assert interface.settle(19, None) == f"Your label is removed from task 19. {stored}"
    assert interface.pause(ANN) == f"{ANN} is paused. {stored}"
    assert interface.pause(ANN).startswith(f"{ANN} was already paused. The router is not running")
    assert interface.pause(ANN, undo=True) == f"{ANN} is resumed. {stored}"
    assert interface.set("budget", 3).endswith(f"below the 4 already spent at the last report. {stored}")


def test_an_outdated_report_does_not_refuse_a_pin(api, create_scene):
    create_scene(4, budget=4)
    with pytest.raises(RefusedError, match="the budget is spent"):
        api.pin(20, BOB)
    api.set("budget", 50)
    assert "is pinned" in api.pin(20, BOB)


def test_a_router_that_does_not_respond_times_out(api, create_scene, store, monkeypatch):
    create_scene()
    monkeypatch.setattr(controls, "ROUTER_TIMEOUT_SECONDS", 0)
    lease = Lease(store)
    assert lease.acquire()
    try:
        assert "It has not responded yet" in api.pause(BOB)
    finally:
        lease.release()
    assert (api.last_reply["changed"], api.last_reply["in_effect"]) == (True, False)


def test_a_router_error_is_passed_on(api, create_scene, routed, store):
    with routed(create_scene()):
        store.save_problem("router", "Cannot reach Label Studio.")
        assert api.pause(BOB).endswith("Label Studio may not show this yet. Cannot reach Label Studio.")


def test_a_redis_error_after_the_write_is_not_reported_as_a_refusal(cli, create_scene, store, monkeypatch):
    def raise_error(_):
        raise RedisError

    create_scene()
    monkeypatch.setattr(ProjectStore, "wake_router", raise_error)
    assert cli.pause(BOB).startswith("The request is stored. Redis then stopped responding")
    assert store.settings().decisions.paused == [BOB_ID]


def test_the_api_and_the_dashboard_flag_repeats_and_warnings(api, dashboard, create_scene, routed):
    with routed(create_scene(4)):
        for expected_message, expected_changed in [("Saved.", True), ("Nothing was changed.", False)]:
            assert api.set("budget", 50) == expected_message
            assert (api.last_reply["changed"], api.last_reply["in_effect"]) == (expected_changed, True)
        for budget, expected_level in [(60, "ok"), (3, "busy")]:
            dashboard.set("budget", budget)
            assert dashboard.last_level == expected_level


@pytest.mark.parametrize("arguments", [["set", "7", "--budget", "3"], ["resume", "7", BOB], ["pin", "7", "20", BOB]])
def test_reporting_a_result_imports_no_numpy(cli, create_scene, routed, arguments):
    with routed(create_scene(4)):
        command = [sys.executable, "-X", "importtime", "-m", "backend.cli", *arguments]
        process = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "backend.control_state" in modules
    assert "numpy" not in modules
