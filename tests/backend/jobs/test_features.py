import numpy as np
import pytest

from backend.errors import SurelabelError
from backend.features import describing
from backend.features.field import Field
from backend.features.matrix import build_features
from backend.jobs.features import take_turn
from backend.store.descriptions import Descriptions
from backend.store.project import ProjectStore

EMBEDDED = [Field(name="x", kind="text", model="first")]
BY_ADDRESS = [Field(name="x", kind="text", is_url=True)]


@pytest.fixture
def store(redis):
    return ProjectStore(redis, "1.1")


@pytest.fixture
def embedded(monkeypatch):
    """The texts given to a stand-in for a model, whose embedding is a text's length."""
    seen = []

    def embed(name, medium, texts):
        seen.extend(texts)
        return np.array([[len(text)] for text in texts])

    monkeypatch.setattr(describing, "embed", embed)
    return seen


def rows(*values):
    return [{"x": value} for value in values]


def test_nothing_is_embedded_twice(store, embedded):
    take_turn(store, EMBEDDED, rows("a", "<b>bb</b>", "a"), None, 60)
    later = rows("a", "bb", None, "cccccc")
    turn = take_turn(store, EMBEDDED, later, None, 60)
    assert embedded == ["a", "bb", "cccccc"]
    assert build_features(EMBEDDED, later, turn.described).tolist() == [[1], [2], [3], [6]]


def test_another_model_starts_anew_and_frees_the_old_embeddings(store, embedded):
    for model in ("first", "second"):
        take_turn(store, [Field(name="x", kind="text", model=model)], rows("a"), None, 60)
    assert embedded == ["a", "a"]
    assert len(Descriptions(store).load()[0]) == 1


def test_a_turn_that_runs_out_of_time_is_continued_by_the_next(store, embedded):
    texts = rows(*map(str, range(70)))
    assert [take_turn(store, EMBEDDED, texts, None, 0).waiting for _ in range(3)] == [38, 6, 0]
    assert len(embedded) == 70


def test_unreadable_files_are_reported_and_tried_again_after_the_new_ones(store):
    files, asked = {}, []

    def read(address):
        asked.append(address)
        if address not in files:
            raise SurelabelError(f"{address} is missing")
        return files[address]

    assert take_turn(store, BY_ADDRESS, rows("a"), read, 0).failures == ["a is missing"]
    files |= {"a": "\ufeff<p>café</p>".encode(), "b": b""}
    turn = take_turn(store, BY_ADDRESS, rows("a", "b"), read, 0)
    assert (asked, turn.failures, turn.waiting) == (["a", "b"], ["a is missing"], 0)
    turn = take_turn(store, BY_ADDRESS, rows("a", "b"), read, 0)
    assert (asked, turn.failures) == (["a", "b", "a"], [])
    assert turn.described == {"x": {"a": "café".encode(), "b": b""}}
