"""A real Label Studio, made to behave like a release on which tabs do not work."""

import pytest

from backend.errors import SurelabelError
from backend.label_studio.session import Session
from tests.end_to_end.test_doctor import examine

call = Session.call


def old(session, method, path, body=None, **params):
    return {"release": "1.13.1"} if path == "/api/version/" else call(session, method, path, body, **params)


def ignoring_the_filter(session, method, path, body=None, **params):
    if "predictions_model_versions" in params.get("query", ""):
        del params["query"]
    return call(session, method, path, body, **params)


def showing_every_task(session, method, path, body=None, **params):
    params.pop("view", None)
    return call(session, method, path, body, **params)


def showing_no_task(session, method, path, body=None, **params):
    return {"tasks": [], "total": 0} if "view" in params else call(session, method, path, body, **params)


def dropping_the_selection(session, method, path, body=None, **params):
    reply = call(session, method, path, body, **params)
    if method == "GET" and path.removeprefix("/api/dm/views/").strip("/").isdigit():
        del reply["data"]["selected"]
    return reply


def test_connect_and_doctor_notice_tabs_that_do_not_work(office, monkeypatch):
    project = office.project(12)
    for fault, message in [(old, "1.13.1, a tab's Label button"), (ignoring_the_filter, "ignores the filter")]:
        monkeypatch.setattr(Session, "call", fault)
        with pytest.raises(SurelabelError, match=message):
            project.connect()
        assert message in examine(project)["Release"]
        assert project.views() == []

    monkeypatch.setattr(Session, "call", showing_every_task)
    with pytest.raises(SurelabelError, match="its markers disagree"):
        project.connect()
    for fault, message in [(showing_no_task, "its markers disagree"), (dropping_the_selection, "drops the selection")]:
        monkeypatch.setattr(Session, "call", fault)
        assert message in examine(project)["Tabs"]

    monkeypatch.undo()
    assert examine(project) == {}
