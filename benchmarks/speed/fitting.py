"""From answers to labels, beside crowd-kit's DawidSkene with its defaults: python -m benchmarks.speed.fitting

Needs the `peers` extra. Both get their input ready in memory and start from nothing. DawidSkene cannot read
confidence, so each crowd is given to Surelabel without it and with it.
"""

import argparse
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene
from rich.console import Console
from rich.progress import track

from benchmarks.datasets import Dataset
from benchmarks.speed.crowds import crowd, planner_of
from benchmarks.speed.timing import timed
from benchmarks.tables import markdown
from strategies.catalogue import learn
from strategies.job import Ints, Job, Policy

TASKS, ANNOTATORS, OVERLAP = (2_000, 20_000, 200_000), 50, 5
HEAD = "answers", "errors", "DawidSkene", "Surelabel", "speed-up", "Surelabel with confidence", "speed-up"


def labels_of(job: Job) -> Ints:
    return planner_of(job, learn(job, None, None, Policy())).verdicts.label


def compared(data: Dataset, runs: int) -> list[str]:
    """The cells of a row, from DawidSkene on."""
    answers = data.job.answers
    table = pd.DataFrame({"task": answers.task, "worker": answers.annotator, "label": answers.label})
    unrated = replace(data.job, answers=replace(answers, confidence=np.full(len(answers.task), np.nan)), scale=None)
    with warnings.catch_warnings(action="ignore"):  # pandas warns of calls that crowd-kit makes
        to_beat, theirs = timed(lambda: DawidSkene().fit_predict(table), runs)
    cells = [f"{to_beat:.2f} s, {data.accuracy(theirs.sort_index().to_numpy()):.2%}"]
    for seconds, labels in timed(lambda: labels_of(unrated), runs), timed(lambda: labels_of(data.job), runs):
        cells += [f"{seconds:.2f} s, {data.accuracy(labels):.2%}", f"{to_beat / seconds:.1f}x"]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=2)
    options, rows = parser.parse_args(), []
    cases = [(tasks, lopsided) for tasks in TASKS for lopsided in (False, True)]
    for tasks, lopsided in track(cases, "Fitting", console=Console(stderr=True), transient=True):
        data = crowd(tasks, ANNOTATORS, OVERLAP, lopsided=lopsided, rated=True, seed=options.seed)
        rows.append([f"{tasks * OVERLAP:,}", "lopsided" if lopsided else "even", *compared(data, options.runs)])
    print(markdown(HEAD, rows))
    print(f"\nCPU time on one thread (median of {options.runs}) and accuracy. {ANNOTATORS} simulated annotators.")


if __name__ == "__main__":
    main()
