"""Answers stay with their writers when an annotation is overwritten or an account is deleted."""

import pytest

from backend.label_studio.records import AnnotationJson
from backend.routing.classification import Kind
from backend.routing.standing import Standing
from backend.store.project import ProjectStore
from backend.store.settings import Team
from strategies.job import NONE, Status
from tests.backend import builders as build

REVIEWER, AUTHOR, COLLEAGUE = 1, 2, 3
CAT, DOG = 0, 1
CREATED = {"label": "cat", "second": 10}


def save(user, second, label="dog", **changes):
    """Return the changes of one Update by `user`."""
    fields = {"updated_by": user, "created_at": "2026-01-01T00:00:10Z", "lead_time": float(second)}
    return fields | {"label": label, "second": second} | changes


def read_states(*states):
    """Return a task with the annotation after each of `states` was read in turn."""
    stored = None
    for state in states:
        stored = AnnotationJson(**build.annotation_json(**state)).read(build.settings().form, stored)
    return build.task(1, stored)


def list_entries(task, **options):
    entries = build.ledger(task, **options).entries
    return [(entry["person"], Kind(entry["kind"]), entry["label"][0], entry["independent"]) for entry in entries]


def test_an_edit_belongs_to_the_editor_and_the_author_keeps_their_answer():
    task = read_states(CREATED, save(COLLEAGUE, 20))
    assert list_entries(task) == [(AUTHOR, Kind.VOTE, CAT, True), (COLLEAGUE, Kind.VOTE, DOG, False)]
    assert build.ledger(task).accounts.answers == {AUTHOR: 1, COLLEAGUE: 1}


def test_an_edit_that_keeps_the_label_adds_no_certainty():
    def get_certainty(task):
        standing = Standing(build.ledger(task), Team([AUTHOR, COLLEAGUE], []), [], None)
        return standing.plan.questions[0].verdicts.certainty[0]

    copied = read_states(CREATED, save(COLLEAGUE, 20, "cat"))
    assert list_entries(copied)[1] == (COLLEAGUE, Kind.COPIED, CAT, False)
    assert get_certainty(copied) == get_certainty(read_states(CREATED))


def test_a_submit_after_an_edit_is_not_independent():
    task = read_states(CREATED, save(COLLEAGUE, 20))
    task.annotations.append(build.annotation(COLLEAGUE, "cat", at=task.annotations[0].updated_at + 1, id=2))
    assert [kind for _, kind, *_ in list_entries(task)] == [Kind.VOTE, Kind.VOID, Kind.COPIED]
    assert build.ledger(task).accounts.answers == {AUTHOR: 1, COLLEAGUE: 1}


def test_a_colleagues_skip_does_not_cancel_the_authors_vote():
    task = read_states(CREATED, save(COLLEAGUE, 20, "cat", was_cancelled=True))
    assert list_entries(task) == [(AUTHOR, Kind.VOTE, CAT, True), (COLLEAGUE, Kind.VOID, NONE, False)]


@pytest.mark.parametrize(("label", "expected"), [("dog", DOG), ("cat", CAT)])
def test_a_requested_review_is_gold_though_it_overwrites_a_vote(label, expected):
    entries = list_entries(read_states(CREATED, save(REVIEWER, 20, label)), asked={(1, REVIEWER)})
    assert entries == [(AUTHOR, Kind.VOTE, CAT, True), (REVIEWER, Kind.GOLD, expected, False)]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([(AUTHOR, "dog"), (COLLEAGUE, "dog"), (COLLEAGUE, "cat")], {AUTHOR: DOG, COLLEAGUE: CAT}),
        ([(COLLEAGUE, "cat"), (AUTHOR, "dog")], {AUTHOR: DOG}),
        ([(COLLEAGUE, "cat"), (AUTHOR, "cat"), (COLLEAGUE, "cat")], {AUTHOR: CAT}),
        ([(COLLEAGUE, "dog"), (AUTHOR, "cat")], {AUTHOR: CAT, COLLEAGUE: DOG}),
        ([(COLLEAGUE, "dog"), (AUTHOR, "dog")], {COLLEAGUE: DOG}),
    ],
)
def test_each_writers_last_label_is_a_vote_if_they_gave_it_first(edits, expected):
    task = read_states(CREATED, *(save(user, second, label) for second, (user, label) in enumerate(edits, 20)))
    votes = [(user, label) for user, kind, label, _ in list_entries(task) if kind == Kind.VOTE]
    assert sorted(votes) == sorted(expected.items())
    assert build.ledger(task).accounts.answers == {AUTHOR: 1, COLLEAGUE: 1}


