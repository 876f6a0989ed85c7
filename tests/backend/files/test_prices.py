import pytest

from backend.errors import SurelabelError
from backend.files.prices import read_prices


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "prices.csv").write_text(text, encoding="utf-8")
        return read_prices(tmp_path / "prices.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "annotator,price,cap\nal,0.25,40\nbo,1250.5,\n",
        "\ufeffRates\n\nWorker;Price (EUR);Cap\nal;0,25 €;40\n;;\nbo;1.250,5;\n",
    ],
)
def test_prices_read_the_same_however_they_were_saved(read, text):
    assert read(text) == {"prices": {"al": 0.25, "bo": 1250.5}, "caps": {"al": 40}}


@pytest.mark.parametrize(
    ("rows", "message"),
    [("", "has no prices"), (",1", "line 2, has no annotator"), ('al,"1,200"', '"1,200"'), ("al,1\nal,2", "second")],
)
def test_faults_are_named(read, rows, message):
    with pytest.raises(SurelabelError, match=message):
        read(f"annotator,price\n{rows}\n")
