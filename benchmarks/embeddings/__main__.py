"""What pretrained embeddings change: answers needed, labels right, a classifier's accuracy, and time."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import ShuffleSplit, cross_val_score

from backend.cli.progress import progress
from backend.features.describing import describe_all
from backend.features.field import Field
from backend.features.matrix import build_features
from backend.features.pretrained import EXAMPLES, checked_model
from benchmarks.embeddings import corpora
from benchmarks.embeddings.corpora import Corpus
from benchmarks.savings.curves import MAX_LOAD
from benchmarks.tables import print_head, print_row
from strategies.job import Floats, Policy
from strategies.replay import replay

INSTALLED = {load.__name__: load for load in (corpora.packages, corpora.clip_art, corpora.fashion, corpora.digits)}
LABELS = 200  # that the classifier learns from, or half of a smaller job


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.embeddings", description=__doc__)
    parser.add_argument("--installed", nargs="*", choices=INSTALLED, default=list(INSTALLED))
    parser.add_argument("--table", nargs=3, action="append", default=[], metavar=("CSV", "TEXT", "LABEL"))
    parser.add_argument("--crowd", type=Path, action="append", default=[], help=corpora.crowd.__doc__)
    parser.add_argument("--text-model", default=EXAMPLES["text"])
    parser.add_argument("--image-model", default=EXAMPLES["image"])
    parser.add_argument("--seeds", type=int, default=4)
    options = parser.parse_args()
    chosen = [corpora.crowd(folder) for folder in options.crowd]
    chosen += [corpora.table(Path(path), text, label) for path, text, label in options.table]
    chosen += [INSTALLED[name]() for name in options.installed]

    print_head("data", "features", "answers a task", "labels right", "classifier", "seconds per 1,000")
    for corpus in chosen:
        model = checked_model(getattr(options, f"{corpus.kind}_model"), corpus.kind)  # loading is not timed
        print_row([corpus.name, "none", *_in_surelabel(corpus, None, options.seeds), "", ""])
        for name, features, seconds in _features(corpus, model):
            replayed = _in_surelabel(corpus, features, options.seeds)
            print_row(["", name, *replayed, f"{_classifier(corpus, features):.0%}", f"{seconds:.1f}"])


def _features(corpus: Corpus, model: str | None) -> Iterator[tuple[str, Floats | None, float]]:
    rows = [{"value": value} for value in corpus.values]
    for name, used in (("built-in", None), ("pretrained", model)):
        fields, started = [Field(name="value", kind=corpus.kind, model=used)], time.process_time()
        with progress(f"{corpus.name}, {name}") as advance:
            features = build_features(fields, rows, describe_all(fields, rows, advance, corpus.files.__getitem__))
        yield name, features, 1000 * (time.process_time() - started) / len(rows)


def _in_surelabel(corpus: Corpus, features: Floats | None, seeds: int) -> list[str]:
    runs = []
    for seed in range(seeds):
        dataset = corpus.dataset(seed)
        verdicts = replay([dataset.job], features, Policy(seed=seed), MAX_LOAD).planner.verdicts
        runs.append((verdicts.answers.mean(), dataset.accuracy(verdicts.label)))
    answers, right = np.mean(runs, axis=0)
    return [f"{answers:.2f}", f"{right:.1%}"]


def _classifier(corpus: Corpus, features: Floats | None) -> float:
    truth = corpus.dataset(0).truth
    splits = ShuffleSplit(20, train_size=min(LABELS, len(truth) // 2), random_state=0)
    return float(cross_val_score(RidgeClassifierCV(np.logspace(-2, 2, 9)), features, truth, cv=splits).mean())


if __name__ == "__main__":
    main()
