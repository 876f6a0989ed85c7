import csv
import io
import json
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from backend.cli import offline
from backend.errors import SurelabelError
from tests.backend.files import exports

TRUTH = {f"{task:03}": ["NA", "-1", "01"][task % 3] for task in range(90)}
TEAM = ["ana", "ben", "[/bold]", "dee", "eli"]


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch):
    """Five simulated annotators, each right 19 times in 20."""
    monkeypatch.chdir(tmp_path)
    draw = random.Random(0)
    rows = [
        f"{task},{name},{label if draw.random() < 0.95 else '01' if label == 'NA' else 'NA'},{draw.randint(3, 5)}\n"
        for task, label in TRUTH.items()
        for name in TEAM
    ]
    Path("answers.csv").write_text("task,worker,label,confidence\n" + "".join(rows))


def run(command):
    app = typer.Typer()
    app.command()(offline.aggregate)
    app.command()(offline.replay)
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_aggregate_prints_only_the_labels_to_standard_output():
    result = run("aggregate answers.csv")
    labels = table(result.stdout)
    assert {row["task"]: row["label"] for row in labels} == TRUTH
    assert {row["answers"] for row in labels} == {"5"}
    assert "certain" not in {row["status"] for row in labels}
    for expected in ("450 answers to 90 tasks from 5 annotators", "[/bold]", "unverified"):
        assert expected in result.stderr


def test_gold_overrules_the_annotators():
    Path("gold.csv").write_text("task,label\n000,01\n")
    assert run("aggregate answers.csv --gold gold.csv --out new/labels.csv").stdout == ""
    assert Path("new/labels.csv").read_text().splitlines()[1].startswith("000,01,1.0000,gold,5,")


def test_replay_writes_what_it_asked_and_what_it_found():
    Path("items.csv").write_text("task,x\n" + "".join(f"{task},{int(task) % 3 + 0.5}\n" for task in TRUTH))
    command = "replay answers.csv --items items.csv --max-answers 3 --max-load 2 --seed 4 --out"
    result = run(f"{command} first")
    asked, labels = (table(Path("first", name).read_text()) for name in ("asked.csv", "labels.csv"))
    counts = Counter(row["task"] for row in asked)
    assert len({(row["task"], row["annotator"]) for row in asked}) == len(asked) < 3 * 90
    assert {row["task"]: int(row["answers"]) for row in labels} == counts
    assert max(counts.values()) <= 3
    assert sum(row["label"] == TRUTH[row["task"]] for row in labels) >= 81
    assert f"Asked for {len(asked)} of 450 answers" in result.stderr
    assert "Features: x (number)" in result.stderr
    run(f"{command} second")
    for name in ("asked.csv", "labels.csv"):
        assert Path("first", name).read_bytes() == Path("second", name).read_bytes()


@pytest.mark.parametrize(("command", "out"), [("aggregate", "out/labels.csv"), ("replay", "out")])
def test_a_task_with_only_an_empty_label_keeps_its_row(command, out):
    Path("answers.csv").write_text("task,annotator,label\na,ana,x\nb,ana,y\nc,ben,\n")
    run(f"{command} answers.csv --out {out}")
    labels = table(Path("out/labels.csv").read_text())
    assert [(row["task"], row["label"], row["answers"]) for row in labels] == [
        ("a", "x", "1"),
        ("b", "y", "1"),
        ("c", "", "0"),
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("aggregate answers.csv --target 95", 'target is "95"'),
        ("aggregate answers.csv --target nan", 'target is "nan"'),
        ("aggregate answers.csv --out ./answers.csv", "would overwrite"),
        ("aggregate answers.csv --out .", "Name a file"),
        ("replay answers.csv --out answers.csv", "Name a folder"),
        ("replay answers.csv --out out --max-load 0.5", "--max-load is 0.5"),
        ("replay answers.csv --out out --items absent.csv", "Cannot read absent.csv"),
    ],
)
def test_wrong_arguments_change_nothing(command, message):
    before = Path("answers.csv").read_text()
    with pytest.raises(SurelabelError, match=message):
        run(command)
    assert ([path.name for path in Path().iterdir()], Path("answers.csv").read_text()) == (["answers.csv"], before)


