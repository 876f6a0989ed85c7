"""Choose 100 (task, annotator) pairs, beside scikit-activeml: python -m benchmarks.speed.choosing

Needs the `peers` extra. The peer is SingleAnnotatorWrapper around UncertaintySampling, with
AnnotatorLogisticRegression as its classifier, all with their defaults. Both fit from nothing. Surelabel's time to
choose includes weighing every answer and giving each task its status.
"""

import argparse

import numpy as np
from rich.console import Console
from rich.progress import track
from skactiveml.classifier.multiannotator import AnnotatorLogisticRegression
from skactiveml.pool import UncertaintySampling
from skactiveml.pool.multiannotator import SingleAnnotatorWrapper

from benchmarks.datasets import Dataset
from benchmarks.speed.crowds import crowd, planner_of
from benchmarks.speed.timing import timed
from benchmarks.tables import markdown
from strategies.catalogue import learn
from strategies.job import Pairs, Policy

PAIRS, ANNOTATORS, OVERLAP, COLUMNS = 100, 20, 2, 64
CASES = (2_000, 0.25), (20_000, 0.05), (20_000, 0.25)  # tasks, and the share of them that have answers
HEAD = "tasks", "answers", "step", "scikit-activeml", "Surelabel", "speed-up"


def peer_seconds(data: Dataset, runs: int) -> tuple[float, float]:
    """To fit, and to choose."""
    job = data.job
    labels = np.full((job.tasks, job.annotators), np.nan)
    labels[job.answers.task, job.answers.annotator] = job.answers.label
    classifier = AnnotatorLogisticRegression(classes=range(job.classes), random_state=0)
    wrapper = SingleAnnotatorWrapper(UncertaintySampling(random_state=0), random_state=0)
    fitting, _ = timed(lambda: classifier.fit(data.features, labels), runs)
    choosing, pairs = timed(
        lambda: wrapper.query(data.features, labels, batch_size=PAIRS, clf=classifier, fit_clf=False), runs
    )
    assert len(pairs) == PAIRS
    return fitting, choosing


def own_seconds(data: Dataset, runs: int) -> tuple[float, float]:
    """To fit, and to choose."""
    job, room = data.job, np.full(ANNOTATORS, PAIRS)
    fitting, models = timed(lambda: learn(job, data.features, None, Policy()), runs)
    choosing, pairs = timed(lambda: planner_of(job, models).assign(room, Pairs.none(), PAIRS), runs)
    assert len(pairs.task) == PAIRS
    return fitting, choosing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=2)
    options, rows = parser.parse_args(), []
    for tasks, answered in track(CASES, "Choosing", console=Console(stderr=True), transient=True):
        data = crowd(tasks, ANNOTATORS, OVERLAP, answered=answered, rated=True, columns=COLUMNS, seed=options.seed)
        peer, own = peer_seconds(data, options.runs), own_seconds(data, options.runs)
        for step, theirs, ours in ("choose", peer[1], own[1]), ("fit and choose", sum(peer), sum(own)):
            size = f"{tasks:,}", f"{len(data.job.answers.task):,}"
            rows.append([*size, step, f"{theirs:.2f} s", f"{ours:.3f} s", f"{theirs / ours:.1f}x"])
    print(markdown(HEAD, rows))
    print(
        f"\nCPU time on one thread (median of {options.runs}). {ANNOTATORS} simulated annotators, {COLUMNS} features."
    )


if __name__ == "__main__":
    main()
