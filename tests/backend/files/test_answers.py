import pytest

from backend.errors import SurelabelError
from backend.files.answers import read_recording
from strategies.job import NONE, Scale
from tests.backend.files.exports import votes

CLEAN = "task,annotator,label,confidence\n02,bo,None,0.9\n01,al,NA,0.55\n01,bo,01,\n"


@pytest.fixture
def read(tmp_path):
    def read(answers, gold=None):
        (tmp_path / "answers.csv").write_bytes(answers if isinstance(answers, bytes) else answers.encode())
        (tmp_path / "gold.csv").write_text(gold or "")
        return read_recording(tmp_path / "answers.csv", gold=tmp_path / "gold.csv" if gold else None)

    return read


def with_confidence(*values):
    return "task\tannotator\tlabel\tconfidence\n" + "".join(f"{n}\tal\t{n % 2}\t{v}\n" for n, v in enumerate(values))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("0.55", '"0,55"'),
        CLEAN.replace("0.55", "5.5E-01"),
        CLEAN.replace("01,\n", "01,N/A\n"),
        CLEAN.replace("01,\n", "01"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        CLEAN.replace("task,annotator,label,confidence", " Task_ID,WORKER,Label ,Confidence (0-1)"),
        'Answers; "March, by task\n\n' + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("01,al", "task,annotator,label,confidence\n01,al"),
        ",label,confidence,annotator,task\n0,None,0.9,bo,02\n1,NA,0.55,al,01\n2,01,,bo,01\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    recording = read(text)
    assert votes(recording) == [("02", "bo", "None", 0.9), ("01", "al", "NA", 0.55), ("01", "bo", "01", None)]
    assert (recording.tasks, list(recording.questions[0].classes), recording.notes) == (
        ["02", "01"],
        ["01", "NA", "None"],
        [],
    )


def test_repeats_and_empty_labels_are_counted(read):
    recording = read("task,annotator,label,seconds\na,al,x,1\nb,al,x,1\na,al,y,1\nc,bo,,1\n")
    assert votes(recording) == [("b", "al", "x", None), ("a", "al", "y", None)]
    assert recording.tasks == ["a", "b", "c"]
    assert recording.notes == [
        "Columns not used: seconds.",
        "Rows with an empty label left out: 1.",
        "Repeated answers left out: 1. A person's last answer to a task counts.",
    ]


@pytest.mark.parametrize(("first", "second"), [("Cat", "cat"), ("1", "1.0")])
def test_labels_that_look_alike_are_kept_and_pointed_out(read, first, second):
    recording = read(f"task,annotator,label\na,al,{first}\na,bo,{second}\n")
    assert list(recording.questions[0].classes) == [first, second]
    assert f'"{first}" and "{second}" count as two labels' in recording.notes[0]


def test_a_key_depends_on_the_task_name_alone(read):
    keys = read(CLEAN).job.keys.tolist()
    assert read("task,annotator,label\nnew,x,a\n01,x,b\n02,x,a\n").job.keys.tolist()[1:] == keys[::-1]
    assert keys[0] != keys[1]


@pytest.mark.parametrize(
    ("cells", "scale", "values"),
    [
        (["0.5", "1"], Scale(0, 1, True), [0.5, 1]),
        (["55", "100.0", "0"], Scale(0, 100, True), [55, 100, 0]),
        (["5%", "7,5 %"], Scale(0, 100, True), [5, 7.5]),
        (["4", "3", "None"], Scale(1, 5, False), [4, 3, None]),
        (["0", "0.5", "8.5"], Scale(0, 10, False), [0, 0.5, 8.5]),
        (["0", "1"], Scale(0, 1, False), [0, 1]),
        (["High", "low", "", "HIGH", "Medium"], Scale(1, 3, False), [3, 1, None, 3, 2]),
        (["high", "none", "low"], Scale(1, 3, False), [3, 1, 2]),
        (["★★★", "★"], Scale(1, 2, False), [2, 1]),
        (["5 - very sure", "3", "1 - a guess"], Scale(1, 3, False), [3, 2, 1]),
        (["", "NA"], None, [None, None]),
    ],
)
def test_confidence_scales(read, cells, scale, values):
    recording = read(with_confidence(*cells))
    assert (recording.job.scale, [row[3] for row in votes(recording)]) == (scale, values)
    assert read(with_confidence(*cells[::-1], *cells[:1] * 9)).job.scale == scale


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("task,annotator,label\n", "no answers"),
        ("task,person,label\na,al,x\n", "no column named annotator; line 1 has: task, person, label"),
        ("task,annotator,label,Label\na,al,x,y\n", '2 columns named "label"'),
        (CLEAN.replace("0.55", "0,55"), "line 3, has 5 cells"),
        (CLEAN.replace("NA", '"NA'), "line 3, has a quote"),
        (CLEAN + "Total\n", "line 5, has no annotator"),
        ("task,annotator,label\na,al,x\n", "only one label"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (with_confidence("0.8", "80"), 'line 2, has the confidence "0.8", and .*line 3, has "80"'),
        (with_confidence("0.8", "4"), "one scale"),
        (with_confidence("3", "-1"), 'line 3, has the confidence "-1"'),
        (with_confidence("3", "high"), '"high" among numbers'),
        (with_confidence("0.3", "0.9", "0.8?"), '"0.8\\?" among numbers'),
        (with_confidence("red", "green"), "order of the confidence values green, red"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(SurelabelError, match=message):
        read(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SurelabelError, match=r"Cannot read .*absent\.csv"):
        read_recording(tmp_path / "absent.csv")


def test_gold_labels(read):
    recording = read(CLEAN + "03,al,NA,1\n", "Task;Label\n01;NA\n02;\n03;rare\n99;NA\n")
    assert list(recording.questions[0].classes) == ["01", "NA", "None", "rare"]
    assert recording.job.truth.label.tolist() == [NONE, 1, 3]
    assert recording.job.truth.supplied.tolist() == [False, True, True]
    assert [note.split(": ")[1] for note in recording.notes] == ["1.", "rare."]


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ("01,NA\n01,None", "line 3, gives task"),
        ("01,none", '"none" where the answers have "None"'),
        ("1,NA", "none of the tasks"),
        ("01,yes\n02,no", "same class names"),
    ],
)
def test_faults_in_gold_are_named(read, gold, message):
    with pytest.raises(SurelabelError, match=message):
        read(CLEAN, f"task,label\n{gold}\n")


def test_columns_can_be_named_and_may_hold_sets(read_files):
    table = 'task,worker,Tags,tone,tone_confidence\n1,al,"[""b"", ""a""]",calm,red\n1,bo,[],wild,green\n2,al,a,,\n'
    recording = read_files(table, label=["tags", "tone"], confidence_order=["green", "red"])
    assert [vote[2:] for vote in votes(recording)] == [("a+b", None), ("", None), ("a", None)]
    assert [vote[2:] for vote in votes(recording, 1)] == [("calm", 2), ("wild", 1)]


def test_a_job_beyond_the_limits_is_refused(read, tmp_path):
    with pytest.raises(SurelabelError, match=r"(?s)2 tasks and 20,001 annotators.*swapped"):
        read("task,annotator,label\n" + "".join(f"{n % 2},{n},{n % 3}\n" for n in range(20_001)))
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(3 * 2**30)
    with pytest.raises(SurelabelError, match=r"has 3\.0 GiB, and the limit is 2"):
        read_recording(tmp_path / "huge.csv")
