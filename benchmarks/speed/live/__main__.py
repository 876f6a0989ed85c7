"""Time a live project at each size: a real Label Studio, `surelabel serve`, and simulated annotators. Linux only."""

import argparse
import sys
from pathlib import Path

from backend.demo.studio import scratch_folder
from benchmarks.speed.live.run import Run
from benchmarks.speed.live.studios import built_in, deployed
from benchmarks.tables import markdown


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.live", description=__doc__)
    parser.add_argument("--tasks", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--annotators", type=int, default=20)
    parser.add_argument("--deployed", action="store_true", help=deployed.__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="for which the annotators are timed")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keeps the imported projects for the next run")
    options = parser.parse_args()
    columns = [_measure(tasks, options) for tasks in options.tasks]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    print(markdown(["", *(f"{tasks:,} tasks" for tasks in options.tasks)], rows))


def _measure(tasks: int, options: argparse.Namespace) -> dict[str, str]:
    figures = {}
    with scratch_folder() as folder:
        for needed in (data := folder / "label-studio", keep := options.keep or folder):
            needed.mkdir(parents=True, exist_ok=True)
        with (deployed if options.deployed else built_in)(data, tasks, keep) as studio:
            for name, figure in Run(studio, folder, tasks, options.annotators, options.seconds).figures():
                print(f"{tasks:,} tasks. {name}: {figure}", file=sys.stderr, flush=True)
                figures[name] = figure
    return figures


if __name__ == "__main__":
    main()
