import uuid

import pytest

from backend.errors import SurelabelError
from backend.features.choice import choose_fields
from backend.label_studio.form import Shown

ROWS = [
    {
        "key": f"t{n:04}",
        "code": f"t{n:04}",
        "reference": str(uuid.UUID(int=n * 7919)),
        "userId": n % 3,
        "position": n + 100,
        "tweet": 10**12 + n * 37 % 60 * 991,
        "review": f"review number {n} of the shop",
        "chinese": f"这是第{n}条评论",
        "word": "abcdefghij"[n % 10] + "klmnop"[n // 10],
        "price": str(n * 37 % 50 / 4),
        "change": n * 37 % 60 - 30.5,
        "shop": ["north", "south"][n % 2],
        "photo": f"/data/upload/1/{n}.png",
        "pages": [f"/data/{n}a.png", f"/data/{n}b.png"],
        "sound": f"https://example.com/{n}",
        "when": f"2024-03-01T10:{n:02}:00Z",
        "question": "Is this spam?",
        "facts": {"age": n * 7 % 40, "town": "ab"[n % 2], "id": n},
        "turns": [{"author": "A", "text": f"hello there {n}"}],
        "truth": "spam",
    }
    for n in range(60)
]


def kinds(choice):
    return {field.name: field.kind for field in choice.fields}


@pytest.mark.parametrize(
    ("field", "tag", "expected"),
    [
        ("review", "Text", {"review": "text"}),
        ("chinese", "Text", {"chinese": "text"}),
        ("word", "Text", {"word": "text"}),
        ("price", "Header", {"price": "number"}),
        ("change", "Text", {"change": "number"}),
        ("shop", "Text", {"shop": "category"}),
        ("photo", "Image", {"photo": "image"}),
        ("pages", "Image", {"pages[0]": "image"}),
        ("facts", "Table", {"facts.age": "number", "facts.town": "category"}),
        ("facts.age", "Text", {"facts.age": "number"}),
        ("turns", "Paragraphs", {"turns": "text"}),
    ],
)
def test_only_what_is_shown_is_chosen(field, tag, expected):
    assert kinds(choose_fields([Shown(field=field, tag=tag)], ROWS)) == expected


@pytest.mark.parametrize(
    ("shown", "reason"),
    [
        *(
            (Shown(field=name, tag="Text"), "id")
            for name in ("key", "code", "reference", "userId", "position", "tweet")
        ),
        (Shown(field="sound", tag="Audio"), "audio"),
        (Shown(field="sound", tag="Text"), "link"),
        (Shown(field="review", tag="Table", is_url=True), "link"),
        (Shown(field="when", tag="Header"), "date"),
        (Shown(field="question", tag="Header"), "same"),
        (Shown(field="absent", tag="Text"), "empty"),
    ],
)
def test_what_is_left_out_has_a_reason(shown, reason):
    choice = choose_fields([shown], ROWS)
    assert choice.fields == ()
    assert reason in choice.left_out[shown.field]


def test_lists_of_numbers_are_embeddings_even_if_not_shown():
    rows = [
        {"vector": [n, 0.5], "meta": {"clip": "[1, 2, 3]"}, "token_ids": [n, 7], "spans": [1] * n, "tags": ["a", "b"]}
        for n in range(9)
    ]
    assert kinds(choose_fields([], rows)) == {"vector": "embedding", "meta.clip": "embedding"}


def test_no_tasks_give_no_fields():
    assert choose_fields([Shown(field="text", tag="Text")], []).fields == ()


def test_the_flag_overrides_the_choice():
    shown = [Shown(field="review", tag="Text"), Shown(field="photo", tag="Image")]
    choice = choose_fields(shown, ROWS, ["photo", " shop:text", "userId"])
    assert kinds(choice) == {"photo": "image", "shop": "text", "userId": "number"}
    assert list(choice.left_out) == ["review"]
    assert choose_fields(shown, ROWS, ["none"]).fields == ()
    assert kinds(choose_fields(shown, [], ["review", "vector:embedding"])) == {"review": "text", "vector": "embedding"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("revue", "revue.*The fields are: key, code"),
        ("review:prose", "prose.*text, number"),
        ("review:number", "cannot be number"),
        ("photo", "photo:image"),
    ],
)
def test_a_wrong_flag_is_explained(entry, message):
    with pytest.raises(SurelabelError, match=message):
        choose_fields([], ROWS, [entry])


def test_a_pattern_in_a_large_project_does_not_hide_a_field():
    rows = [{"side": ["left", "right"][n % 2]} for n in range(8000)]
    assert kinds(choose_fields([Shown(field="side", tag="Text")], rows)) == {"side": "category"}


@pytest.mark.parametrize("wanted", [None, ["sound"], ["sound:text"]])
def test_a_text_given_by_address_is_a_text(wanted):
    choice = choose_fields([Shown(field="sound", tag="HyperText", is_url=True)], ROWS, wanted)
    assert str(choice.fields[0]) == "sound (text by address)"


def test_each_model_is_recorded_in_the_fields_of_its_kind():
    choice = choose_fields([], ROWS, ["review:text", "photo:image", "shop:category"], "reader", "viewer")
    assert choice.describe() == "review (text, reader), photo (image, viewer), shop (category)"


def test_a_model_with_nothing_to_embed_is_an_error_once_there_are_tasks():
    assert choose_fields([], [], image_model="viewer").fields == ()
    with pytest.raises(SurelabelError, match="--image-model has no image to embed"):
        choose_fields([], ROWS, ["review:text"], image_model="viewer")
