import html
import re
from contextlib import ExitStack
from xml.sax.saxutils import quoteattr

import pytest

from backend.connection.lost import remove_note, write_note
from backend.label_studio.labeling_config import parse_form
from backend.web.site import MOST_AT_ONCE
from tests.backend import builders as build

PROJECT = "/dashboard/projects/7"
PAGES = ["", "/accuracy", "/people", "/people/1", "/people/2", "/tasks", "/tasks?status=review", "/settings"]
ODD = "\"'><img src=x>`{{7*7}}`&amp;"
SEVERAL = f"""<View><Text name="item" value="$text"/>
<Choices name="kind" toName="item"><Choice value={quoteattr(ODD)}/><Choice value="dog"/></Choices>
<Choices name="traits" toName="item" choice="multiple"><Choice value="big"/><Choice value="old"/></Choices></View>"""


def read(client, page=""):
    """The words of a page."""
    reply = client.get(PROJECT + page)
    assert reply.status_code == 200, reply.text
    return words(reply)


def words(reply):
    return " ".join(html.unescape(re.sub("<.*?>", "", reply.text)).split())


def send(client, form, **fields):
    token = re.search(r'name="token" value="(.+?)"', client.get("/dashboard/projects").text)[1]
    return client.post(PROJECT + form, data={"token": token, **fields}, follow_redirects=True)


@pytest.mark.parametrize("state", [{"tasks": 0}, {"answered": 0}, {"answered": 5}, {"price": 0, "budget": 0}])
def test_every_page_shows_in_every_state(lead, stage, state):
    stage(**state)
    for page in PAGES:
        assert not re.search(r"\b(nan|inf)\b", read(lead, page))


def test_the_overview_gives_the_published_figures(lead, stage):
    store = stage(price=0.5, budget=100).store
    summary, page = store.summary(), read(lead)
    finished = sum(summary.statuses[status] for status in ("gold", "certain", "agreed"))
    assert f"finished: {finished} of 80 tasks" in page
    assert "90 spent of 100, on 180 answers" in page
    assert f"{summary.questions[0].accuracy['estimate']:.1%} of finished labels are right" in page
    assert "from 25 random spot checks" in page


def test_with_little_to_go_on_it_claims_nothing(lead, stage):
    stage(answered=10, checks=3)
    assert "Not verified" in read(lead)
    assert "Too early to tell" in read(lead)


@pytest.mark.parametrize(("rules", "spent"), [({"budget": 15}, True), ({"budget": 999, "cap": 5}, False)])
def test_caps_are_not_taken_for_a_spent_budget(lead, stage, rules, spent):
    stage(answered=5, **rules)
    assert ("The budget is spent" in read(lead)) == spent


def test_a_dear_reviewer_turns_the_saving_into_a_loss(lead, stage):
    stage(price=1, prices={"reviewer@example.com": 10})
    assert "A loss" in read(lead)


def test_it_says_what_is_down_and_still_shows_a_task(lead, stage):
    store = stage().store
    store.save_problem("router", "Cannot reach Label Studio.")
    assert "Cannot reach Label Studio." in read(lead)
    assert "Not running, so nobody gets new work" in read(lead)
    answered = next(task for task in store.tasks()[0].values() if task.annotations)
    assert "simulated-3@example.com" in read(lead, f"/tasks/{answered.id}")
    assert "Label Studio has not sent the content" in read(lead, f"/tasks/{answered.id}")


def test_a_label_that_no_vote_gives_is_not_passed_off_as_a_persons(lead, stage):
    store = stage(checks=0).store
    task = next(
        task for task in store.tasks()[0].values() if len({a.readings["label"].label for a in task.annotations}) == 1
    )
    assert "No person gave this label" not in read(lead, f"/tasks/{task.id}")
    other = "cat" if task.annotations[0].readings["label"].label == ("dog",) else "dog"
    store.save_tasks([build.task(task.id, build.annotation(2, other))], [], None)
    assert "No person gave this label" in read(lead, f"/tasks/{task.id}")


def test_figures_for_another_labeling_config_are_not_shown(lead, stage):
    store = stage().store
    store.save_settings(store.settings().model_copy(update={"form": parse_form(SEVERAL)}))
    assert "No figures yet" in read(lead, "/people")
    assert "The router has yet to read it" in read(lead, "/tasks/1")


