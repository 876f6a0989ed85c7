"""`aggregate` and `replay`, from start to exit, beside a crowd-kit script: python -m benchmarks.speed.commands

Needs the `peers` extra.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from backend.cli.progress import progress
from backend.demo.run import SURELABEL
from benchmarks.speed.crowds import crowd
from benchmarks.speed.timing import waited
from benchmarks.tables import markdown

TASKS, MOST_REPLAYED, ANNOTATORS, OVERLAP = (200, 20_000, 200_000), 20_000, 50, 5
PEER = """import pandas
from crowdkit.aggregation import DawidSkene
DawidSkene().fit_predict(pandas.read_csv("answers.csv")).to_csv("theirs.csv")"""


def _seconds(folder: str, *command: str) -> float:
    return waited(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, progress("Running") as on_progress:
        for done, tasks in enumerate(TASKS):
            on_progress(done, len(TASKS))
            answers = crowd(tasks, ANNOTATORS, OVERLAP, seed=3).job.answers
            table = pd.DataFrame({"task": answers.task, "worker": answers.annotator, "label": answers.label})
            table.to_csv(Path(folder) / "answers.csv", index=False)
            theirs = _seconds(folder, sys.executable, "-c", PEER)
            ours = _seconds(folder, *SURELABEL, "aggregate", "answers.csv", "--out", "ours.csv")
            replay = tasks <= MOST_REPLAYED and _seconds(folder, *SURELABEL, "replay", "answers.csv", "--out", "run")
            cells = f"{theirs:.1f} s", f"{ours:.1f} s", f"{theirs / ours:.1f}x", f"{replay:.1f} s" if replay else ""
            rows.append([f"{len(table):,}", *cells])
    print(markdown(["answers", "crowd-kit", "`aggregate`", "speed-up", "`replay`"], rows))


if __name__ == "__main__":
    main()
