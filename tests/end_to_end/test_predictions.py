"""Writing and deleting predictions in a real Label Studio, with small batches and a failure at each request."""

import itertools

import pytest

from backend.label_studio import predictions as predictions_module
from backend.label_studio import project as project_module
from backend.label_studio.predictions import prediction, replace_labels
from backend.label_studio.project import StudioProject
from backend.label_studio.questions import Question
from backend.label_studio.records import LABEL_VERSION, SCORE_VERSION, UNRANKED_VERSION, Marker
from backend.label_studio.session import StudioError, open_session

QUESTION = Question(name="label", to_name="item", classes=("cat", "dog"))
MARKER_VERSION = Marker(2, 0).version
FOREIGN_VERSION = "surelabel:label-v2"  # another model's, which substring filters would confuse with ours
BATCH_SIZE = 3


@pytest.fixture(autouse=True)
def _use_small_batches(monkeypatch):
    monkeypatch.setattr(predictions_module, "IMPORT_BATCH_SIZE", 2)
    monkeypatch.setattr(project_module, "MAX_VERSION_DELETE_COUNT", BATCH_SIZE)
    monkeypatch.setattr(project_module, "PAGE", BATCH_SIZE)


class InterceptedProject(StudioProject):
    """Records its write requests. `intercept(index, send)` decides whether and when each one is sent."""

    def __init__(self, session, project_id, intercept=lambda index, send: send()):
        super().__init__(self, project_id)
        self.writes, self._session, self._intercept = [], session, intercept

    def call(self, method, path, body=None, **params):
        def send():
            return self._session.call(method, path, body, **params)

        if method == "GET":
            return send()
        self.writes.append((method, path))
        return self._intercept(len(self.writes) - 1, send)


@pytest.fixture
def session(office):
    return open_session(office.environment)


def fail_at(failing_index, is_committed):
    """With `is_committed`, Label Studio executes the request and only the reply is lost, as in a timeout."""

    def intercept(index, send):
        if index != failing_index:
            return send()
        if is_committed:
            send()
        raise StudioError("injected failure")

    return intercept


def build_label(label, score=0.9):
    return prediction([(QUESTION, (label,))], score, by_model=False)


def build_empty(version):
    return {"model_version": version, "score": 0.5, "result": []}


def create_project(office, predictions_by_task):
    tasks = [{"data": {"text": "a pet"}, "predictions": predictions} for predictions in predictions_by_task]
    project = office.project(tasks)
    project.update(model_version="")  # an import selects its predictions as the pre-labels
    return project


def read_predictions(project):
    """Return each task's predictions, in the form in which they were written."""
    tasks = project.tasks()
    return [
        sort_predictions(
            {key: p[key] for key in ("model_version", "score", "result")} for p in tasks[id]["predictions"]
        )
        for id in project.ids
    ]


def sort_predictions(predictions):
    return sorted(predictions, key=lambda p: (p["model_version"], p["score"]))


@pytest.mark.parametrize("is_committed", [False, True])
def test_replace_labels_keeps_a_label_and_resumes_after_a_failure_at_any_request(office, session, is_committed):
    cat, dog, surer_cat = build_label("cat"), build_label("dog"), build_label("cat", 0.9876)
    others = [build_empty(FOREIGN_VERSION), build_empty(MARKER_VERSION)]
    cases = [  # old labels, new label, other predictions
        ([cat], cat, []),
        ([cat], dog, others),
        ([cat], surer_cat, []),
        ([cat, cat], dog, []),
        ([cat], None, others),
        ([], cat, others),
        ([], dog, []),
        ([], dog, []),
    ]
    for failing_index in itertools.count():
        project = create_project(office, [old + other for old, _, other in cases])
        labels = {id: new for id, (_, new, _) in zip(project.ids, cases, strict=True) if new}
        try:
            replace_labels(InterceptedProject(session, project.id, fail_at(failing_index, is_committed)), labels)
        except StudioError as error:
            assert str(error) == "injected failure"
        else:
            break
        for stored, (old, new, other) in zip(read_predictions(project), cases, strict=True):
            stored_labels = [p for p in stored if p["model_version"] == LABEL_VERSION]
            assert [p for p in stored if p not in stored_labels] == sort_predictions(other)
            assert all(label in (*old, new) for label in stored_labels)
            assert bool(old and new) <= len(stored_labels) <= max(len(old), 1)

        assert replace_labels(StudioProject(session, project.id), labels) == len(labels)
        assert read_predictions(project) == [sort_predictions([new, *o] if new else o) for _, new, o in cases]
    assert failing_index == 7  # 2 imports, 3 updates, 2 deletions

    client = InterceptedProject(session, project.id)
    assert replace_labels(client, labels) == len(labels)
    assert client.writes == []


