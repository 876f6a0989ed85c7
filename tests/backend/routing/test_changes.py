import pytest

from backend.label_studio.records import Marker
from backend.routing.changes import Urgency, Wishes, change_for
from tests.backend.builders import annotation, skip, task


def test_a_fresh_task_takes_one_write():
    change = change_for(task(1), [2], Wishes(working={2}))
    assert (change.overlap, change.add, change.remove, change.urgency) == (None, [2], [], Urgency.TOP_UP)


def test_a_task_settled_by_its_answer_takes_none():
    answered = task(1, annotation(2), is_labeled=True, markers={40: Marker(2, 0)})
    assert change_for(answered, [], Wishes(finished={1})) is None


def test_a_second_opinion_reopens_the_task():
    change = change_for(task(1, annotation(2), is_labeled=True), [3], Wishes())
    assert (change.overlap, change.add, change.urgency) == ((2, False), [3], Urgency.QUEUE)


def test_a_task_closes_below_the_projects_overlap():
    assert change_for(task(1, annotation(2), overlap=3), [], Wishes(finished={1})).overlap == (1, True)


def test_a_finished_task_is_reopened_for_the_reviewer():
    assert change_for(task(1, annotation(2), is_labeled=True), [9], Wishes(finished={1})).overlap == (2, False)


def test_a_task_that_everyone_skipped_is_not_called_labeled():
    assert change_for(task(1, skip(2)), [], Wishes(finished={1})) is None


@pytest.mark.parametrize(("skips_count", "overlap"), [(True, (2, False)), (False, None)])
def test_a_skip_makes_room_where_label_studio_counts_it(skips_count, overlap):
    skipped = task(1, skip(2), is_labeled=skips_count)
    assert change_for(skipped, [3], Wishes(skips_count=skips_count)).overlap == overlap


def test_withdrawn_and_doubled_markers_go():
    marked = task(1, markers={40: Marker(2, 0), 41: Marker(3, 0), 42: Marker(3, 1)})
    change = change_for(marked, [3], Wishes())
    assert (change.add, change.remove) == ([], [40, 41])


def test_in_a_hurry_a_task_is_reopened_once_and_closed_at_leisure():
    wishes = Wishes(members=5, working={3, 4})
    assert change_for(task(1, annotation(2), is_labeled=True), [3], wishes, hurried=True).overlap == (7, False)
    assert change_for(task(1), [3], wishes, hurried=True).overlap is None
    twice = task(1, annotation(2), annotation(3), overlap=7)
    assert change_for(twice, [4], wishes).overlap is None
    closing = change_for(twice, [], Wishes(finished={1}), hurried=True)
    assert (closing.overlap, closing.urgency) == ((2, True), Urgency.TIDY)
