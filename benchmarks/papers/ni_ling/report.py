"""The paper's tables, with the default strategy added."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import t as student

from benchmarks.papers.ni_ling.results import COLUMNS, FULL, HALF, Results, Setting
from benchmarks.tables import markdown
from strategies.job import Floats, Ints

MATCHES = (("bmo", "rmo"), ("bmo", "rso"), ("rmo", "rso"), ("default", "bmo"))
FIGURES = {
    "Test error at the end": ("error", ".1%"),
    "Queries per example": ("queries_per_example", ".2f"),
    "Answered examples whose label is right": ("right", ".1%"),
}
SIGNIFICANCE = 0.05
VERDICTS = {1: "win", 0: "draw", -1: "loss"}


def t_test(errors: Floats, rivals: Floats) -> Ints:
    """Paired by run, along the first axis, and two-sided: 1 where the errors are lower, -1 where higher, else 0."""
    gain, runs = rivals - errors, len(errors)
    if runs < 2:
        return np.zeros(gain.shape[1:], np.int64)
    margin = student.ppf(1 - SIGNIFICANCE / 2, runs - 1) * gain.std(axis=0, ddof=1) / np.sqrt(runs)
    return np.asarray(np.sign(gain.mean(axis=0)) * (np.abs(gain.mean(axis=0)) > margin), np.int64)


def report(results: Results, settings: Sequence[Setting]) -> str:
    """Of the columns that have all their runs."""
    columns = [column for column in COLUMNS if all(results.complete(setting, column) for setting in settings)]
    sections = {}
    if matches := [match for match in MATCHES if set(match) <= set(columns)]:
        sections["Wins / draws / losses in t-tests, over sets and budgets"] = _wins(results, settings, matches)
    for title, (field, form) in FIGURES.items():
        rows = [
            [
                *map(str, setting),
                *(format(results.of(setting, column, field)[:, -1].mean(), form) for column in columns),
            ]
            for setting in settings
        ]
        sections[title] = markdown([*Setting._fields, *columns], rows)
    if {"bmo", "default-half"} <= set(columns):
        sections[f"Test error of the default on {HALF} queries, against BMO's on {FULL}"] = _goal(results, settings)
    return "\n\n".join(f"## {title}\n\n{table}" for title, table in sections.items())


def _wins(results: Results, settings: Sequence[Setting], matches: Sequence[tuple[str, str]]) -> str:
    rows = []
    for oracles, c in dict.fromkeys(setting[1:] for setting in settings):
        group, cells = [setting for setting in settings if setting[1:] == (oracles, c)], []
        for one, other in matches:
            tests = np.array([t_test(results.of(setting, one), results.of(setting, other)) for setting in group])
            cells.append(" / ".join(str((tests == verdict).sum()) for verdict in VERDICTS))
        rows.append([oracles, str(c), *cells])
    return markdown(["oracles", "c", *(f"{one} against {other}" for one, other in matches)], rows)


def _goal(results: Results, settings: Sequence[Setting]) -> str:
    rows = []
    for setting in settings:
        bmo, cells = results.of(setting, "bmo"), list[str]()
        for errors in (results.of(setting, "default-half")[:, -1], results.of(setting, "default-half", "export_error")):
            met = "yes" if errors.mean() <= bmo[:, -1].mean() else "no"
            cells += [f"{errors.mean():.1%}", met, VERDICTS[int(t_test(errors, bmo[:, -1]))]]
        rows.append(
            [*map(str, setting), f"{bmo[:, bmo.shape[1] // 2 - 1].mean():.1%}", f"{bmo[:, -1].mean():.1%}", *cells]
        )
    head = ["answered examples", "goal met", "t-test", "whole export", "goal met", "t-test"]
    return markdown([*Setting._fields, f"bmo on {HALF}", f"bmo on {FULL}", *head], rows)
