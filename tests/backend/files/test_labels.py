import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from backend.errors import SurelabelError
from backend.files.labels import FORMATS, choose_format, write_labels
from backend.files.live import results_of
from backend.files.output import csv_lines, write_lines
from backend.label_studio.form import Form
from backend.label_studio.questions import Question, Reading
from backend.routing.ledger import Ledger
from backend.routing.standing import Standing
from backend.store.settings import Decisions, Team
from strategies.job import Status
from tests.backend.builders import annotation, settings, task

TEAM = Team([2, 3], [], {2: "a@example.com", 3: "b@example.com"})
TAGS = Question(name="tags", to_name="item", classes=("old", "small", "wild"), multiple=True)


def results(*tasks, **changes):
    ledger = Ledger(settings().model_copy(update=changes), {}, set(), {})
    ledger.update({task.id: task for task in tasks}, [task.id for task in tasks])
    return results_of(Standing(ledger, TEAM, [], None), {task.id: {"text": f"Pet {task.id}"} for task in tasks})


def pets(**changes):
    return results(task(7, annotation(2, "dog", 5), annotation(3, "dog"), annotation(9, "cat", 1)), task(8), **changes)


def rows(results):
    return list(csv.DictReader(FORMATS["csv"].lines(results)))


def records(results):
    return [json.loads(line) for line in FORMATS["jsonl"].lines(results)]


def imported(results):
    return json.loads("".join(FORMATS["label-studio"].lines(results)))


def test_csv_has_the_contract_and_then_votes_and_probabilities(capsys):
    write_labels(None, pets(), FORMATS["csv"])
    header, answered, fresh = csv.reader(capsys.readouterr().out.splitlines())
    assert header == ["task", "label", "certainty", "status", "answers", "votes", "p(cat)", "p(dog)"]
    assert answered[:2] + answered[4:6] == [
        "7",
        "dog",
        "3",
        "a@example.com: dog (5); b@example.com: dog; user 9: cat (1)",
    ]
    assert answered[7] == answered[2] and float(answered[6]) + float(answered[7]) == pytest.approx(1)
    assert fresh == ["8", "", "", "open", "0", "", "", ""]


def test_gold_overrules_the_probabilities():
    record = records(pets(decisions=Decisions(settled={7: {"label": ("cat",)}})))[0]
    assert (record["label"], record["status"], record["probabilities"]) == ("cat", "gold", {"cat": 1, "dog": 0})
    assert record["votes"][:2] == [
        {"annotator": "a@example.com", "label": "dog", "confidence": 5},
        {"annotator": "b@example.com", "label": "dog", "confidence": None},
    ]


def test_label_studio_gets_predictions_and_no_annotation():
    answered, fresh = imported(pets())
    assert answered.keys() == {"data", "predictions", "meta"} and answered["data"] == {"text": "Pet 7"}
    (prediction,) = answered["predictions"]
    assert (prediction["model_version"], prediction["result"][0]["value"]) == ("surelabel:label", {"choices": ["dog"]})
    assert answered["meta"]["surelabel"] == records(pets())[0]
    assert fresh["predictions"] == []


def test_a_label_by_the_model_says_so_in_every_format():
    found = results(task(8))
    planner = found.plan.questions[0]
    by_model = {"label": np.array([1]), "certainty": np.array([0.7]), "status": np.array([Status.MODEL])}
    planner.verdicts = replace(planner.verdicts, **by_model)
    assert (rows(found)[0]["status"], records(found)[0]["status"]) == ("model", "model")
    assert imported(found)[0]["predictions"][0]["model_version"] == "surelabel:model-labelled"
    assert not next(iter(found)).finished


def test_several_questions_and_sets():
    form = Form(questions=(*settings().form.questions, TAGS), shown=())
    readings = {"label": Reading(("cat",), 4), "tags": Reading(("old", "wild"), None)}
    found = results(task(7, annotation(2, readings=readings)), task(8, annotation(3, "dog")), form=form)
    both, one = rows(found)
    assert json.loads(both["label"]) == {"label": "cat", "tags": ["old", "wild"]} == records(found)[0]["label"]
    assert both["certainty"] == min(both["label: certainty"], both["tags: certainty"])
    assert both["tags: votes"] == 'a@example.com: ["old", "wild"]'
    assert float(both["tags: p(old)"]) > 0.5 > float(both["tags: p(small)"])
    assert (one["label: label"], one["tags: label"], one["tags: status"]) == ("dog", "", "open")
    assert [len(task["predictions"][0]["result"]) for task in imported(found)] == [2, 1]


@pytest.mark.parametrize(
    ("name", "out", "suffix"),
    [(None, None, ".csv"), (None, "a.JSONL", ".jsonl"), (None, "a.json", ".json"), ("jsonl", "a.json", ".jsonl")],
)
def test_the_format_goes_by_flag_or_extension(name, out, suffix):
    assert choose_format(name, out and Path(out)).suffix == suffix


def written(tmp_path, text):
    write_lines(tmp_path / "labels.csv", csv_lines([text, "b"], [["a", text]]))
    with (tmp_path / "labels.csv").open(encoding="utf-8", newline="") as stream:
        header, row = csv.reader(stream)
    return [header[0], row[1]]


@pytest.mark.parametrize("text", ["+", "-", "-1", "+0.5", "11+", "+/-", "NA", "01", "a=b", 'a, "b"\nc', "a\rb", "猫"])
def test_harmless_text_is_unchanged(tmp_path, text):
    assert written(tmp_path, text) == [text, text]


@pytest.mark.parametrize("text", ["=SUM(A1)", "+A1", "-1+2", "@SUM(A1)", " =1", "==", '"=1"'])
def test_formulas_stay_text(tmp_path, text):
    assert written(tmp_path, text) == [f"'{text}"] * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a;=3+3", "a;'=3+3"), ("\t=1", "'\t'=1"), ("-1\n+A1", "'-1\n'+A1"), ('a; "@b"', 'a; "\'@b"')],
)
def test_formulas_after_a_separator_stay_text(tmp_path, text, expected):
    assert written(tmp_path, text) == [expected] * 2


@pytest.mark.parametrize("format", FORMATS.values())
def test_a_file_is_replaced_only_by_a_complete_one(tmp_path, format):
    out = tmp_path / "labels"
    out.write_text("earlier")
    out.chmod(0o600)
    with pytest.raises(ValueError, match="zip"):
        write_labels(out, replace(pets(), tasks=[7, 8, "one too many"]), format)
    assert (out.read_text(), list(tmp_path.iterdir())) == ("earlier", [out])
    write_labels(out, pets(), format)
    assert ("dog" in out.read_text(), out.stat().st_mode & 0o777) == (True, 0o600)


def test_an_unwritable_path_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SurelabelError, match=r"Cannot write .*labels\.csv"):
        write_labels(tmp_path / "file" / "labels.csv", pets(), FORMATS["csv"])
