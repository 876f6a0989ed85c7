"""Ni and Ling's experiment: BMO, RMO, RSO and the default strategy, with ten simulated oracles on seven UCI sets."""

import argparse
import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from backend.cli.progress import progress
from backend.errors import SurelabelError
from benchmarks.papers.ni_ling.oracles import KINDS, world
from benchmarks.papers.ni_ling.plot import draw
from benchmarks.papers.ni_ling.report import report
from benchmarks.papers.ni_ling.results import COLUMNS, Results, Setting
from benchmarks.papers.ni_ling.trial import THRESHOLDS, trial
from benchmarks.papers.uci import load

SETS = ("abalone", "anneal", "cmc", "credit_a", "mushroom", "spambase", "splice")


def main(arguments: Sequence[str] | None = None) -> None:
    options = _options(arguments)
    sets = {name: load(options.folder, name) for name in options.sets}
    options.out.mkdir(parents=True, exist_ok=True)
    results = Results(options.out / "runs.jsonl", options.runs)
    worlds = list(product(range(options.runs), sets, options.oracles))
    with progress("Asking the oracles") as advance:
        for done, (seed, name, kind) in enumerate(worlds):
            advance(done, len(worlds))
            made = world(*sets[name], kind, seed)
            for c, column in product(options.c, options.strategies):
                setting = Setting(name, kind, c)
                if options.again or not results.has(setting, column, seed):
                    strategy, budget = COLUMNS[column]
                    results.add(setting, column, seed, trial(made, strategy, c, budget, seed))
    groups = {(kind, c): [Setting(name, kind, c) for name in sets] for kind, c in product(options.oracles, options.c)}
    tables = report(results, [setting for settings in groups.values() for setting in settings])
    (options.out / "tables.md").write_text(tables + "\n", encoding="utf-8")
    for (kind, c), settings in groups.items():
        draw(results, settings, options.out / f"{kind}-{c}.png")
    print(f"{tables}\n\nThe tables, the plots and every run are in {options.out}.")


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers.ni_ling", description=__doc__)
    parser.add_argument("folder", type=Path, help="with NAME.csv for each set, and the class in its column `label`")
    parser.add_argument("--out", type=Path, default=Path("build/ni-ling"), help="runs saved here are not run again")
    parser.add_argument("--sets", nargs="+", default=SETS, metavar="NAME")
    parser.add_argument("--strategies", nargs="+", default=list(COLUMNS), choices=COLUMNS, help="those to run")
    parser.add_argument("--oracles", nargs="+", default=KINDS, choices=KINDS)
    parser.add_argument("--c", nargs="+", type=float, default=THRESHOLDS, choices=THRESHOLDS)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--again", action="store_true", help="replace the saved runs, as after a change to a strategy")
    options = parser.parse_args(arguments)
    if options.runs < 1:
        parser.error(f"--runs is {options.runs}, and must be at least 1")
    return options


if __name__ == "__main__":
    try:
        main()
    except (SurelabelError, OSError) as error:
        sys.exit(str(error))
