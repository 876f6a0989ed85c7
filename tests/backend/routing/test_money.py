"""The budget, caps and the lead's decisions, as the queues and the accounts keep them."""

import random

import pytest

from backend.label_studio.records import Marker
from backend.routing.accounts import Accounts
from backend.routing.changes import Urgency, Wishes, change_for
from backend.routing.presence import RESTING, Presence
from backend.routing.queues import refill
from backend.routing.standing import Standing
from backend.store.settings import Decisions, Team
from strategies.job import Status
from tests.backend.builders import annotation, ledger, skip, task

WORKING = Presence(working=True, depth=3)
NAMES = {1: "lead", 2: "a", 3: "b", 4: "c"}


def standing(built, reviewers=()):
    return Standing(built, Team([2, 3, 4], list(reviewers), NAMES), [], None)


def fresh(count=30):
    return [task(id) for id in range(1, count + 1)]


def sizes(holds):
    return {person: len(queue) for person, queue in holds.items()}


def queues(built, holds=None, withdrawn=(), **states):
    presence = {person: states.get(name, WORKING) for person, name in NAMES.items()}
    return refill(standing(built), holds or {}, presence, True, withdrawn)


def test_only_work_done_since_connect_is_paid_and_only_once():
    old = annotation(2, at=-1)
    tasks = [task(1, old), task(2, annotation(2), annotation(2), skip(3), annotation(4, imported=True))]
    built = ledger(budget=10, price=3)
    built.update({task.id: task for task in tasks}, [1, 2])
    assert standing(built).money.left == 7


def test_neither_a_new_price_nor_a_deletion_changes_what_was_spent():
    built = ledger(task(1), task(2, annotation(2, id=2)), payments={(1, 2): 5.0}, budget=10, price=1)
    assert standing(built).money.left == 4


def test_an_answer_that_replaces_a_deleted_one_is_charged_again():
    built = ledger(task(1, annotation(2)), budget=10, price=3)
    built.update({1: task(1, annotation(2))}, [1])
    assert standing(built).money.left == 4


def test_deleting_half_of_a_double_submit_charges_nothing_even_after_a_restart():
    first, second = annotation(2), annotation(2)
    payments = ledger(task(1, first, second)).accounts.settle({2: 3})
    assert standing(ledger(task(1, second), payments=payments, budget=10, price=3)).money.left == 7


def test_answers_without_a_price_take_the_first_that_is_set():
    accounts = Accounts({(1, 2): None})
    accounts.charge_answer([2], 2)
    assert accounts.settle({}) == {(2, 2): None}
    assert accounts.settle({2: 0.25}) == {(1, 2): 0.25, (2, 2): 0.25}
    assert accounts.settle({2: 9}) == {}
    assert accounts.spent(2, price=9) == 0.5


def test_an_annotator_who_turns_reviewer_leaves_what_they_cost():
    tasks = (task(id, annotation(2, id=id)) for id in (1, 2, 3))
    built = ledger(*tasks, payments={(1, 2): None, (2, 2): None}, budget=10)
    built.settle_former_annotators(team := Team([3, 4], [2], NAMES))
    assert Standing(built, team, [], None).money.left == 8
    assert built.accounts.settle({2: 0}) == {(1, 2): 1, (2, 2): 1, (3, 2): 0}


def test_a_task_pinned_to_someone_paused_goes_to_the_others():
    built = ledger(task(1))
    built.settings.decisions = Decisions(paused=[2], pins={1: 2})
    assert queues(built) in ({3: [1]}, {4: [1]})


def test_ten_answers_at_a_tenth_fit_a_budget_of_one():
    deep = Presence(working=True, depth=20)
    assert sum(sizes(queues(ledger(*fresh(), budget=1, price=0.1), a=deep)).values()) == 10


def test_a_cap_counts_what_is_queued():
    assert sizes(queues(ledger(*fresh(), task(50, annotation(2)), caps={"a": 2, "b": 0}))) == {2: 1, 4: 3}


def test_answers_since_the_plan_was_made_leave_less_for_resting_people():
    presence = {person: WORKING if name == "a" else RESTING for person, name in NAMES.items()}
    old, answered = standing(ledger(*fresh(), budget=6)), {(9, 2), (10, 2)}
    holds = refill(old, {3: [1, 2], 4: [3, 4]}, presence, True, changed=[9, 10], answered=answered)
    assert (len(holds[2]), sum(sizes(holds).values())) == (3, 4)


