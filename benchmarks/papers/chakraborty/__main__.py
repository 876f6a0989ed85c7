"""Chakraborty's experiments with simulated oracles: learning curves, Table 2, and the sweeps on Spambase."""

import argparse
from itertools import product
from pathlib import Path

from backend.cli.progress import progress
from benchmarks.papers.chakraborty.plot import draw
from benchmarks.papers.chakraborty.report import report
from benchmarks.papers.chakraborty.results import BUDGET_SWEEP, HALF, ORACLE_SWEEP, TITLES, Results, Setting
from benchmarks.papers.chakraborty.runs import ROUNDS, Result, default, in_rounds
from benchmarks.papers.chakraborty.trial import DATA_SETS, FILES, trial


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers.chakraborty", description=__doc__)
    parser.add_argument("folder", type=Path, help=f"with {', '.join(f'{name}.csv' for name in FILES.values())}")
    parser.add_argument("--out", type=Path, default=Path("build/chakraborty"), help="default: %(default)s")
    parser.add_argument(
        "--methods", nargs="*", choices=TITLES, default=TITLES, help="to run; the others' saved results are shown"
    )
    parser.add_argument("--data-sets", nargs="+", choices=DATA_SETS, default=DATA_SETS)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--no-sweeps", action="store_true")
    options = parser.parse_args(arguments)
    if options.runs < 1 or options.first_seed < 0:
        parser.error(f"--runs {options.runs} must be at least 1, and --first-seed {options.first_seed} at least 0")
    for name in FILES.keys() & options.data_sets:
        if not (path := options.folder / f"{FILES[name]}.csv").is_file():
            parser.error(f"{path} is missing: put it there, or leave {name} out of --data-sets")

    figures = {"curves": [Setting(name) for name in options.data_sets]}
    if "spambase" in options.data_sets and not options.no_sweeps:
        figures |= {"oracles": ORACLE_SWEEP, "budgets": BUDGET_SWEEP}
    settings = list(dict.fromkeys(setting for figure in figures.values() for setting in figure))
    seeds = range(options.first_seed, options.first_seed + options.runs)
    options.out.mkdir(parents=True, exist_ok=True)
    results = Results(options.out / "results.json", seeds)
    work = list(product(settings, seeds, [method for method in TITLES if method in options.methods]))
    with progress("Measuring") as advance:
        for done, (setting, seed, method) in enumerate(work):
            advance(done, len(work))
            _measure(options.folder, results, setting, method, seed)

    tables = report(results, settings)
    (options.out / "tables.md").write_text(tables, encoding="utf-8")
    for name, panels in figures.items():
        draw(results, panels, options.out / f"{name}.png")
    print(f"{tables}\nThe tables, plots and raw results are in {options.out}")


def _measure(folder: Path, results: Results, setting: Setting, method: str, seed: int) -> Result:
    split = trial(folder, setting.data_set, setting.oracles, seed)
    if method == HALF:
        batch = results.get(setting, "batch", seed) or _measure(folder, results, setting, "batch", seed)
        result = default(split, batch.spent[-1] / 2, seed)
    elif method == "default":
        result = default(split, ROUNDS * setting.budget, seed)
    else:
        result = in_rounds(split, method, setting.budget, seed)
    results.put(setting, method, seed, result)
    return result


if __name__ == "__main__":
    main()
