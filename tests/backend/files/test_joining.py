from pathlib import Path

import pytest

from backend.errors import SurelabelError
from backend.files.answers import read_recording
from tests.backend.files.exports import annotation, as_csv, as_json, as_min, task, votes


def project(number, labels, user=1, **data):
    """labels: by the name of an uploaded image. Task ids start at 1 in every project."""
    return [
        task(id, annotation(user, choice=label), image=f"/data/upload/{number}/{number}{id:07}-{image}.jpg", **data)
        for id, (image, label) in enumerate(labels.items(), 1)
    ]


def test_tasks_are_matched_by_their_data_and_people_kept_apart(read_files):
    first, second = project(1, {"tom": "cat", "rex": "dog"}), project(2, {"fido": "dog", "tom": "dog"})
    recording = read_files(as_json(first), as_csv(second), as_min(project(3, {"rex": "cat"}, user=5)))
    assert [vote[:3] for vote in votes(recording)] == [
        ("1", "a", "cat"),
        ("2", "a", "dog"),
        ("b:1", "b", "dog"),
        ("1", "b", "dog"),
        ("2", "5", "cat"),
    ]
    assert "Matched by image: 2 of 3 tasks are in more than one file." in recording.notes
    assert "--same-people" in recording.notes[-1]


@pytest.mark.parametrize(("user", "flags"), [(1, {"same_people": True}), ({"email": "a@example.com"}, {})])
def test_one_person_may_work_in_several_projects(read_files, user, flags):
    files = as_json(project(1, {"tom": "cat"}, user)), as_json(project(2, {"rex": "dog"}, user))
    assert len(read_files(*files, **flags).annotators) == 1


def test_a_copy_of_an_export_is_pointed_out(read_files):
    pets = project(1, {"tom": "cat", "rex": "dog"})
    assert "same id and time in a.txt and b.txt: 2." in read_files(as_json(pets), as_csv(pets)).notes[-1]


def test_twins_within_a_file_stay_two_tasks(read_files):
    def twins():
        return as_json([task(1, annotation(1, choice="x"), text="ok"), task(2, annotation(1, choice="y"), text="ok")])

    assert [vote[0] for vote in votes(read_files(twins(), twins()))] == ["1", "2", "1", "2"]
    namesakes = [*project(1, {"tom": "cat"}), project(2, {"tom": "dog"})[0] | {"id": 2}]
    assert len(read_files(as_json(namesakes), as_json(project(3, {"tom": "cat"}))).tasks) == 3


def test_tasks_that_match_in_part_need_the_user(read_files):
    files = [as_json(project(n, {"tom": "cat", "rex": "dog"}, batch=n)) for n in (1, 2)]
    with pytest.raises(SurelabelError, match="give --match image; if not, --match batch,image"):
        read_files(*files)
    assert [len(read_files(*files, match=match).tasks) for match in (["image"], ["batch", "image"])] == [2, 4]


def test_plain_tables_keep_their_names_and_may_be_one_person_each(read_files):
    recording = read_files("task,label\nt,x\n", "Task;Answer\nt;y\n", "task,worker,label\nt,a,y\n")
    assert votes(recording) == [("t", "b", "y", None), ("t", "a", "y", None)]
    assert recording.notes[0].startswith('"a" answers task "t" in both a.txt and c.txt.')


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (as_json(project(1, {"tom": "cat"})), "task,label\n1,dog\n", "one is an export and one a plain table"),
        (as_json(project(1, {"tom": "cat"})), as_json([task(1, annotation(1, pet="dog"))]), "same name in both"),
        (as_json(project(1, {"tom": "cat"})), as_json([task(1, annotation(1, choice="dog"))]), "no field .* in common"),
        ("task,label,confidence\n1,x,4\n", "task,label,confidence\n1,y,80\n", "up to 4 in a.txt, and to 80 in b.txt"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(read_files, first, second, message):
    with pytest.raises(SurelabelError, match=message):
        read_files(first, second)


def test_a_file_counts_once():
    with pytest.raises(SurelabelError, match="given twice"):
        read_recording(Path("a.csv"), Path("b/../a.csv"))
