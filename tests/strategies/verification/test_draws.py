import numpy as np

from strategies.verification.draws import draw_order
from tests.strategies.verification.world import World


def test_the_order_survives_imports_and_deletions_and_depends_on_the_seed():
    keys = np.arange(1, 1001)
    order, kept = keys[draw_order(keys, 3)], keys[::3]
    assert (kept[draw_order(kept, 3)] == order[np.isin(order, kept)]).all()
    assert abs(np.corrcoef(order, keys)[0, 1]) < 0.1
    assert abs(np.corrcoef(order, keys[draw_order(keys, 4)])[0, 1]) < 0.1


def test_the_reviewer_does_not_run_ahead_on_the_tasks_that_finished_first():
    world = World.of(300, 1.0)
    order = world.look().draw_order
    world.settled[order[::2]] = False
    assert world.look().next_checks.tolist() == order[[1, 3, 5]].tolist()


def test_a_stuck_task_stalls_nothing_and_is_checked_once_it_finishes():
    world = World.of(300, 1.0)
    stuck = world.look().draw_order[2]
    world.settled[stuck], world.raw[stuck] = False, 0.6
    assert world.check().certain.sum() == 299
    world.settled[stuck], world.raw[stuck] = True, 0.99
    found = world.look()
    assert found.certain.all()
    assert found.next_checks.tolist() == [stuck]


def test_checks_needed_counts_down_and_skips_do_not_count():
    world = World.of(300, 1.0)
    world.truth.declined[world.look().draw_order[:4]] = True
    accuracy = world.check(15).accuracy
    assert (accuracy.verified, accuracy.checks, accuracy.checks_needed) == (False, 15, 5)
    assert world.check(5).accuracy.verified


def test_a_reviewer_who_skips_everything_is_not_asked_for_ever():
    world = World.of(1000, 1.0)
    while len(tasks := world.look().next_checks[:5]):
        world.truth.declined[tasks] = True
    assert world.truth.declined.sum() <= 50


def test_a_later_import_is_unverified_until_sampled_and_judged_on_its_own():
    later = np.arange(600) >= 300
    world = World.of(600, np.where(later, 0.6, 1.0))
    world.truth.cohort[later] = -1
    world.check()
    world.truth.cohort[later] = 1
    found = world.look()
    assert (found.certain == ~later).all()
    assert not found.verified[later].any()
    assert found.accuracy.unverified_tasks == 300
    assert later[found.next_checks].all()
    found = world.check()
    assert (found.certain == ~later).all()
    assert found.accuracy.unverified_tasks == 0
    assert found.accuracy.low < world.accuracy < found.accuracy.high < 0.95


def test_many_tiny_imports_do_not_flood_the_reviewer():
    world = World.of(1300, 1.0)
    world.truth.cohort[300:] = -1
    for cohort, start in enumerate(range(300, 1300, 5), 1):
        world.truth.cohort[start : start + 5] = cohort
        found = world.check()
    assert world.gold.sum() <= 200
    assert found.certain.sum() >= 800
