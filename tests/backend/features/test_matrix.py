import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from backend.features.describing import VECTOR, subjects
from backend.features.field import Field
from backend.features.matrix import MOST_COLUMNS, build_features


def build(kind, values, described=None):
    return build_features([Field(name="x", kind=kind)], [{"x": value} for value in values], {"x": described or {}})


def test_numbers_stay_as_they_came_and_gaps_take_the_mean():
    fields = [Field(name=name, kind="number") for name in ("a", "b.c", "same")]
    rows = [{"a": 1, "b": {"c": "10"}, "same": 7}, {"a": 3, "b": {"c": 30}, "same": 7}, {"a": "?", "b": 5}]
    assert build_features(fields, rows, {}).tolist() == [[1, 10], [3, 30], [2, 20]]


def test_ragged_embeddings_count_as_missing():
    values = [[0, 2], "[4, 6]", [1, 2, 3], None, ["a", "b"], [10**400, 1]]
    assert build("embedding", values).tolist() == [[0, 2], [4, 6]] + [[2, 4]] * 4


@pytest.mark.parametrize("tasks", [60, 800])
def test_a_wide_embedding_is_narrowed_and_keeps_its_distances(tasks):
    random = np.random.default_rng(1)
    vectors = random.normal(size=(tasks, 40)) @ random.normal(size=(40, 600))
    matrix = build("embedding", vectors.tolist())
    assert matrix.shape[1] <= MOST_COLUMNS
    np.testing.assert_allclose(pdist(matrix), pdist(vectors))


def test_images_are_looked_up_by_address():
    values, images = (
        ["a.png", "b.png", "lost.png", ["a.png"], "a.png"],
        {"a.png": np.zeros(2, VECTOR).tobytes(), "b.png": np.full(2, 3, VECTOR).tobytes()},
    )
    assert build("image", values, images)[:, 0].tolist() == [0, 3, 1, 1, 0]
    assert subjects(Field(name="x", kind="image"), [{"x": value} for value in values]) == values[:3]


def test_categories_are_one_hot():
    assert build("category", ["Red", "blue", "red ", None]).tolist() == [[0, 1], [1, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize("spelling", ["rose\u0301", "Rosé.", "\uff52osé"])
def test_a_category_is_one_however_it_is_typed(spelling):
    assert build("category", ["rosé", "blue", spelling]).tolist() == [[0, 1], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    "texts",
    [
        ["The cat purrs", "a <b>CAT</b> purrs loudly", "<b>the</b> bank raised rates", "bank rates fell"],
        ["今天天气很好", "明天天气不好", "银行提高了利率", "银行利率下降了"],
        ["ねこがすきです", "ねこがねている", "ぎんこうのきんり", "きんりとぎんこう"],
        ["วันนี้อากาศดี", "พรุ่งนี้อากาศร้อน", "ธนาคารขึ้นดอกเบี้ย", "ดอกเบี้ยธนาคารลด"],
        ["बिल्ली सो रही है", "बिल्ली खा रही है", "बैंक ब्याज बढ़ा", "बैंक ब्याज घटा"],
    ],
)
def test_texts_on_one_topic_are_neighbours_in_any_script(texts):
    matrix = build("text", texts)
    assert (squareform(pdist(matrix)) + 9 * np.eye(4)).argmin(1).tolist() == [1, 0, 3, 2]
    assert np.array_equal(matrix, build("text", texts))


def test_large_numbers_do_not_drown_the_other_fields():
    fields = [Field(name="price", kind="number"), Field(name="vector", kind="embedding")]
    matrix = build_features(fields, [{"price": 1e6 * n, "vector": [n % 2 / 100, n % 3 / 100]} for n in range(12)], {})
    assert (matrix[:, 0].var(), matrix[:, 1:].var(0).sum()) == pytest.approx((1, 4))


@pytest.mark.parametrize("kind", ["text", "number", "category", "image", "embedding"])
@pytest.mark.parametrize("values", [[], [None, ""], ["1", "1", "1"], ["one two three"] * 40])
def test_nothing_usable_gives_none(kind, values):
    assert build(kind, values) is None


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("x"), inner),
    max_leaves=3,
)


@settings(deadline=None)
@given(st.lists(ANYTHING, max_size=8))
def test_any_data_gives_a_finite_matrix(values):
    fields = [Field(name="x", kind=kind) for kind in ("text", "number", "category", "image", "embedding")]
    matrix = build_features(fields, [{"x": value} for value in values], {})
    assert matrix is None or (len(matrix) == len(values) and np.isfinite(matrix).all())