def test_replay_says_what_it_saved_and_against_what():
    Path("answers.csv").write_text(Path("answers.csv").read_text().replace("ana", "<img src=x>"))
    Path("gold.csv").write_text("task,label\n" + "".join(f"{task},{label}\n" for task, label in TRUTH.items()))
    said = run("replay answers.csv --out plain --format jsonl").stderr
    page = Path("plain/report.html").read_text()
    assert all("against the majority of all" in text and "That is not accuracy" in text for text in (said, page))
    assert "&lt;img src=x&gt;" in page and "<polyline" in page
    assert not re.search(r"<img|<script|<link|url\(|@import|https?:", page)
    assert len(Path("plain/labels.jsonl").read_text().splitlines()) == 90
    said = run("replay answers.csv --out priced --gold gold.csv --price 0.5").stderr
    assert "measured on the 90 tasks in --gold" in said and "All the file's answers cost 225." in said


@pytest.mark.parametrize(
    ("people", "flags", "message"),
    [
        (1, "", "cannot show a saving. It has one answer a task"),
        (2, "", "cannot show a saving. With at most two answers a task"),
        (5, "--budget 30", "No like-for-like saving"),
        (5, "--price 0", "cannot show a saving. Every price is 0"),
        (5, "--budget 0", "No like-for-like saving"),
    ],
)
def test_replay_claims_no_saving_that_it_cannot_show(people, flags, message):
    header, *rows = Path("answers.csv").read_text().splitlines(keepends=True)
    Path("answers.csv").write_text(header + "".join(row for n, row in enumerate(rows) if n % 5 < people))
    assert message in run(f"replay answers.csv --out out {flags}").stderr
    assert "fewer answers" not in Path("out/report.html").read_text()


def test_a_text_model_needs_texts(monkeypatch):
    monkeypatch.setattr("backend.features.pretrained.embed", lambda *_: None)
    monkeypatch.setattr("backend.features.describing.embed", lambda name, medium, texts: np.eye(len(texts), 4))
    with pytest.raises(SurelabelError, match="Give it with --items"):
        run("aggregate answers.csv --text-model some/model")
    Path("items.csv").write_text("task,story\n" + "".join(f"{task},The story of {task}\n" for task in TRUTH))
    assert "story (text, some/model)" in run("aggregate answers.csv --items items.csv --text-model some/model").stderr


@pytest.mark.parametrize("depth", [600, 100_000])
def test_data_that_is_nested_too_deeply_is_refused(depth):
    tasks = exports.as_json([exports.task(1, *(exports.annotation(n, pet=f"{n}") for n in (1, 2)), text="HERE")])
    Path("export.json").write_text(tasks.replace('"HERE"', '{"a":[' * depth + "]}" * depth))
    with pytest.raises(SurelabelError, match="nested too deeply"):
        run("aggregate export.json")


def test_an_item_column_that_may_be_the_true_label_is_pointed_out():
    Path("answers.csv").write_text("task,annotator,label\n" + "".join(f"{n},ana,{'xy'[n % 2]}\n" for n in range(12)))
    rows = (f"{n},{'XY'[n % 2]},{'abc'[n % 3]}\n" for n in range(12))
    Path("items.csv").write_text("task,class,shop\n" + "".join(rows))
    assert "names of classes: class." in run("aggregate answers.csv --items items.csv").stderr


def test_gold_cannot_add_a_class_to_a_rating():
    stars = [{"from_name": "stars", "to_name": "text", "value": {"rating": rating}} for rating in (3, 4)]
    tasks = [{"id": n, "data": {"text": "a"}, "annotations": [{"result": [item]}]} for n, item in enumerate(stars)]
    Path("export.json").write_text(json.dumps(tasks))
    Path("gold.csv").write_text("task,label\n0,3\n1,4.5\n")
    with pytest.raises(SurelabelError, match=r"has the labels 4\.5"):
        run("aggregate export.json --gold gold.csv --format label-studio")
