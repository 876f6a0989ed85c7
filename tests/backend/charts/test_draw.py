from xml.etree.ElementTree import fromstring

import pytest

from backend.charts.axes import category_axis, number_axis, share_axis, time_axis
from backend.charts.draw import Point, Series, plot, stacked_bar

ODD = '"><script>alert(1)</script>&'


def labels(axis):
    return [text for _, text in axis.ticks]


def test_axes_end_on_round_values():
    assert labels(number_axis("", [93_000])) == ["0", "20k", "40k", "60k", "80k", "100k"]
    assert labels(number_axis("", [0.3])) == ["0", "0.1", "0.2", "0.3"]
    assert labels(number_axis("", [], whole=True)) == ["0", "1"]
    assert labels(share_axis("", [0.83, 0.99])) == ["80%", "85%", "90%", "95%", "100%"]
    assert labels(share_axis("", [0])) == ["0%", "20%", "40%", "60%", "80%", "100%"]


@pytest.mark.parametrize("seconds", [0, 100, 5000, 90_000, 4e5, 3e7])
def test_a_time_axis_has_a_few_marks_within_its_range(seconds):
    axis = time_axis(1_767_225_607, 1_767_225_607 + seconds)
    assert 1 <= len(set(labels(axis))) == len(axis.ticks) <= 5
    assert all(axis.low <= at <= axis.high for at, _ in axis.ticks)


def test_points_are_placed_by_the_axes_and_text_stays_text():
    series = [Series(ODD, [Point(0, 2)], shape="dots"), Series("line", [Point(0, 0), Point(1, 10)])]
    figure = fromstring(plot(ODD, category_axis(ODD, [ODD, "b"]), number_axis(ODD, [10]), series))
    assert figure.find(".//script") is None
    assert figure.find("svg").get("aria-label") == figure.find(".//text[@text-anchor='middle']").text == ODD
    assert [figure.find(".//circle").get(name) for name in ("cx", "cy")] == ["25.0%", "80.0%"]
    assert figure.find(".//polyline").get("points").split() == ["25.0,100.0", "75.0,0.0"]


def test_the_parts_of_a_bar_follow_each_other():
    bar = fromstring(stacked_bar("", {"gold": 1, "certain": 0, "open": 2}, whole=4))
    assert [(part.get("x"), part.get("width")) for part in bar] == [("0.0%", "25.0%"), ("25.0%", "50.0%")]
