import pytest

from backend.errors import SurelabelError
from backend.files.answers import read_recording
from backend.files.features import Wishes, exported_items
from strategies.job import NONE, Scale
from tests.backend.files.exports import annotation, as_csv, as_json, as_min, task, votes

every_format = pytest.mark.parametrize("saved", [as_json, as_min, as_csv])
SPAN = {"start": 0, "end": 3, "text": "The", "labels": ["PER"]}
PETS = [
    task(1, annotation(1, pet="NA", confidence={"rating": 2}), annotation(2, pet="01", ner=SPAN)),
    task(
        2, annotation(1, pet="NA"), annotation(1, pet="None", confidence={"rating": 5}), annotation(2, True, pet="01")
    ),
    task(3, annotation(2, confidence={"rating": 1})),
    task(4),
]
CONFIG = """<View><Text name="story" value="$text"/><Rating name="confidence" toName="story" maxRating="10"/>
<Choices name="pet" toName="story"><Choice value="NA"/><Choice value="01"/><Choice value="rare"/></Choices></View>"""


@pytest.mark.parametrize(
    "text",
    [
        as_json(PETS),
        "\ufeff" + as_json(PETS),
        as_min(PETS),
        as_csv(PETS),
        as_csv(PETS).replace(",1,", ",1.0,"),
        "\ufeffOur pets\n\n" + as_csv(PETS, ";").replace("annotation_id;annotator", "Annotation_ID;Annotator"),
    ],
)
def test_every_export_gives_the_same_job(read_files, text):
    recording = read_files(text)
    assert votes(recording) == [("1", "1", "NA", 2), ("1", "2", "01", None), ("2", "1", "None", 5)]
    assert (recording.tasks, recording.job.scale) == (["1", "2", "3", "4"], Scale(1, 5, False))
    assert recording.data["4"] == {"text": "The story of pet number 4"}
    assert recording.notes[-3:] == [
        '"ner" is not read: it holds spans or boxes, which are not supported.',
        "Annotations with an empty label left out: 1.",
        "Repeated answers left out: 1. A person's last answer to a task counts.",
    ]


def test_cancelled_annotations_are_counted_and_junk_is_empty(read_files):
    junk = [task(5 + n, annotation(3) | {"result": result}) for n, result in enumerate([None, "x", [7, {"value": 1}]])]
    notes = read_files(as_json(PETS + junk)).notes
    assert {"Cancelled annotations left out: 1.", "Annotations with an empty label left out: 4."} <= set(notes)


@every_format
def test_people_go_by_address_where_there_is_one(read_files, saved):
    people = [{"id": 4, "email": "a@example.com"}, None, None]
    recording = read_files(saved([task(1, *(annotation(who, pet=f"kind {n}") for n, who in enumerate(people)))]))
    assert recording.annotators == ["a@example.com", "unknown 1", "unknown 2"]


@every_format
def test_several_questions_of_every_kind(read_files, saved):
    first = {"tags": {"choices": ["old", "wild"]}, "tree": {"taxonomy": [["Animal", "cat"]]}, "tags_confidence": "low"}
    second = {"tags": "old", "tree": {"taxonomy": [["Plant"]]}, "tags_confidence": "high"}
    annotations = [
        annotation(1, **first, pair={"selected": "left"}, stars={"rating": 4}),
        annotation(2, **second, pair={"selected": "right"}, stars={"rating": 2}),
        annotation(3, pair={"selected": "right"}),
    ]
    gold = 'task,Tags,stars\n1,"[""wild""]",\n'
    recording = read_files(saved([task(1, *annotations)]), gold=gold)
    place = {question.name: place for place, question in enumerate(recording.questions)}
    assert {name: [vote[2:] for vote in votes(recording, place[name])] for name in place} == {
        "tags": [("old+wild", 1), ("old", 2), ("", None)],
        "tree": [("Animal > cat", None), ("Plant", None)],
        "pair": [("left", None), ("right", None), ("right", None)],
        "stars": [("4", None), ("2", None)],
    }
    assert [recording.jobs[place[name]].truth.label[0] for name in ("tags", "stars")] == [0b10, NONE]
    assert recording.questions[place["tree"]].result(("Animal > cat",))[0]["value"] == first["tree"]
    chosen = read_files(saved([task(1, *annotations)]), label=["Pair"], confidence=["stars"])
    assert [vote[2:] for vote in votes(chosen)] == [("left", 4), ("right", 2), ("right", None)]


@every_format
def test_a_labeling_config_says_what_the_file_cannot(read_files, saved):
    recording = read_files(saved(PETS), config=CONFIG)
    (question,) = recording.questions
    assert (question.classes, question.to_name, recording.job.scale.high) == (("NA", "01", "rare"), "story", 10)
    assert 'Answers that do not fit "pet" left out: 1, such as "None".' in recording.notes


def alone(**names):
    """One answer a task, so that a CSV export does not show which columns vary."""
    return [
        task(
            n, annotation(1, **dict.fromkeys(names, "xy"[n % 2])), text=f"A long story about pet {n}", shop="ab"[n % 2]
        )
        for n in range(30)
    ]


