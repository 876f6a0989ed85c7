"""The charts. Places are given in percent, so that a chart fills any width while its lettering keeps its size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from backend.charts.axes import Axis

_TEMPLATES = Environment(
    loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


class Point(NamedTuple):
    x: float
    y: float
    interval: tuple[float, float] | None = None  # of y, drawn through a dot


@dataclass(frozen=True)
class Series:
    name: str  # in the legend, unless it is empty
    points: Sequence[Point]
    tone: str = "main"  # a colour in style.css: main, other, muted, or a status
    shape: Literal["line", "dashed", "area", "dots", "dotted line"] = "line"  # an area reaches down to the axis


def plot(description: str, x: Axis, y: Axis, series: Sequence[Series], legend: bool = True) -> Markup:
    """description: what the chart shows, for those who cannot see it. Later series are drawn over earlier ones."""
    return _render("plot", description=description, x=x, y=y, series=series, legend=legend)


def stacked_bar(description: str, parts: Mapping[str, float], whole: float) -> Markup:
    """parts: the size of each, by its tone."""
    return _render("stacked_bar", description=description, parts=parts, whole=max(whole, sum(parts.values())) or 1)


def interval_bar(
    axis: Axis, low: float, estimate: float, high: float, target: float | None = None, with_ticks: bool = False
) -> Markup:
    """A share with its interval."""
    return _render("interval_bar", x=axis, low=low, estimate=estimate, high=high, target=target, ticks=with_ticks)


def stylesheet() -> str:
    return files("backend.charts").joinpath("style.css").read_text(encoding="utf-8")


def _render(name: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(f"{name}.html").render(values))
