import pytest

from backend.errors import SurelabelError
from backend.label_studio.form import Form, Shown
from backend.label_studio.labeling_config import follow_form, parse_form, with_confidence_control
from strategies.limits import MOST_CLASSES, MOST_MODELS, MOST_OPTIONS
from tests.backend.label_studio.configs import MOOD, PET, STARS, choices, config, item, only_question, rating, refusal


def test_a_plain_config():
    form = parse_form(config(PET, STARS, '<TextArea name="notes" toName="text"/>'))
    assert (form.names, form.questions[0].classes) == (["pet"], ("cat", "dog"))
    assert form.questions[0].confidence.describe() == 'Rating "confidence", 1 to 5'
    assert (form.ignored, form.warnings) == (('TextArea "notes"',), ())
    assert form.read([item("pet", choices=["dog"]), item("confidence", rating=4)]) == {"pet": (("dog",), 4)}
    assert form.read([item("pet", choices=["dog"])]) == {"pet": (("dog",), None)}
    assert Form.model_validate_json(form.model_dump_json()) == form


def test_classes_are_named_as_in_results():
    form = parse_form(config(choices("pet", '<Choice value="A cat" alias="c"/>', "<Choice>R&amp;D</Choice>", "$5")))
    assert form.questions[0].classes == ("c", "R&D", "$5")
    assert form.read([item("pet", choices=["A cat"])]) == {}


@pytest.mark.parametrize(
    ("control", "scale"),
    [
        ('<Rating name="annotatorConfidence" toName="text" maxrating="10"/>', (1, 10, False)),
        ('<Number name="confidence" toName="text" min="0" max="100" step="5"/>', (0, 100, True)),
        ('<Number name="confidence" toName="text" minimum="0" maximum="1"/>', (0, 1, True)),
        ('<Number name="confidence" toName="text" min="50" max="100"/>', (50, 100, True)),
        ('<Number name="confidence" toName="text" slider="true"/>', (0, 100, True)),
        ('<Number name="confidence_level" toName="text" min="-3" max="3"/>', (-3, 3, False)),
        ('<Header value="How sure are you?"/><Rating name="q2" toName="text"/>', (1, 5, False)),
        (choices("q2", "Very confident", "Not confident"), (1, 2, False)),
        (choices("confidence", "5", "3", "1"), (1, 5, False)),
        (choices("confidence", "90%", "60%"), (0, 100, True)),
        (choices("confidence", "0.5", "0.9"), (0, 1, True)),
    ],
)
def test_confidence_scales(control, scale):
    found = only_question(config(control, PET)).confidence
    assert (found.low, found.high, found.is_probability) == scale


@pytest.mark.parametrize(
    ("values", "stored", "confidence"),
    [
        (("HIGH", "low", "Medium"), "Medium", 2),
        (('<Choice value="High" alias="1"/>', '<Choice value="Low" alias="2"/>'), "1", 2),
        (('<Choice value="🙂" alias="high"/>', '<Choice value="🙁" alias="low"/>'), "low", 1),
        (("90%", "60%"), "60%", 60),
        (("high", "low"), "medium", None),
    ],
)
def test_confidence_choices_are_read(values, stored, confidence):
    form = parse_form(config(PET, choices("confidence", *values)))
    assert (
        form.read([item("pet", choices=["cat"]), item("confidence", choices=[stored])])["pet"].confidence == confidence
    )


def test_an_unknown_order_comes_from_the_flag():
    text = config(PET, choices("confidence", "green", "red", '<Choice value="Amber" alias="a"/>'))
    assert "--confidence-order" in refusal(text)
    assert "green, red, a" in refusal(text, confidence_order=["red", "green"])
    assert only_question(text, confidence_order=["Red", " amber", "green"]).confidence.words == ("red", "a", "green")


@pytest.mark.parametrize("name", ["quality", "rating", "confidential", "measure"])
def test_a_rating_of_something_else_is_not_taken_for_confidence(name):
    text = config(PET, f'<Header value="Rate the confidence of the speaker"/><Rating name="{name}" toName="text"/>')
    form = parse_form(text)
    assert [(question.name, question.confidence) for question in form.questions] == [("pet", None), (name, None)]
    assert f"--confidence {name}" in form.warnings[0]
    assert only_question(text, confidences=[name]).confidence.name == name


def test_confidence_can_be_declined():
    form = parse_form(config(PET, STARS), confidences=["none"])
    assert (form.questions[0].confidence, form.ignored, form.warnings) == (None, ('Rating "confidence"',), ())


@pytest.mark.parametrize(
    ("control", "untouched", "touched"),
    [
        ('<Rating name="confidence" toName="text" defaultValue="3"/>', {"rating": 3}, {"rating": 2}),
        ('<Number name="confidence" toName="text" max="10" defaultValue="0"/>', {"number": 0}, {"number": 2}),
        (
            choices("confidence", '<Choice value="low" selected="true"/>', "high"),
            {"choices": ["low"]},
            {"choices": ["high"]},
        ),
    ],
)
def test_a_default_confidence_is_not_a_statement(control, untouched, touched):
    form = parse_form(config(PET, control))
    assert form.read([item("pet", choices=["cat"]), item("confidence", **untouched)])["pet"].confidence is None
    assert form.read([item("pet", choices=["cat"]), item("confidence", **touched)])["pet"].confidence == 2
    assert "not stated" in form.warnings[0]


