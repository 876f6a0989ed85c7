"""The tables."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.papers.chakraborty.results import BUDGET_SWEEP, HALF, ORACLE_SWEEP, TITLES, Results, Setting
from benchmarks.papers.chakraborty.runs import Result
from benchmarks.tables import markdown

Figure = Callable[[Result], float | None]

# The paper's Table 2, in the order of TITLES. Its MNIST is not scikit-learn's digits.
PUBLISHED = {
    "spambase": (65.84, 69.64, 84.28, 79.64, 77.14, 91.42),
    "sensor": (81.66, 91.62, 95.50, 88.88, 98.50, 97.91),
    "breast-cancer": (64.72, 75.77, 94.85, 83.55, 70.65, 96.57),
}
ORACLES = ("k-NN", "naive Bayes", "SVM", "random forest", "AdaBoost")


def report(results: Results, settings: Sequence[Setting]) -> str:
    main = {setting.data_set: setting for setting in settings if setting == Setting(setting.data_set)}
    sweeps = {f"{each.oracles} oracles, budget {each.budget}": each for each in ORACLE_SWEEP + BUDGET_SWEEP}
    sweeps = {name: setting for name, setting in sweeps.items() if setting in settings}

    def by_method(rows: dict[str, Setting], figure: Figure, scale: int = 100) -> list[list[str]]:
        return [[name, *(_mean(results.of(each, way), figure, scale) for way in TITLES)] for name, each in rows.items()]

    right = by_method(main, lambda run: run.answers_right)
    right += [[f"{name}, paper", *(f"{cell:.2f}" for cell in row), "", ""] for name, row in PUBLISHED.items()]
    by_methods = {
        "Final test accuracy, %": by_method(main, _final),
        "Money spent": by_method(main, lambda run: run.spent[-1], 1),
        "Answers that are right, % (Table 2)": sorted(right),
        "Exported labels of answered tasks that are right, %": by_method(main, lambda run: run.labels_right),
        "Their mean certainty, %": by_method(main, lambda run: run.certainty),
        "Final test accuracy on spambase, % (Figures 2 and 3)": by_method(sweeps, _final),
    }
    goal = ["", "initial set", "batch", "default, half", "difference", "goal", "with its model-labelled tasks"]
    tables = {
        "Accuracy of the simulated oracles, % (Table 1)": markdown(["", *ORACLES], _oracles(results, main)),
        **{title: markdown(["", *TITLES.values()], rows) for title, rows in by_methods.items()},
        "The default on half of batch's money: test accuracy, %": markdown(goal, _goal(results, main | sweeps)),
    }
    return "\n".join(f"## {title}\n\n{table}\n" for title, table in tables.items())


def _oracles(results: Results, rows: dict[str, Setting]) -> Iterator[list[str]]:
    for name, setting in rows.items():
        if runs := max((results.of(setting, method) for method in TITLES), key=len):
            yield [name, *(f"{100 * cell:.1f}" for cell in np.mean([run.oracle_accuracy for run in runs], axis=0))]


def _goal(results: Results, rows: dict[str, Setting]) -> Iterator[list[str]]:
    """The difference is paired by run, and comes with its standard error."""
    for name, setting in rows.items():
        if (batch := results.of(setting, "batch")) and (half := results.of(setting, HALF)):
            gains = 100 * np.subtract(list(map(_final, half)), list(map(_final, batch)))
            error = f" ± {gains.std(ddof=1) / np.sqrt(len(gains)):.1f}" if len(gains) > 1 else ""
            yield [
                name,
                _mean(batch, lambda run: run.accuracy[0]),
                _mean(batch, _final),
                _mean(half, _final),
                f"{gains.mean():+.2f}{error}",
                "met" if gains.mean() > -1e-9 else "missed",
                _mean(half, lambda run: run.export_accuracy),
            ]


def _final(run: Result) -> float:
    return run.accuracy[-1]


def _mean(runs: list[Result], figure: Figure, scale: int = 100) -> str:
    figures = [value for run in runs if (value := figure(run)) is not None]
    return f"{scale * np.mean(figures):.{int(scale > 1)}f}" if figures else ""
