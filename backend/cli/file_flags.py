"""The flags that name files and their formats."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from backend.errors import SurelabelError

_READING = "Reading the files"


def _no_folder(out: Path | None) -> Path | None:
    if out and out.is_dir():
        raise SurelabelError(f"--out is the folder {out}. Name a file, such as {out / 'labels.csv'}.")
    return out


Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", callback=_no_folder, help="A .csv, .jsonl or .json file to write. Standard output without it."
    ),
]
Format = Annotated[
    Literal["csv", "jsonl", "label-studio"] | None,
    typer.Option(case_sensitive=False, help="Of the labels. Without it, by the file's extension, or else CSV."),
]
Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="Label Studio exports (JSON, JSON-MIN or CSV), or tables of task, annotator, label and confidence.",
    ),
]
Items = Annotated[Path | None, typer.Option(metavar="FILE", help="A table of task and its feature or text columns.")]
Gold = Annotated[Path | None, typer.Option(metavar="FILE", help="A table of task and true label, for a random sample.")]


def _reading(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help, rich_help_panel=_READING)


Label = Annotated[str | None, _reading("A,B", "The controls or columns that hold the labels.")]
Confidence = Annotated[str | None, _reading("A,B", "Those that hold the confidence, or 'none'.")]
ConfidenceOrder = Annotated[str | None, _reading("A,B", "The words for confidence, lowest first.")]
Config = Annotated[Path | None, _reading("FILE", "The project's labeling config, to read answers as `connect` would.")]
Match = Annotated[str | None, _reading("A,B", "The data fields that tell a task in several exports. At first all.")]
SamePeople = Annotated[
    bool, typer.Option("--same-people", help="A user id is one person in all exports.", rich_help_panel=_READING)
]
Features = Annotated[str | None, _reading("A,B", "Fields of the task data, as name or name:kind, or 'none'.")]
TextModel = Annotated[
    str | None, _reading("NAME", "A pretrained model for texts: a name on huggingface.co, or a folder.")
]