def test_a_preselected_label_is_warned_of():
    assert (
        '"cat" selected'
        in parse_form(config(choices("pet", '<Choice value="cat" selected="true"/>', "dog"))).warnings[0]
    )


def pairs(*tags, **flags):
    return {q.name: q.confidence and q.confidence.name for q in parse_form(config(*tags), **flags).questions}


def test_every_question_is_read_unless_some_are_named():
    text = config(PET, choices("priority", "low", "high"))
    assert parse_form(text).names == ["pet", "priority"]
    assert parse_form(text, labels=["priority"]).ignored == ('Choices "pet"',)
    assert parse_form(text, confidences=["priority"]).names == ["pet"]
    assert 'Choices "pet", Choices "priority"' in refusal(text, labels=["pets"])
    assert "both name" in refusal(text, labels=["pet"], confidences=["pet"])


def test_what_is_not_read_is_named():
    spans, flag = '<Labels name="ner" toName="text"/>', choices("flag", "needs review")
    tree = choices("tree", attributes='apiUrl="$tree"', tag="Taxonomy")
    form = parse_form(config(PET, spans, flag, tree))
    assert (form.names, form.ignored) == (["pet"], ('Labels "ner"', 'Choices "flag"', 'Taxonomy "tree"'))
    for warning, words in zip(form.warnings, ("Spans and boxes", "lone checkbox", "apiUrl"), strict=True):
        assert words in warning


def test_confidence_goes_with_the_question_that_it_is_named_after():
    assert pairs(PET, MOOD, STARS) == {"pet": "confidence", "mood": "confidence"}
    assert pairs(PET, MOOD, rating("mood_confidence")) == {"pet": None, "mood": "mood_confidence"}
    assert pairs(PET, MOOD, rating("pet_confidence"), STARS) == {"pet": "pet_confidence", "mood": "confidence"}
    assert pairs(PET, MOOD, rating("mood_confidence"), labels=["pet"]) == {"pet": None}
    turns = [choices(f"turn{n}_{about}", "a", "b") for n in (1, 2) for about in ("intent", "tone")]
    found = pairs(*turns, rating("turn2_confidence"), rating("turn1_confidence"))
    assert list(found.values()) == ["turn1_confidence"] * 2 + ["turn2_confidence"] * 2


def test_or_else_with_the_questions_above_it():
    first, second = ('<Header value="How sure are you?"/>' + rating(name) for name in ("a", "b"))
    assert pairs(PET, first, MOOD, second) == {"pet": "a", "mood": "b"}
    assert "a, b. Choose with --confidence" in refusal(config(PET, MOOD, first, second))


def test_flags_pair_them_in_order():
    tags = PET, MOOD, rating("a"), rating("b")
    assert pairs(*tags, labels=["mood", "pet"], confidences=["a", "b"]) == {"mood": "a", "pet": "b"}
    assert pairs(*tags, labels=["pet", "mood"], confidences=["none", "b"]) == {"pet": None, "mood": "b"}
    assert pairs(*tags, labels=["pet", "mood"], confidences=["b"]) == {"pet": "b", "mood": "b"}
    assert pairs(PET, rating("a"), MOOD, rating("b"), confidences=["b", "a"]) == {"pet": "a", "mood": "b"}
    assert "--confidence" in refusal(config(*tags), confidences=["a", "b"])


def test_an_edited_config_keeps_its_questions():
    def after(before, *tags, confidences=None):
        form = follow_form(config(*tags), parse_form(config(*before), confidences=confidences), confidences, None)
        return {q.name: q.confidence and q.confidence.name for q in form.questions}

    of_pet, of_mood = rating("pet_confidence"), rating("mood_confidence")
    both = {"pet": "pet_confidence", "mood": "mood_confidence"}
    assert after([PET, MOOD, of_pet], PET, MOOD, of_pet, of_mood, choices("new", "a", "b")) == both
    assert after([PET, MOOD, of_pet, of_mood], PET, MOOD, of_mood) == both | {"pet": None}
    assert after([PET, MOOD, STARS], PET, MOOD, STARS, rating("sure")) == {"pet": "confidence", "mood": "confidence"}
    assert after([PET], PET, STARS, confidences=["none"]) == {"pet": None}
    with pytest.raises(SurelabelError, match='no control named "mood"'):
        after([PET, MOOD], PET)


MANY = [f"class {number}" for number in range(MOST_CLASSES + 1)]


def test_an_endless_scale_is_passed_over():
    assert f"more than {MOST_CLASSES} choices" in parse_form(config(PET, choices("confidence", *MANY))).warnings[0]


