"""Raw results, kept in a file so that methods can be run apart from each other."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.papers.chakraborty.runs import Result
from strategies.job import Floats

HALF = "default-half"  # the default strategy on half of what `batch` spent
TITLES = {
    "rw": "RW",
    "rr": "RR",
    "rb": "RB",
    "mlal": "MLAL",
    "ceal": "CEAL",
    "batch": "batch",
    "default": "default",
    HALF: "default, half",
}


class Setting(NamedTuple):
    data_set: str
    oracles: int = 5
    budget: int = 100


ORACLE_SWEEP = [Setting("spambase", oracles=oracles) for oracles in (3, 5, 7)]
BUDGET_SWEEP = [Setting("spambase", budget=budget) for budget in (50, 75, 100, 125, 150)]


class Results:
    """Those of the runs numbered `seeds`."""

    def __init__(self, path: Path, seeds: range) -> None:
        self._path, self._seeds = path, seeds
        self._saved = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}

    def get(self, setting: Setting, method: str, seed: int) -> Result | None:
        saved = self._saved.get(_key(setting, method, seed))
        return Result(**saved) if saved else None

    def put(self, setting: Setting, method: str, seed: int, result: Result) -> None:
        self._saved[_key(setting, method, seed)] = asdict(result)
        (draft := self._path.with_suffix(".draft")).write_text(json.dumps(self._saved), encoding="utf-8")
        draft.replace(self._path)

    def of(self, setting: Setting, method: str) -> list[Result]:
        """Every run, or none if one is missing."""
        runs = [run for seed in self._seeds if (run := self.get(setting, method, seed))]
        return runs if len(runs) == len(self._seeds) else []

    def curve(self, setting: Setting, method: str, spent: Floats) -> Floats:
        """The mean test accuracy at these amounts. A run that has stopped keeps its last."""
        return np.asarray(np.mean([np.interp(spent, run.spent, run.accuracy) for run in self.of(setting, method)], 0))


def _key(setting: Setting, method: str, seed: int) -> str:
    return f"{setting.data_set}, {setting.oracles} oracles, budget {setting.budget}, {method}, run {seed}"
