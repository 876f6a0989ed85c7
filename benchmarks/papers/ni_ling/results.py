"""The outcomes so far, kept in a file with one line a run, so that an interrupted experiment can go on."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.papers.ni_ling.trial import BUDGETS, THRESHOLDS, Outcome
from strategies.job import Floats

FULL, HALF = BUDGETS[-1], BUDGETS[-1] // 2
# By name, the strategy and its budget.
COLUMNS = {name: (name, FULL) for name in ("bmo", "rmo", "rso", "default")} | {"default-half": ("default", HALF)}


class Setting(NamedTuple):
    data: str
    oracles: str
    c: float


class Results:
    def __init__(self, path: Path, runs: int) -> None:
        self.path, self.runs = path, runs
        lines = map(json.loads, path.read_text(encoding="utf-8").splitlines() if path.exists() else [])
        self._outcomes = {tuple(line["run"]): Outcome(**line["outcome"]) for line in lines}

    def has(self, setting: Setting, column: str, seed: int) -> bool:
        return _key(setting, column, seed) in self._outcomes

    def complete(self, setting: Setting, column: str) -> bool:
        return all(self.has(setting, column, seed) for seed in range(self.runs))

    def add(self, setting: Setting, column: str, seed: int, outcome: Outcome) -> None:
        self._outcomes[key := _key(setting, column, seed)] = outcome
        with self.path.open("a", encoding="utf-8") as lines:
            print(json.dumps({"run": key, "outcome": asdict(outcome)}), file=lines)

    def of(self, setting: Setting, column: str, field: str = "error") -> Floats:
        """A field of Outcome, one row a run."""
        return np.array([getattr(self._outcomes[_key(setting, column, seed)], field) for seed in range(self.runs)])


def _key(setting: Setting, column: str, seed: int) -> tuple[str, str, float, str, int]:
    """RSO never looks at c, so one run serves both."""
    return setting.data, setting.oracles, THRESHOLDS[0] if column == "rso" else setting.c, column, seed
