from datetime import UTC, datetime

import pytest

from backend.label_studio.project import PAGE, Totals
from backend.label_studio.records import TaskJson
from backend.routing.census import catch_up
from backend.routing.mirror import Mirror
from tests.backend import builders as build


class Studio:
    """Unanswered tasks, with a count of the calls and of the tasks that were listed."""

    def __init__(self, ids):
        self.ids, self.calls, self.listed = list(ids), 0, 0

    def cursor(self):
        return 1.0

    def tasks(self, changed_since=None, after=0):
        yield self.tasks_by_id([] if changed_since else [id for id in self.ids if id > after][:PAGE])

    def tasks_by_id(self, ids):
        self.calls += bool(ids)
        self.listed += len(found := sorted(set(ids).intersection(self.ids)))
        counters = dict.fromkeys(["total_annotations", "cancelled_annotations", "total_predictions"], 0)
        fields = {"overlap": 1, "is_labeled": False, "updated_at": datetime(2026, 1, 1, tzinfo=UTC), **counters}
        return [TaskJson(id=id, data={}, annotations=[], predictions=[], **fields) for id in found]

    def stamps_after(self, after):
        return {task.id: task.stamp() for task in next(self.tasks(after=after))}

    def totals(self, after=0, last=None):
        self.calls += 1
        return Totals(sum(after < id <= (last or id) for id in self.ids), 0, 0)


def loaded(studio):
    catch_up(mirror := Mirror(studio, build.settings().form, {}, None))
    return mirror


def test_a_first_load_lists_each_task_about_once():
    mirror = loaded(studio := Studio(range(3, 30_000, 3)))
    assert (sorted(mirror.tasks), mirror.behind) == (studio.ids, False)
    assert studio.listed == len(studio.ids) + PAGE


@pytest.mark.parametrize("deleted", [[1], [7777], [20_000], [2, 10_000, 10_001, 19_999]])
def test_deleted_tasks_are_found_without_listing_the_rest(deleted):
    mirror = loaded(studio := Studio(range(1, 20_001)))
    studio.ids, studio.calls, studio.listed = [id for id in studio.ids if id not in deleted], 0, 0
    catch_up(mirror)
    assert sorted(mirror.tasks) == studio.ids
    assert studio.listed <= 5 * PAGE * len(deleted)
    assert studio.calls <= 20 * len(deleted)


def test_a_project_that_was_emptied():
    mirror = loaded(studio := Studio(range(1, 3000)))
    studio.ids = []
    catch_up(mirror)
    assert mirror.tasks == {}
