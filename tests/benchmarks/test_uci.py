"""The loader of the papers' data sets."""

import pytest

from backend.errors import SurelabelError
from benchmarks.papers.uci import load


def test_numbers_stay_unscaled_and_categories_become_columns(tmp_path):
    (tmp_path / "metal.csv").write_text("width,label,shape,unused\n600,b,coil,\n,a,,\n200,b,sheet,\n")
    features, labels = load(tmp_path, "metal")
    assert features.tolist() == [[600, 1, 0], [400, 0, 0], [200, 0, 1]]
    assert labels.tolist() == [1, 0, 1]


def test_a_missing_set_is_named(tmp_path):
    with pytest.raises(SurelabelError, match=r"anneal\.csv"):
        load(tmp_path, "anneal")
