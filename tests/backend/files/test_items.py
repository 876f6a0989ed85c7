import pytest

from backend.errors import SurelabelError
from backend.files.items import read_items


@pytest.fixture
def read(tmp_path):
    def read(text, tasks=("a", "b")):
        (tmp_path / "items.csv").write_text(text)
        return read_items(tmp_path / "items.csv", tasks)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "task,x,y\nb,1234.5,-2\na,0.125,3\n",
        "task;x;y\nb;1234,5;-2\na;0,125;3\n",
        "task;x;y\nb;1.234,5;\u22122\na;0,125;3\n",
        'task,x,y\nb,"1,234.5",-2\na,1.25e-1,+3\nother,0,0\n',
        "Items by task\n\n,Task,x,y\n0,b,1234.5,-2\n1,a,0.125,3\n",
        'task,vector\nb,"[1234.5, -2]"\na,"[0.125, 3]"\n',
    ],
)
def test_numbers_come_as_given_in_the_order_of_the_job(read, text):
    assert read(text).features.tolist() == [[0.125, 3], [1234.5, -2]]


def test_gaps_take_the_mean_and_are_reported(read):
    items = read("task,x\na,1\nb,NA\nc,3\n", ("a", "b", "c", "d"))
    assert items.features.tolist() == [[1], [2], [3], [2]]
    assert 'such as "d"' in items.notes[-1]


def test_a_stray_word_does_not_spoil_a_column_of_numbers(read):
    items = read("task;price\na;1,5 €\nb;2,5 €\nc;#DIV/0!\nd;3,5 €\ne;4,5 €\nf;5,5 €\n", "abcdef")
    assert items.features[:, 0].tolist() == [1.5, 2.5, 3.5, 3.5, 4.5, 5.5]
    assert 'such as "#DIV/0!"' in items.notes[1]


def test_ids_and_true_labels_are_no_features(read):
    items = read('task,doc_id,label,text\na,7,x,"red cat,\nasleep"\nb,9,y,red dog\nc,4,y,a dog\n', ("a", "b", "c"))
    assert items.notes == [
        "Features: text (text).",
        'Column "label" is left out: it would give away the answer.',
        'Column "doc_id" is left out: it looks like an id.',
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('task,x\na,"1,234"\nb,5\n', '"1,234" in column "x" could be 1234 or 1.234'),
        ("task;x\na;1.234\nb;5\n", "could be 1.234 or 1234"),
        ("task,x\nA,1\n", 'none of the tasks in the answers, such as "a"'),
        ("task,x\na,1\na,2\n", "line 3, describes task"),
        ("task,x,x\na,1,2\n", 'two columns named "x"'),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(SurelabelError, match=message):
        read(text)