def test_a_flat_export_is_not_guessed_at(read_files):
    with pytest.raises(SurelabelError, match=r"which column holds the answers, of: pet, shop\. Name it with --label"):
        read_files(as_csv(alone(pet=1)))
    for recording in (read_files(as_csv(alone(pet=1)), label=["pet"]), read_files(as_min(alone(pet=1)))):
        assert (recording.questions[0].classes, recording.data["0"].keys()) == (("x", "y"), {"text", "shop"})
    assert "Taken for task data in a.txt: shop." in read_files(as_csv(alone(sentiment=1))).notes[0]


@every_format
def test_comments_are_no_question(read_files, saved):
    def answer(who, n):
        return annotation(who, pet="xy"[n % who], notes={"text": [f"remark {who} {n}"]})

    recording = read_files(saved([task(n, answer(1, n), answer(2, n)) for n in range(20)]))
    assert ([question.name for question in recording.questions], list(recording.data["0"])) == (["pet"], ["text"])


def test_data_that_json_min_mixes_with_answers_is_pointed_out(read_files):
    tasks = [task(1, annotation(1, pet="x"), annotation(2, pet="y"), pet="hint"), task(2, pet="hint")]
    assert '"pet" is both task data and a control' in read_files(as_min(tasks)).notes[0]


def test_only_prose_is_a_feature_unless_the_user_says_more(read_files):
    def data(n):
        return {
            "text": f"Our pet {n} {['purrs a lot', 'barks a lot'][n % 2]}",
            "hint": n % 2,
            "day": f"{n}/2/2026 3:33",
        }

    recording = read_files(as_json([task(n, annotation(1, pet="xy"[n % 2]), **data(n)) for n in range(30)]))
    items = exported_items(recording, Wishes())
    assert (len(items.features), items.notes[0]) == (30, "Features: text (text).")
    assert items.notes[1].startswith("Task data not used: day, hint.")
    assert exported_items(recording, Wishes(["hint"])).features[:2].tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("[]", {}, "has no tasks"),
        (as_json(PETS)[:-9], {}, "Cannot read a.txt: .*truncated"),
        ('[{"task": 1, "label": "x"}]', {}, "not a Label Studio export"),
        (as_json([task(1)]), {}, "has no answers"),
        (as_csv([task(1)]), {}, "has no answers"),
        (as_json([task(1, text="a"), task(1, text="b")]), {}, "two tasks with the id 1"),
        (as_json([task(1, annotation(1, ner=SPAN))]), {}, '"ner" holds spans or boxes, which are not supported'),
        (as_json(PETS), {"label": ["ner"]}, "spans or boxes"),
        (as_json(PETS), {"label": ["kind"]}, 'no answers under "kind", which --label names. It has: pet'),
        (as_json(PETS), {"label": ["pet"], "confidence": ["pet"]}, "both name"),
        (as_json(PETS), {"config": CONFIG.replace('"pet"', '"kind"')}, 'no answers that fit "kind"'),
    ],
)
def test_faults_are_named(read_files, text, flags, message):
    with pytest.raises(SurelabelError, match=message):
        read_files(text, **flags)


def test_task_data_that_was_edited_in_one_row_is_no_question(tmp_path):
    rows = [f"{n // 3},{n % 3},{n},1,Story {n // 3}{'!' * (n == 4)},{'xy'[n % 2]}\n" for n in range(30)]
    (path := tmp_path / "export.csv").write_text("id,annotator,annotation_id,lead_time,text,pet\n" + "".join(rows))
    assert [question.name for question in read_recording(path).questions] == ["pet"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "3"),
        ({"updated_by": {"id": 3, "email": "c@example.com"}}, "c@example.com"),
        ({"ground_truth": True}, "1"),
        ({"completed_by": {"email": "1"}}, "1"),
        ({"created_at": "2026-01-01T00:00:00Z"}, "1"),
    ],
)
def test_an_overwritten_annotation_is_the_editors_answer(tmp_path, changes, expected):
    edited = annotation(1, pet="dog") | {"updated_by": 3, "created_at": "2025-12-31T23:59:00Z"} | changes
    (path := tmp_path / "export.json").write_text(as_json([task(1, edited, annotation(2, pet="cat"))]))
    recording = read_recording(path)
    assert set(recording.annotators) == {expected, "2"}
    assert any("overwrote" in note for note in recording.notes) == (expected != "1")


def test_an_editors_own_annotation_prevails_over_their_later_edit(tmp_path):
    own = annotation(2, pet="dog")
    edited = annotation(1, pet="cat") | {"updated_by": 2, "created_at": "2025-12-31T23:59:00Z"}
    (path := tmp_path / "export.json").write_text(as_json([task(1, own, edited), task(2, annotation(1, pet="cat"))]))
    recording = read_recording(path)
    answers = recording.job.answers
    assert [recording.questions[0].label(label) for label in answers.label[answers.task == 0].tolist()] == [("dog",)]
