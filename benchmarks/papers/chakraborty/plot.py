"""Learning curves, one panel a setting."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from benchmarks.papers.chakraborty.results import HALF, TITLES, Results, Setting
from benchmarks.papers.chakraborty.runs import ROUNDS

COLOURS = ("#b8bcc4", "#6b7280", "#111827", "#2f9e6e", "#9b5fc0", "#d9822b", "#0b6bcb", "#0b6bcb")  # as TITLES
DEPTH = 0.05  # a curve that sinks further below its start leaves the panel, so that the others can be told apart


def draw(results: Results, settings: Sequence[Setting], path: Path) -> None:
    columns = 2 if len(settings) == 4 else 3
    rows = -(-len(settings) // columns)
    figure, lines = Figure(figsize=(4.4 * columns, 2.8 * rows + 0.9), layout="constrained"), {}
    for place, setting in enumerate(settings, 1):
        panel = figure.add_subplot(rows, columns, place)
        panel.set_title(f"{setting.data_set}: {setting.oracles} oracles, {setting.budget} a round", fontsize=10)
        curves = []
        for (method, title), colour in zip(TITLES.items(), COLOURS, strict=True):
            if runs := results.of(setting, method):
                spent = np.linspace(0, max(run.spent[-1] for run in runs), ROUNDS + 1)
                curves.append(results.curve(setting, method, spent))
                style, width = "--" if method == HALF else "-", 2 if method in ("batch", "default", HALF) else 1
                (lines[title],) = panel.plot(spent, curves[-1], style, color=colour, linewidth=width)
        if curves:
            panel.set_ylim(max(np.min(curves), curves[0][0] - DEPTH) - 0.003, np.max(curves) + 0.003)
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
        panel.locator_params(axis="y", nbins=7, steps=[1, 2, 5, 10])
        panel.spines[["top", "right"]].set_visible(False)
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=len(TITLES), frameon=False, columnspacing=1)
    figure.supxlabel("Money spent", fontsize=10)
    figure.supylabel("Test accuracy", fontsize=10)
    figure.savefig(path, dpi=90)
