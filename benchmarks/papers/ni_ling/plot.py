"""Error curves, one panel a data set."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from benchmarks.papers.ni_ling.results import Results, Setting
from benchmarks.papers.ni_ling.trial import BUDGETS

ACROSS = 4
LINES = {
    "bmo": ("BMO", "#d9822b"),
    "rmo": ("RMO", "#2f9e6e"),
    "rso": ("RSO", "#6b7280"),
    "default": ("Default", "#0b6bcb"),
}


def draw(results: Results, settings: Sequence[Setting], path: Path) -> None:
    """settings: with the same oracles and c."""
    across = min(ACROSS, len(settings) + 1)
    down = len(settings) // across + 1
    figure = Figure(figsize=(2.7 * across, 2.3 * down + 0.6), layout="constrained")
    for place, setting in enumerate(settings, 1):
        panel = figure.add_subplot(down, across, place, title=setting.data)
        for column, (name, colour) in LINES.items():
            if results.complete(setting, column):
                panel.plot(BUDGETS, results.of(setting, column).mean(axis=0), color=colour, label=name)
        if results.complete(setting, "default-half"):
            errors = results.of(setting, "default-half").mean(axis=0)
            panel.plot(
                BUDGETS[len(errors) - 1], errors[-1], "o", color=LINES["default"][1], label="Default, half budget"
            )
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panel.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
        panel.spines[["top", "right"]].set_visible(False)
    key = figure.add_subplot(down, across, len(settings) + 1)
    key.set_axis_off()
    title = f"Simulated {setting.oracles} oracles\nc = {setting.c}, mean of {results.runs} runs"
    key.legend(*panel.get_legend_handles_labels(), title=title, loc="center", frameon=False)
    figure.supxlabel("Queries")
    figure.supylabel("Test error")
    figure.savefig(path, dpi=90)