def test_a_working_person_gets_the_money_that_waited_for_an_absent_one():
    holds = queues(ledger(*fresh(), budget=4), {3: [1, 2], 4: [3, 4]}, b=RESTING, c=RESTING)
    assert sizes(holds) == {2: 3, 3: 1}


def test_a_lowered_budget_withdraws_the_tasks_furthest_back():
    assert queues(ledger(*fresh(), budget=3), {2: [1, 2, 3], 3: [4, 5, 6]}) == {2: [1, 2], 3: [4]}


def test_a_withdrawn_task_keeps_its_money_while_it_may_be_on_screen():
    assert sum(sizes(queues(ledger(*fresh(), budget=3), withdrawn=[(1, 2), (2, 2)])).values()) == 1


def test_under_a_budget_a_withdrawal_is_written_before_any_top_up():
    marked = task(1, markers={9: Marker(2, 0)})
    assert change_for(marked, [], Wishes(money_is_limited=True)).urgency < Urgency.TOP_UP


@pytest.mark.parametrize("seed", range(10))
def test_routing_never_commits_more_than_the_budget(seed):
    dice, prices = random.Random(seed), {"a": 0.7, "b": 2, "c": 5, "lead": 1.5}
    tasks = {task.id: task for task in fresh(12)}
    built, holds, spent = ledger(*tasks.values(), budget=31, prices=prices, caps={"a": 6}), {}, dict.fromkeys(NAMES, 0)
    for _ in range(60):
        presence = {person: dice.choice([WORKING, RESTING]) for person in NAMES}
        holds = refill(standing(built, reviewers=[1]), holds, presence, dice.random() < 0.7)
        committed = {person: count + len(holds.get(person, [])) for person, count in spent.items()}
        assert sum(prices[NAMES[person]] * count for person, count in committed.items()) <= 31 + 1e-9
        assert committed[2] <= 6
        if holds:
            person = dice.choice(list(holds))
            tasks[holds[person][0]].annotations.append(annotation(person, dice.choice(["cat", "dog"])))
            built.update(tasks, holds[person][:1])
            spent[person] += 1
    assert sum(prices[NAMES[person]] * count for person, count in spent.items()) > 31 - 2


def test_a_paused_persons_tasks_go_to_the_others():
    built = ledger(*fresh(3))
    built.settings.decisions.paused = [2, 3]
    assert {person: sorted(queue) for person, queue in queues(built, {2: [1, 2], 3: [3]}).items()} == {4: [1, 2, 3]}


def test_pausing_everyone_holds_the_job_and_sends_nothing_to_review():
    built = ledger(task(1, skip(3)), task(2, annotation(2, "cat", 1)), budget=9)
    built.settings.decisions.paused = [2, 3, 4]
    assert queues(built, {3: [1, 2]}) == {}
    assert standing(built).plan.status.tolist() == [Status.OPEN] * 2


def test_a_pinned_task_moves_to_its_person_even_if_their_queue_is_full():
    built = ledger(*fresh())
    built.settings.decisions.pins = {1: 3}
    holds = queues(built, {2: [1, 2, 3], 3: [4, 5]}, b=RESTING)
    assert holds[3] == [4, 5, 1]
    assert 1 not in holds[2] + holds[4]
    assert queues(built, holds, b=RESTING) == holds


def test_a_settled_task_is_gold_and_leaves_the_queue():
    built = ledger(task(1, annotation(2, "cat", 1)))
    built.settings.decisions.settled = {1: {"label": ("dog",)}}
    verdicts = standing(built).plan.questions[0].verdicts
    assert (verdicts.status[0], verdicts.label[0]) == (Status.GOLD, 1)
    assert queues(built, {3: [1]}) == {}


def test_everyone_and_the_reviewer_get_the_qualification_round_at_once():
    built = ledger(*fresh())
    built.settings.qualifying = [7, 8]
    presence = {1: RESTING, 2: WORKING, 3: WORKING, 4: RESTING}
    holds = refill(standing(built, reviewers=[1]), {}, presence, True)
    assert [queue[:2] for queue in holds.values()] == [[7, 8]] * 4
    assert refill(standing(built, reviewers=[1]), holds, presence, True) == holds
