"""No CSV cell is a formula under any separator, and our own output reads back as it was written."""

import csv
import io
import itertools
import json

import pytest
from typer.testing import CliRunner

from backend.cli.main import app
from backend.files.formulas import escape_row, unescape_cell
from backend.files.output import csv_lines
from backend.files.table import Table

CHARACTERS = "a;\t\n\r\"' ,\0\x01=-"
PREFIXES = ["".join(chars) for length in range(4) for chars in itertools.product(CHARACTERS, repeat=length)]
FORMULAS = [f"{prefix}{sign}3+3" for prefix in PREFIXES for sign in "=+-@"]


def find_formulas(text, separator):
    """Return the cells that start with a sign where `text` is split on `separator`."""
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    cells = [cell.lstrip(' \t\r\n\0"') for row in rows for cell in row]
    return [cell for cell in cells if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula(separator):
    for formula in FORMULAS:
        for row in ([formula, "x", "y"], ["x", formula, "y"], ["x", "y", formula]):
            assert find_formulas("".join(csv_lines(row, [])), separator) == [], row


@pytest.mark.parametrize("row", [["=", "cat"], ["-1", "5+A1"], ["+", "5*A1"]])
def test_the_first_two_cells_do_not_join_into_a_formula(row):
    assert escape_row(row) == [f"'{row[0]}", row[1]]


@pytest.mark.parametrize("row", [["-17", "-1", "0.9"], ["-17", "3", "="], ["7", "a;b", "a@b.org: -1; c@d.org: +1"]])
def test_ordinary_rows_are_unchanged(row):
    assert escape_row(row) == row


def test_escaping_is_reversible():
    for value in [*FORMULAS, *PREFIXES]:
        row = [value, value, "5+1"]
        assert list(map(unescape_cell, escape_row(row))) == row


def test_apostrophes_in_other_tables_are_kept(tmp_path):
    (path := tmp_path / "gold.csv").write_text("task,label\n1,'-'\n")
    assert list(Table(path, ("task", "label")).rows()) == [(2, ["1", "'-'"])]


def run_command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_written_files_have_no_formulas_and_labels_read_back_as_gold(tmp_path):
    classes = ["a;=3+3", "-ve", "'=quoted", "b\t=1", 'c\n"=2"']
    labels = {f"={index};=1": classes[index % len(classes)] for index in range(20)}
    rows = [(task, annotator, label) for task, label in labels.items() for annotator in ("=ana", "=ben", "c;=1")]
    with (answers := tmp_path / "answers.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("task", "annotator", "label"), *rows])

    run_command("aggregate", answers, "--out", tmp_path / "labels.csv")
    run_command("replay", answers, "--out", tmp_path / "replay")
    for name, separator in itertools.product(("labels.csv", "replay/labels.csv", "replay/asked.csv"), ",;\t"):
        assert find_formulas((tmp_path / name).read_text(), separator) == []

    output = run_command("aggregate", answers, "--gold", tmp_path / "labels.csv", "--format", "jsonl")
    records = list(map(json.loads, output.splitlines()))
    assert {record["task"]: record["label"] for record in records if record["status"] == "gold"} == labels