@pytest.mark.parametrize(
    ("control", "named"),
    [
        ('<Labels name="ner" toName="text"><Label value="PER"/></Labels>', 'Labels "ner" marks spans'),
        ('<RectangleLabels name="box" toName="text"/>', 'RectangleLabels "box" marks boxes'),
        (choices("pet", "a", "b", attributes='perRegion="true"'), 'Choices "pet" is answered for each region'),
        (choices("pet", attributes='value="$options"'), 'Choices "pet" takes its choices from'),
        (choices("pet", "$first", "$second"), 'Choices "pet" takes its choices from'),
        (choices("tree", "a", "b", attributes='labeling="true"', tag="Taxonomy"), 'Taxonomy "tree" marks spans'),
        (choices("tree", attributes='value="$tree"', tag="Taxonomy"), 'Taxonomy "tree" takes its choices from'),
        (choices("pet"), 'Choices "pet" has no choices'),
        (choices("pet", *MANY), f"has {len(MANY)} choices, and the limit is"),
        (choices("pet", *MANY[: MOST_OPTIONS + 1], attributes='choice="multiple"'), "allows several of 201"),
        ("".join(rating(f"q{n}") for n in range(MOST_MODELS + 1)), "Name those that matter with --label"),
        (rating("q") * 1001, "has 1,001 controls"),
        (rating("stars", 'maxRating="999999999999"'), 'Rating "stars" has maxRating'),
        (f'<Repeater on="$parts">{PET}</Repeater>', 'Choices "pet" is repeated'),
        ('<Labels name="ner" toName="text"/>' + choices("confidence", "low", "high"), 'Labels "ner"'),
        (PET + '<Number name="confidence" toName="text"/>', 'Number "confidence" has no range'),
        (PET + '<Rating name="confidence" toName="text" maxRating="five"/>', 'maxRating="five"'),
        ("", "no control"),
        ("<Choices>", "not valid XML"),
    ],
    ids=lambda text: text[:40],
)
def test_unsupported_configs_are_refused_by_name(control, named):
    assert named in refusal(config(control))


def test_entities_are_refused():
    assert "DOCTYPE" in refusal('<!DOCTYPE View [<!ENTITY a "b">]>' + config(PET))


def test_shown_fields():
    form = parse_form(
        f"""<View><Style>.a {{ content: "$style" }}</Style><!-- <Text name="old" value="$old"/> -->
        <Header value="$photo by $author.name, for $5. See $title."/>
        <Image name="photo" value="$photo"/><Image name="pages" valueList="$pages"/>
        <Text name="text" value="$page" valueType="url"/><Table name="facts" value="$facts[0]"/>
        {PET}<TextArea name="notes" toName="text" value="$draft"/></View>"""
    )
    assert set(form.shown) == {
        Shown(field="photo", tag="Image"),
        Shown(field="pages", tag="Image"),
        Shown(field="page", tag="Text", is_url=True),
        Shown(field="facts[0]", tag="Table"),
        Shown(field="author.name", tag="Header"),
        Shown(field="title", tag="Header"),
    }


@pytest.mark.parametrize(
    "result",
    [
        [item("pet", choices=["bird"]), item("confidence", rating=6)],
        [item("pet", choices=["cat", "dog"]), item("confidence", rating=0)],
        [item("pet", choices=["cat"]), item("pet", choices=["dog"]), item("confidence", rating=True)],
        [item("pet", choices=[{"cat": 1}]), item("confidence", rating=float("nan"))],
        [None, {"from_name": "pet", "value": "cat"}, item("confidence", rating=10**400)],
        None,
    ],
)
def test_results_that_do_not_fit_say_nothing(result):
    assert parse_form(config(PET, STARS)).read(result) == {}


def test_adding_confidence_changes_nothing_else():
    before = (
        "<View>\r\n  <!-- 猫と犬 </Choices> -->\r\n  <Image name='confidence' value='$image' />\r\n"
        "  <Choices name='pet' toName='confidence'>\r\n    <Choice value='猫'/><Choice value='a > b'/>\r\n  </Choices >"
    )
    after = "\r\n  <TextArea name='notes' toName='confidence'></TextArea>\r\n</View>"
    edited = with_confidence_control(before + after, parse_form(before + after))
    assert edited == (
        f'{before}\r\n  <Header value="How sure are you?"/>'
        f'\r\n  <Rating name="confidence_" toName="confidence" maxRating="5"/>{after}'
    )
    assert only_question(edited).confidence.name == "confidence_"


@pytest.mark.parametrize(
    ("above", "below"),
    [
        (PET + rating("quality", 'hint="a > b"'), '<TextArea name="notes" toName="text"/>'),
        (f'{PET}<View visibleWhen="choice-selected" whenTagName="pet"><View>{MOOD}</View></View>', "<Header/>"),
        (f"<View>{PET}</View><Collapse><Panel>{MOOD}</Panel></Collapse>", ""),
        ('<View><Pairwise name="pair" toName="text,other"/><Text name="other" value="$other"/></View>', ""),
    ],
)
def test_added_confidence_is_always_seen_and_serves_every_question(above, below):
    form = parse_form(config(above, below))
    edited = with_confidence_control(config(above, below), form)
    added = '<Header value="How sure are you?"/><Rating name="confidence" toName="text" maxRating="5"/>'
    assert edited == config(above, added, below)
    assert {question.confidence.name for question in parse_form(edited, form.names).questions} == {"confidence"}