def test_a_later_star_does_not_move_the_time_of_an_edit():
    edit = save(COLLEAGUE, 20)
    starred = read_states(CREATED, edit, edit | {"second": 50, "updated_by": REVIEWER, "ground_truth": True})
    assert starred.annotations[0].list_versions()[1].created_at == read_states(edit).annotations[0].updated_at


def test_removing_the_star_removes_it_from_the_overwritten_version():
    edit = save(COLLEAGUE, 20, ground_truth=True)
    task = read_states(CREATED | {"ground_truth": True}, edit, edit | {"second": 30, "ground_truth": False})
    assert [kind for _, kind, *_ in list_entries(task, trust_ground_truth=True)] == [Kind.VOTE, Kind.VOTE]


def test_a_version_overwritten_before_it_was_read_is_charged_but_is_no_vote():
    task = read_states(save(COLLEAGUE, 20))
    assert list_entries(task) == [(AUTHOR, Kind.VOID, NONE, True), (COLLEAGUE, Kind.VOTE, DOG, False)]
    assert build.ledger(task).accounts.answers == {AUTHOR: 1, COLLEAGUE: 1}


STARRED = save(REVIEWER, 20, "cat", lead_time=None, ground_truth=True)


@pytest.mark.parametrize(
    "states",
    [
        pytest.param([CREATED, STARRED], id="starred"),
        pytest.param([STARRED], id="starred before it was read"),
        pytest.param([CREATED, STARRED, STARRED | {"second": 30, "ground_truth": False}], id="unstarred"),
        pytest.param([CREATED | {"updated_by": REVIEWER}], id="created on the author's behalf"),
        pytest.param([CREATED, CREATED | {"updated_by": COLLEAGUE}], id="rejected update"),
        pytest.param([CREATED, CREATED | {"completed_by": None, "updated_by": None}], id="account deleted"),
    ],
)
def test_a_change_of_updated_by_alone_is_no_edit(states):
    assert list_entries(read_states(*states)) == [(AUTHOR, Kind.VOTE, CAT, True)]


def test_an_annotator_cannot_overwrite_trusted_ground_truth():
    imported = CREATED | {"completed_by": REVIEWER, "updated_by": None, "ground_truth": True}
    task = read_states(imported, save(COLLEAGUE, 20, completed_by=REVIEWER, ground_truth=True))
    entries = list_entries(task, trust_ground_truth=True, reviewers=[REVIEWER])
    assert [entry[:3] for entry in entries] == [(REVIEWER, Kind.TRUSTED, CAT), (COLLEAGUE, Kind.VOTE, DOG)]


def test_gold_outlives_the_reviewers_account():
    review = CREATED | {"completed_by": REVIEWER, "updated_by": REVIEWER}
    task = read_states(review, CREATED | {"completed_by": None, "updated_by": None})
    standing = Standing(build.ledger(task, asked={(1, REVIEWER)}), Team([AUTHOR], []), [], None)
    assert standing.plan.status.tolist() == [Status.GOLD]


def test_an_edit_that_format_1_stored_under_the_author_is_reattributed():
    (stored,) = read_states(save(AUTHOR, 20)).annotations
    stored.writer = None
    reread = AnnotationJson(**build.annotation_json(**save(COLLEAGUE, 20))).read(build.settings().form, stored)
    assert list_entries(build.task(1, reread))[1] == (COLLEAGUE, Kind.VOTE, DOG, False)


def test_versions_survive_storage_and_a_cleared_mirror(redis):
    store, task = ProjectStore(redis, build.UID), read_states(CREATED, save(COLLEAGUE, 20))
    store.save_tasks([task], [], 1.0)
    store.save_earlier_tasks()
    store.clear("tasks")
    assert store.find_known_tasks([1, 2]) == store.get_earlier_tasks() == {1: task}
