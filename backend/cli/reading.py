"""What `aggregate` and `replay` share: reading the job, and summing it up."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from backend.cli.arguments import split_commas
from backend.cli.progress import progress
from backend.cli.report import annotator_lines, counted, say, verdict_lines
from backend.errors import SurelabelError
from backend.features.pretrained import checked_model
from backend.files.answers import Recording, read_recording
from backend.files.confidence import describe_scale
from backend.files.features import Items, Wishes, exported_items
from backend.files.flags import Flags
from backend.files.items import read_items
from backend.files.labels import Format, write_labels
from backend.files.results import Results
from strategies.questionnaire import Questionnaire, answered_pairs


class Input(NamedTuple):
    recording: Recording
    items: Items
    lines: list[str]  # what the user was told of it

    def write(self, out: Path | None, plan: Questionnaire, format: Format) -> None:
        recording = self.recording
        data = recording.data or {task: {"task": task, **row} for task, row in self.items.data.items()}
        write_labels(out, Results(recording.tasks, recording.annotators, recording.questions, plan, data), format)
        if format.holds_data and not all(question.to_name for question in recording.questions):
            say("Label Studio shows a prediction only if it names its target, which this file does not. Give --config.")


def read_input(params: Mapping[str, Any], outputs: Sequence[Path]) -> Input:
    """params: the command's."""
    try:
        return _read_input(params, outputs)
    except RecursionError:
        raise SurelabelError("A task's data is nested too deeply to be read. Flatten it.") from None


def _read_input(params: Mapping[str, Any], outputs: Sequence[Path]) -> Input:
    files = list(map(Path, params["files"]))
    items, gold, config, prices = (_path(params.get(name)) for name in ("items", "gold", "config", "prices"))
    for path in (*files, items, gold, config, prices):
        if path and path.is_file() and any(out.exists() and out.samefile(path) for out in outputs):
            raise SurelabelError(f"The result would overwrite the input {path}. Choose another --out.")
    text_model = checked_model(params["text_model"], "text")
    lists = {name: split_commas(params[name]) or [] for name in ("label", "confidence", "confidence_order", "match")}
    with progress(f"Reading {files[0] if len(files) == 1 else counted(len(files), 'file')}"):
        flags = Flags(**lists, config=config, same_people=params["same_people"])
        recording = read_recording(*files, gold=gold, flags=flags)
    say(*(lines := [*_described(recording), *recording.notes]))
    with progress("Embedding texts" if text_model else "Building features") as on_progress:
        wishes = Wishes(split_commas(params["features"]), text_model, on_progress)
        if items:
            found = read_items(items, recording.tasks, wishes, recording.classes)
        else:
            found = exported_items(recording, wishes)
    if found.notes:
        say(*found.notes)
    return Input(recording, found, lines + found.notes)


def summarise(recording: Recording, plan: Questionnaire) -> None:
    names = [question.name for question in recording.questions]
    for name, planner in zip(names, plan.questions, strict=True):
        reports = [asdict(report) for report in planner.annotator_reports()]
        table = annotator_lines(recording.annotators, reports, planner.job.scale is not None)
        say("", *[f"{name}:"] * (len(names) > 1), *table)
    say("", *verdict_lines(plan, names))
    if not any(job.truth.supplied.any() for job in recording.jobs):
        say("Spot checks are the true labels of randomly drawn tasks: give them with --gold.")


def _path(name: str | None) -> Path | None:
    return Path(name) if name else None


def _described(recording: Recording) -> list[str]:
    answers, job = len(answered_pairs(recording.jobs).task), recording.job
    people = counted(job.annotators, "annotator")
    lines = [f"Read {counted(answers, 'answer')} to {counted(job.tasks, 'task')} from {people}."]
    for question in recording.questions:
        control = question.confidence
        source = f' in "{control.name}"' if control and control.name != "confidence" else ""
        lines.append(
            f'"{question.name}" takes {"any" if question.multiple else "one"} of {len(question.classes)} classes. '
            f"Confidence{source} is {describe_scale(control)}."
        )
    return lines
