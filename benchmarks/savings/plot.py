"""One panel a job."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from benchmarks.savings.curves import Curve

COLUMNS = 4
COLOURS = {"Surelabel": "#0b6bcb", "Agreement rule": "#d9822b", "Fixed overlap": "#6b7280"}


def draw(jobs: dict[str, tuple[float, dict[str, Curve]]], path: Path) -> None:
    """jobs: by name, the accuracy to reach and each method's curve."""
    rows = -(-len(jobs) // COLUMNS)
    figure = Figure(figsize=(3 * COLUMNS, 2.4 * rows + 0.7), layout="constrained")
    for place, (name, (level, curves)) in enumerate(jobs.items(), 1):
        panel = figure.add_subplot(rows, COLUMNS, place, title=name, xlim=(0.8, 6))
        for method, curve in curves.items():
            panel.plot(*zip(*sorted(curve), strict=True), "o-", markersize=4, color=COLOURS[method], label=method)
        panel.axhline(level, color="black", linewidth=0.7, linestyle=":", label="Five random annotators")
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panel.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
        panel.spines[["top", "right"]].set_visible(False)
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.supxlabel("Answers per task")
    figure.supylabel("Labels that are right")
    figure.savefig(path, dpi=100)