def test_names_labels_and_titles_stay_text(lead, stage):
    scene = stage(SEVERAL, title=ODD)
    scene.store.save_members(scene.store.members() | {2: ODD})
    scene.store.save_problem("refit", ODD)
    scene.publish()
    for page in [*PAGES, "/tasks/1", "/accuracy?question=1", "/people?question=1"]:
        assert "<img src=x" not in lead.get(PROJECT + page).text
        assert ODD in read(lead, page)
    assert "<img src=x" not in send(lead, "/pause", person=ODD).text
    assert scene.store.settings().decisions.paused == [2]


def test_the_next_page_shows_what_a_control_did(lead, stage, routed):
    scene = stage(SEVERAL, answered=0)
    with routed(scene):
        back = "/projects/7/tasks/5"
        pinned = words(send(lead, "/tasks/5/pin", person="simulated-2@example.com", back=back))
        assert "simulated-2@example.comin their queue" in pinned
        assert "You pinned it to them." in pinned
        settled = words(send(lead, "/tasks/5/settle", back=back, **{"question-0": 0, "question-1": -1}))
        assert "Task 5 gold" in settled
        assert scene.store.settings().decisions.settled == {5: {"kind": (ODD,), "traits": ()}}
        assert "Task 5 open" in words(send(lead, "/tasks/5/settle", back=back, undo=""))
        assert "No label is given for task 5." in words(send(lead, "/tasks/5/settle", back=back))


def test_without_a_router_a_control_is_stored_and_says_so(lead, stage):
    stage()
    page = words(send(lead, "/pause", person="simulated-1@example.com", back="/projects/7/people/2"))
    assert "takes effect when the router next runs" in page
    assert "Resume" in page


def test_the_settings_form_changes_only_what_was_edited(lead, stage):
    store = stage(budget=500, target=0.9, cap=90).store
    fields = {"was-budget": "100", "budget": "100", "cap": "", "prices-2": "0.25", "role-3": "reviewers"}
    assert "Saved." in words(send(lead, "/settings", **fields))
    settings = store.settings()
    assert (settings.options.budget, settings.options.target, settings.options.cap) == (500, 0.9, None)
    assert settings.options.prices == {"simulated-1@example.com": 0.25}
    assert (settings.annotators, settings.reviewers) == (None, [1, 3])


def test_a_refused_form_keeps_what_was_typed(lead, stage):
    store = stage().store
    reply = send(lead, "/settings", target="95", budget="123")
    assert reply.status_code == 400
    assert 'The target is "95". Give a number between 0 and 1' in words(reply)
    assert 'value="123"' in reply.text
    assert store.settings().options == build.settings().options


@pytest.mark.parametrize(
    ("page", "code"),
    [("0", 404), ("/tasks/999", 404), ("/people/99", 404), ("/tasks?status=x", 400), ("/tasks?page=-1", 400)],
)
def test_a_wrong_address_is_explained(lead, stage, page, code):
    stage(answered=0)
    reply = lead.get(PROJECT + page)
    assert (reply.status_code, "Back to the dashboard" in reply.text) == (code, True)


def test_a_crowd_of_requests_leaves_threads_for_webhooks(site, lead):
    dashboard = site.app.mounts["/dashboard"]
    with ExitStack() as under_way:
        for _ in range(MOST_AT_ONCE):
            under_way.enter_context(dashboard.app_context())
            under_way.enter_context(dashboard.test_request_context("/login"))
            dashboard.preprocess_request()
        with dashboard.app_context():
            assert lead.get("/dashboard/projects").status_code == 503
        assert lead.get("/health").status_code == 200
    assert lead.get("/dashboard/projects").status_code == 200


def test_a_project_that_redis_has_lost_is_shown_with_its_command(lead, environment):
    write_note(environment, "8.1767225600", build.settings(budget=500))
    try:
        page = lead.get("/dashboard/", follow_redirects=True).text
    finally:
        remove_note(environment, "8.1767225600")
    assert "<code>surelabel connect 8 --budget 500</code>" in page
