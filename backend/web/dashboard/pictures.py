"""The dashboard's charts."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

from markupsafe import Markup

from backend.charts.axes import Axis, category_axis, number_axis, share_axis, time_axis
from backend.charts.draw import Point, Series, interval_bar, plot, stacked_bar
from backend.label_studio.questions import Question
from backend.store.figures import Moment
from backend.store.summary import MoneySummary
from backend.web.dashboard import wording
from strategies.agreement import Level
from strategies.calibration import Band
from strategies.reports import wilson_interval
from strategies.savings import Savings

_ALL_SHARES = share_axis("", [0])
SHADES, LONGEST_TICK = 6, 14


def status_bar(statuses: Mapping[str, int]) -> Markup:
    counts = {status: statuses[status] for status in wording.STATUSES}
    return stacked_bar(", ".join(f"{count} {status}" for status, count in counts.items()), counts, 0)


def budget_bar(money: MoneySummary) -> Markup:
    return stacked_bar("Spent and queued", {"main": money.spent, "agreed": money.queued}, money.budget or 0)


def share_bar(share: float, tone: str = "main") -> Markup:
    return stacked_bar(wording.percent(share), {tone: share}, 1)


def statuses_over_time(history: Sequence[Moment]) -> Markup:
    moments, order = _held(history), list(wording.STATUSES)
    stacked = [
        Series(name, [Point(one.at, sum(map(one.statuses.__getitem__, order[:top]))) for one in moments], name, "area")
        for top, name in enumerate(order, 1)
        if name == "open" or any(one.statuses[name] for one in history)
    ]
    y = number_axis("Tasks by status", (point.y for point in stacked[-1].points), whole=True)
    return plot("Tasks by status over time", _when(history), y, stacked[::-1], legend=False)


def spend_over_time(history: Sequence[Moment], money: MoneySummary, in_money: bool) -> Markup:
    x, title = _when(history), "Spent" if in_money else "Answers"
    points = [Point(one.at, one.spent if in_money else one.answers) for one in _held(history)]
    series, to_come = [Series(title, points)], money.money_to_finish if in_money else money.answers_to_finish
    levels = {
        ("Budget", "other"): money.budget,
        ("Forecast at the finish", "muted"): to_come and points[-1].y + to_come,
    }
    series += [
        Series(name, [Point(x.low, level), Point(x.high, level)], tone, "dashed")
        for (name, tone), level in levels.items()
        if level
    ]
    y = number_axis(title, (point.y for one in series for point in one.points), whole=not in_money)
    return plot(f"{title} over time", x, y, series)


def verified_accuracy(accuracy: Mapping[str, Any], target: float) -> Markup:
    axis = share_axis("", [accuracy["low"], target, 0.9])
    return interval_bar(axis, accuracy["low"], accuracy["estimate"], accuracy["high"], target, with_ticks=True)


def skill(report: Mapping[str, Any], with_ticks: bool = False) -> Markup:
    low, high = report["accuracy_low"], report["accuracy_high"]
    return interval_bar(_ALL_SHARES, low, report["accuracy"], high, with_ticks=with_ticks)


def calibration(bands: Sequence[Band]) -> Markup:
    found = [_measured(place, band.right, band.checks) for place, band in enumerate(bands)]
    claimed = [Point(place + side, band.claimed) for place, band in enumerate(bands) for side in (-0.4, 0.4)]
    names = [f"{100 * band.start:.0f}\N{EN DASH}{band.end:.0%}\n{band.right} of {band.checks}" for band in bands]
    lowest = [point.interval[0] for point in found if point.interval] + [point.y for point in claimed]
    return plot(
        "How often spot checks found labels right, by the certainty that agreement claimed",
        category_axis("Certainty from agreement alone, and right checks", names),
        share_axis("Labels that are right", lowest),
        [Series("Claimed", claimed, "muted", "dashed"), Series("Found, with 95% interval", found, "main", "dots")],
    )


def confidence(levels: Sequence[Level], question: Question) -> Markup:
    found = [_measured(place, level.right, level.answers) for place, level in enumerate(levels)]
    names = [f"{wording.stated(level.stated, question)[:LONGEST_TICK]}\n{level.answers:,}" for level in levels]
    return plot(
        "How often this person gave the task's label, by the confidence that they stated",
        category_axis("Stated confidence, and the number of answers", names),
        share_axis("Answers that match the task's label", [0]),
        [Series("With 95% interval", found, shape="dots")],
    )


def savings(estimate: Savings, cost: float) -> Markup:
    fixed = [Point(overlap, accuracy) for overlap, accuracy in enumerate(estimate.by_overlap, 1)]
    fixed = [*fixed[:-1:2], fixed[-1]]  # an even overlap adds mostly ties
    level = [Point(cost, estimate.accuracy), Point(estimate.overlap, estimate.accuracy)]
    return plot(
        "Estimated accuracy against answers a task, for fixed overlap and for this job",
        number_axis("Answers a task", [cost, estimate.overlap, fixed[-1].x], whole=True),
        share_axis("Accuracy, from agreement", [point.y for point in fixed + level]),
        [
            Series("Fixed overlap", fixed, "muted", "dotted line"),
            Series("", level, "main", "dashed"),
            Series("This job", level[:1], "main", "dots"),
        ],
    )


def shade(share: float, palest: float = 0, darkest: float = 1) -> str:
    """The class of a cell in a table of shares."""
    return f"shade-{round((SHADES - 1) * min(max((share - palest) / (darkest - palest), 0), 1))}"


def _measured(place: int, right: int, count: int) -> Point:
    return Point(place, right / count, interval=wilson_interval(right, count))


def _when(history: Sequence[Moment]) -> Axis:
    return time_axis(history[0].at, history[-1].at)


def _held(history: Sequence[Moment]) -> list[Moment]:
    """Only changes are recorded, so across a pause the figures stay level, and do not climb."""
    usual = median([later.at - one.at for one, later in pairwise(history)] or [0])
    moments = []
    for one, later in pairwise(history):
        moments += [one, one.model_copy(update={"at": later.at - usual})][: 1 + (later.at - one.at > 2 * usual)]
    return [*moments, history[-1], history[-1].model_copy(update={"at": _when(history).high})]