@pytest.mark.parametrize("limit", ["MAX_IMPORT_TASK_COUNT", "RECOUNTED_TASKS_PER_REQUEST"])
def test_replace_labels_avoids_the_import_where_its_recount_is_slow(office, session, monkeypatch, limit):
    monkeypatch.setattr(predictions_module, limit, 1)
    project, cat = create_project(office, [[], [], []]), build_label("cat")
    client = InterceptedProject(session, project.id)
    assert replace_labels(client, dict.fromkeys(project.ids[:2], cat)) == 2
    assert client.writes == [("POST", "/api/predictions/")] * 2
    assert read_predictions(project) == [[cat], [cat], []]


def test_replace_labels_does_not_recreate_a_label_that_the_router_deletes_meanwhile(office, session):
    project = create_project(office, [[build_label("cat")]] * 2)

    def delete_labels_first(index, send):
        StudioProject(session, project.id).remove_predictions(LABEL_VERSION)
        return send()

    client = InterceptedProject(session, project.id, delete_labels_first)
    assert replace_labels(client, {project.ids[0]: build_label("dog")}) == 0
    assert read_predictions(project) == [[], []]


@pytest.mark.parametrize("is_committed", [False, True])
def test_remove_our_predictions_is_bounded_and_resumes_after_a_failure_at_any_request(office, session, is_committed):
    score, marker, unranked = map(build_empty, (SCORE_VERSION, MARKER_VERSION, UNRANKED_VERSION))
    foreign, label = build_empty(FOREIGN_VERSION), build_label("cat")
    initial = [[score], [score, marker], [score, foreign], [label], [score, label], [score, unranked], [score], []]
    expected = [[p for p in predictions if p in (foreign, label)] for predictions in initial]
    for failing_index in itertools.count():
        project = create_project(office, initial)
        try:
            client = InterceptedProject(session, project.id, fail_at(failing_index, is_committed))
            deleted_count = client.remove_our_predictions()
        except StudioError as error:
            assert str(error) == "injected failure"
        else:
            break
        StudioProject(session, project.id).remove_our_predictions()
        assert read_predictions(project) == expected
    assert (failing_index, deleted_count) == (8, 8)  # 3 versions, 3 pages, 2 single predictions
    assert read_predictions(project) == expected


def test_no_request_deletes_more_than_a_batch(office, session):
    project, remaining_counts = create_project(office, [[build_empty(SCORE_VERSION)]] * 8), [8]

    def count_remaining(index, send):
        reply = send()
        remaining_counts.append(sum(map(len, read_predictions(project))))
        return reply

    assert InterceptedProject(session, project.id, count_remaining).remove_our_predictions() == 8
    assert remaining_counts[-1] == 0
    assert max(before - after for before, after in itertools.pairwise(remaining_counts)) == BATCH_SIZE


def test_a_prediction_that_arrives_just_before_the_bulk_deletion_survives(office, session):
    project, foreign = create_project(office, [[build_empty(SCORE_VERSION)]] * 4), build_empty(FOREIGN_VERSION)

    def add_prediction_first(index, send):
        if index == 0:
            project.call("POST", "/api/predictions/", {"task": project.ids[0], **foreign})
        return send()

    assert InterceptedProject(session, project.id, add_prediction_first).remove_our_predictions() == 4
    assert read_predictions(project) == [[foreign], [], [], []]
