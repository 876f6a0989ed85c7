import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.label_studio.form import Form
from backend.label_studio.labeling_config import parse_form
from backend.label_studio.questions import BLANK
from backend.label_studio.results import read_item
from tests.backend.label_studio.configs import MOOD, PET, STARS, choices, config, item, only_question, rating

BRANCH = '<Choice value="Animal" alias="a"><Choice value="cat"/><Choice value="dog"/></Choice>'
TAGS = choices("tags", "spam", "rude", "old", attributes='choice="multiple"')
PAIR = '<Pairwise name="pair" toName="text,other"/>'
FOLLOW_UP = f'<View visibleWhen="choice-selected" whenTagName="pet" whenChoiceValue="dog">{MOOD}</View>'


def tree(attributes=""):
    return choices("tree", BRANCH, "plant", attributes=attributes, tag="Taxonomy")


def labels(form, *result):
    return {name: reading.label for name, reading in form.read(list(result)).items()}


@pytest.mark.parametrize(
    ("control", "classes", "label", "value"),
    [
        (PET, ("cat", "dog"), ("dog",), {"choices": ["dog"]}),
        (TAGS, ("spam", "rude", "old"), ("spam", "old"), {"choices": ["spam", "old"]}),
        (rating("stars", 'maxRating="3"'), ("1", "2", "3"), ("2",), {"rating": 2}),
        (PAIR, ("left", "right"), ("right",), {"selected": "right"}),
        (tree(), ("a", "a > cat", "a > dog", "plant"), ("a > cat", "plant"), {"taxonomy": [["a", "cat"], ["plant"]]}),
        (tree('leafsOnly="true"'), ("a > cat", "a > dog", "plant"), ("plant",), {"taxonomy": [["plant"]]}),
        (choices("pet", BRANCH, "plant"), ("a", "plant"), ("a",), {"choices": ["a"]}),
        (
            choices("pet", BRANCH, "plant", attributes='allowNested="true"'),
            ("a > cat", "a > dog", "plant"),
            ("a > dog",),
            {"choices": [["a", "dog"]]},
        ),
        (choices("flag", "spam"), ("spam", BLANK), ("spam",), {"choices": ["spam"]}),
    ],
)
def test_each_kind_is_written_as_the_editor_writes_it_and_read_back(control, classes, label, value):
    form = parse_form(config(control))
    (question,) = form.questions
    (written,) = question.result(label)
    assert (question.classes, written["value"], written["type"]) == (classes, value, question.kind.lower())
    assert labels(form, written) == {question.name: label}
    assert read_item(written) == (question.kind, tuple(sorted(label)))
    assert question.label(question.number(label)) == label
    assert Form.model_validate_json(form.model_dump_json()) == form


def test_a_parent_that_is_ticked_with_its_child_adds_nothing():
    ticked = item("tree", taxonomy=[["a"], ["a", "dog"]])
    assert labels(parse_form(config(tree())), ticked) == {"tree": ("a > dog",)}


def test_a_taxonomy_asks_for_one_path_if_it_says_so_or_is_large():
    assert only_question(config(tree())).multiple
    assert not only_question(config(tree('maxUsages="1"'))).multiple
    form = parse_form(config(choices("tree", *(f"n{number}" for number in range(63)), tag="Taxonomy")))
    assert 'maxUsages="1"' in form.warnings[0]
    assert labels(form, item("tree", taxonomy=[["n62"]])) == {"tree": ("n62",)}
    assert labels(form, item("tree", taxonomy=[["n1"], ["n2"]])) == {}


def test_a_large_taxonomy_may_ask_for_several_paths():
    nodes = [f"n{number}" for number in range(80)]
    form = parse_form(config(choices("tree", *nodes, attributes='maxUsages="8"', tag="Taxonomy")))
    assert labels(form, item("tree", taxonomy=[["n79"], ["n2"]])) == {"tree": ("n2", "n79")}
    assert labels(form, item("tree", taxonomy=[[node] for node in nodes[:20]])) == {}


def test_nothing_ticked_is_an_answer_but_an_untouched_form_is_not():
    form = parse_form(config(PET, TAGS, STARS))
    assert labels(form, item("pet", choices=["cat"])) == {"pet": ("cat",), "tags": ()}
    assert labels(form) == labels(form, item("confidence", rating=5)) == {}
    assert form.questions[1].result(()) == []
    required = parse_form(config(PET, TAGS.replace("choice=", 'required="true" choice=')))
    assert labels(required, item("pet", choices=["cat"])) == {"pet": ("cat",)}


def test_where_all_is_optional_an_empty_submit_says_that_nothing_applies():
    form = parse_form(config(TAGS, STARS))
    assert form.read([]) == {"tags": ((), None)}
    assert form.read([item("confidence", rating=5)]) == {"tags": ((), 5)}
    assert form.read(None) == form.read(["junk"]) == {}
    assert parse_form(config(tree())).read([]) == {}


def test_a_follow_up_that_does_not_apply_has_an_answer_of_its_own():
    form = parse_form(config(PET, FOLLOW_UP))
    assert labels(form, item("pet", choices=["cat"])) == {"pet": ("cat",), "mood": (BLANK,)}
    assert form.questions[1].result((BLANK,)) == []
    assert labels(parse_form(config(PET, FOLLOW_UP), ["mood"])) == {}


@pytest.mark.parametrize(
    ("pet", "mood", "blank"),
    [("", "", None), ('required="true"', "", (BLANK,)), ("", 'required="false"', (BLANK,))],
)
def test_a_single_choice_may_be_left_blank_only_if_the_config_says_so(pet, mood, blank):
    form = parse_form(config(choices("pet", "a", "b", attributes=pet), choices("mood", "a", "b", attributes=mood)))
    assert labels(form, item("pet", choices=["a"])).get("mood") == blank
    assert any("mood" in warning for warning in form.warnings) == (blank is None)


def test_neither_side_is_an_answer_only_if_the_config_says_so():
    neither = item("pair", selected="none")
    assert labels(parse_form(config(PAIR)), neither) == {}
    assert labels(parse_form(config(PAIR.replace("/>", ' required="false"/>'))), neither) == {"pair": (BLANK,)}


@pytest.mark.parametrize(
    "other",
    [
        item("ner", start=0, end=4, labels=["PER"]),
        item("kind", start=0, end=4, choices=["cat"]),
        item("notes", text=["cat"]),
        item("page", choices=["cat"]) | {"item_index": 0},
        item("stars", rating=2.5),
        item("pet", choices=[None]),
    ],
)
def test_other_items_say_nothing_of_the_whole_task(other):
    assert read_item(other) is None


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["cat", "3", "", "left", "spam", "a"]),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=4,
)
VALUES = st.dictionaries(st.sampled_from(["choices", "rating", "taxonomy", "selected"]), JSON, max_size=1)
EVERY_KIND = parse_form(config(PET, TAGS, tree(), PAIR, rating("stars"), STARS))
ITEMS = st.fixed_dictionaries({"from_name": st.sampled_from([*EVERY_KIND.names, "confidence"]), "value": VALUES | JSON})


@given(st.lists(JSON | ITEMS))
def test_any_result_can_be_read(result):
    for question in EVERY_KIND.questions:
        if reading := EVERY_KIND.read(result).get(question.name):
            assert question.read(question.result(reading.label)).label == reading.label
            assert reading.confidence is None or 1 <= reading.confidence <= 5
