"""The commands that work on files, with no Label Studio."""

from pathlib import Path
from typing import Annotated

import typer

from backend.cli import file_flags as flags
from backend.cli import rule_flags as rules
from backend.cli.progress import progress
from backend.cli.report import say
from backend.errors import SurelabelError
lazy from backend.cli.reading import read_input, summarise
lazy from backend.cli.savings_page import savings_page
lazy from backend.cli.savings_text import Savings
lazy from backend.files.labels import choose_format
lazy from backend.files.limits import MOST_REPLAYED_PAIRS, check_memory, check_size
lazy from backend.files.output import csv_lines, write_lines
lazy from backend.rules import Rules
lazy from strategies import replay as engine
lazy from strategies.hindsight import compare


def aggregate(
    context: typer.Context,
    files: flags.Files,
    items: flags.Items = None,
    gold: flags.Gold = None,
    target: rules.Target = None,
    out: flags.Out = None,
    format: flags.Format = None,
    label: flags.Label = None,
    confidence: flags.Confidence = None,
    confidence_order: flags.ConfidenceOrder = None,
    config: flags.Config = None,
    match: flags.Match = None,
    same_people: flags.SamePeople = False,
    features: flags.Features = None,
    text_model: flags.TextModel = None,
) -> None:
    """Turn a finished job's answers into one label a task, with its certainty."""
    chosen = Rules().changed(rules.rule_changes(context.params), [])
    given = read_input(context.params, [out] if out else [])
    check_memory(given.recording.jobs, given.items.features)
    with progress("Weighing the answers"):
        plan = engine.aggregate(given.recording.jobs, given.items.features, chosen.policy(0))
    given.write(out, plan, choose_format(format, out))
    summarise(given.recording, plan)
    if out:
        say(f"Wrote {out}")


def replay(
    context: typer.Context,
    files: flags.Files,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for labels.csv, asked.csv and report.html.")],
    items: flags.Items = None,
    gold: flags.Gold = None,
    target: rules.Target = None,
    max_answers: rules.MaxAnswers = None,
    max_load: Annotated[
        float | None, typer.Option(help="Nobody gives more than this many times their share of the file.")
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="S", min=0, max=2**32 - 1, help="The same seed gives the same files.")
    ] = 0,
    budget: rules.Budget = None,
    price: rules.Price = None,
    prices: rules.Prices = None,
    price_by_accuracy: rules.PriceByAccuracy = None,
    cap: rules.Cap = None,
    strategy: rules.Strategy = None,
    selection: rules.Selection = None,
    qualification: rules.Qualification = None,
    round_budget: rules.RoundBudget = None,
    solver: rules.Solver = None,
    format: flags.Format = None,
    label: flags.Label = None,
    confidence: flags.Confidence = None,
    confidence_order: flags.ConfidenceOrder = None,
    config: flags.Config = None,
    match: flags.Match = None,
    same_people: flags.SamePeople = False,
    features: flags.Features = None,
    text_model: flags.TextModel = None,
) -> None:
    """Run a finished job again, to see what Surelabel would have asked for, and saved."""
    if max_load is not None and not 1 <= max_load < float("inf"):
        raise SurelabelError(f"--max-load is {max_load:g}. Give a number from 1, which is an even share, upward.")
    if out.exists() and not out.is_dir():
        raise SurelabelError(f"--out is the file {out}. Name a folder, to hold labels.csv, asked.csv and report.html.")
    changes, labels_format = rules.rule_changes(context.params), choose_format(format, None)
    labels_path, asked_path, report_path = paths = [
        out / f"labels{labels_format.suffix}",
        out / "asked.csv",
        out / "report.html",
    ]
    given = read_input(context.params, paths)
    jobs, tasks, people = given.recording.jobs, given.recording.tasks, given.recording.annotators
    check_size(len(tasks), len(people), MOST_REPLAYED_PAIRS // len(jobs))
    chosen = Rules().changed(changes, people)
    check_memory(jobs, given.items.features, chosen.policy(seed).strategy)
    if (found := engine.hold_qualification(jobs, chosen.qualification, seed)) < chosen.qualification:
        raise SurelabelError(f"--qualification is {chosen.qualification}, and --gold has the labels of {found} tasks.")
    with progress("Replaying") as on_progress:
        run = engine.replay(
            jobs, given.items.features, chosen.policy(seed), max_load, chosen.terms(people), on_progress
        )
    pairs = zip(run.asked.task.tolist(), run.asked.annotator.tolist(), strict=True)
    write_lines(asked_path, csv_lines(("task", "annotator"), ((tasks[task], people[who]) for task, who in pairs)))
    given.write(labels_path, run.plan, labels_format)
    summarise(given.recording, run.plan)
    with progress("Comparing with fixed overlap"):
        savings = Savings(compare(jobs, run), run, any(map(chosen.has_price, people)), chosen.budget)
        write_lines(report_path, [savings_page(savings, given.recording, [file.name for file in files], given.lines)])
    say("", *savings.lines())
    say(f"Wrote {labels_path}, {asked_path} and {report_path}")
