from backend.routing.presence import RESTING, Presence
from backend.routing.queues import refill
from backend.routing.standing import Standing
from backend.store.settings import Team
from tests.backend.builders import annotation, ledger, skip, task

WORKING = Presence(working=True, depth=3)
EVERYONE_HAS_STARTED = task(900, *(annotation(person, "cat", 5) for person in (2, 3, 4)))


def queues(tasks, presence, holds=None, reviewers=()):
    team = Team([person for person in presence if person not in reviewers], list(reviewers))
    built = ledger(*tasks, EVERYONE_HAS_STARTED, target=0.97)
    return refill(Standing(built, team, [], None), holds or {}, presence, resting_too=True)


def fresh(count):
    return [task(id) for id in range(1, count + 1)]


def doubtful(id, person=2):
    return task(id, annotation(person, "cat", 1))


def test_queues_are_as_deep_as_wanted_and_share_no_task():
    holds = queues(fresh(30), {2: WORKING, 3: WORKING, 5: RESTING, 6: RESTING})
    assert {person: len(queue) for person, queue in holds.items()} == {2: 3, 3: 3, 5: 2, 6: 2}
    assert len({task for queue in holds.values() for task in queue}) == 10


def test_refilling_full_queues_changes_nothing():
    people = {2: WORKING, 3: RESTING, 5: RESTING}
    holds = queues(fresh(30), people)
    assert queues(fresh(30), people, holds) == holds


def test_a_second_opinion_goes_first_and_to_someone_who_is_working():
    holds = queues([*fresh(30), doubtful(50)], {2: WORKING, 3: RESTING, 4: WORKING}, {4: [1, 2]})
    assert holds[4] == [1, 2, 50]
    assert 50 not in holds[2] + holds[3]


def test_it_is_taken_from_someone_who_has_gone_away():
    holds = queues([*fresh(30), doubtful(50)], {2: WORKING, 3: RESTING, 4: WORKING}, {3: [50, 1, 2, 3]})
    assert 50 in holds[4]
    assert holds[3][0] == 1
    assert len(holds[3]) == 2


def test_it_waits_for_the_only_person_left():
    assert queues([doubtful(50)], {2: WORKING, 3: RESTING}) == {3: [50]}


def test_a_latecomer_can_start_on_what_went_to_review_for_want_of_people():
    assert queues([doubtful(50)], {2: WORKING, 5: RESTING}) == {5: [50]}


def test_nobody_runs_dry_while_a_colleague_holds_a_surplus():
    holds = queues(fresh(8), {2: WORKING, 3: WORKING}, {2: list(range(1, 9))})
    assert (holds[2][:2], len(holds[2]), len(holds[3])) == ([1, 2], 6, 2)
    assert queues(fresh(8), {2: WORKING, 3: WORKING}, holds) == holds


def test_people_who_never_came_hold_nothing_back():
    holds = queues(fresh(3), {2: WORKING, 5: RESTING, 6: RESTING}, {5: [1, 2], 6: [3]})
    assert {person: sorted(queue) for person, queue in holds.items()} == {2: [1, 2, 3]}


def test_with_fewer_tasks_than_people_everyone_still_has_one():
    holds = queues(fresh(2), dict.fromkeys((5, 6, 7, 8), RESTING))
    assert sorted(holds) == [5, 6, 7, 8]


def test_answered_skipped_and_deleted_tasks_leave_the_queue():
    holds = queues([doubtful(1), task(2, skip(2)), task(3)], {2: WORKING, 3: WORKING}, {2: [1, 2, 3, 77]})
    assert holds[2] == [3]
    assert sorted(holds[3]) == [1, 2]


def test_reviewers_get_what_the_team_could_not_settle_one_each():
    split = [task(id, annotation(2, "cat"), annotation(3, "dog")) for id in range(1, 9)]
    holds = queues(split, {2: WORKING, 3: WORKING, 10: WORKING, 11: RESTING}, reviewers=(10, 11))
    assert {person: len(queue) for person, queue in holds.items()} == {10: 3, 11: 2}
    assert not set(holds[10]) & set(holds[11])
