"""BMO, RMO and RSO: worked examples of Ni and Ling's Algorithm 1."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.papers.team import answered_by_all
from strategies.catalogue import STRATEGIES, learn
from strategies.job import Pairs, Policy, Scale, Status
from strategies.money import Terms
from strategies.published.c_certainty import c_certainty, face_value
from strategies.published.tree import tree_probabilities
from strategies.replay import replay, rounds

PROBABILITY = Scale(0, 1, True)
LINE = np.array([0, 1, 2, 10, 11, 12, 3, 9.0])[:, None]
# Person 0 has answered the three tasks on the left of the line, and person 1 the three on the right.
AT_HOME = [(task, task // 3, task // 3, 0.95) for task in range(6)]


@pytest.fixture
def stated(job_of):
    return lambda *arguments, **options: replace(job_of(*arguments, **options), scale=PROBABILITY)


@pytest.fixture
def studied(plan):
    def build(job, features, **policy):
        policy = {"strategy": "bmo", "target": 0.9} | policy
        return plan(job, learn(job, features, None, Policy(**policy), error_models=False)[0], **policy)

    return build


def asked(planner, room, limit=None, held_back=()):
    given = planner.assign(np.array(room), Pairs.held_back(np.array(held_back, np.int64)), limit)
    return list(zip(given.task.tolist(), given.annotator.tolist(), strict=True))


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([(1, 0.7), (1, 0.8)], [0.06 / 0.62, 0.56 / 0.62]),
        ([(1, 0.7), (0, 0.8)], [0.24 / 0.38, 0.14 / 0.38]),
        ([(1, 1.0), (0, 1.0)], [0.5, 0.5]),
        ([(1, 0.99)], [0.01, 0.99]),
        ([(2, 0.7)], [0.15, 0.15, 0.7]),
        ([(2, 0.6), (0, 0.8)], np.array([0.16, 0.02, 0.06]) / 0.24),
    ],
)
def test_formula_1(stated, answers, expected):
    job = stated([(0, person, *answer) for person, answer in enumerate(answers)], 1, 2, len(expected))
    assert c_certainty(job)[:, 0] == pytest.approx(expected, abs=1e-5)


def test_every_scale_has_a_face_value(job_of):
    stars = job_of([(0, 0, 1, 1), (0, 1, 1, 5), (0, 2, 1)], 1, 3)
    assert face_value(stars) == pytest.approx([0.55, 0.95, 0.8], abs=1e-5)
    percent = replace(job_of([(0, 0, 1, 10), (0, 1, 1, 100), (0, 2, 1)], 1, 3), scale=Scale(0, 100, True))
    assert face_value(percent) == pytest.approx([0.5, 1, 0.8], abs=1e-5)


def test_an_answer_of_no_confidence_still_names_the_label(stated, studied):
    assert studied(stated([(0, 0, 1, 0.0)], 1, 2), None).verdicts.label.tolist() == [1]


@pytest.mark.parametrize("classes", [2, 3, 100])
@pytest.mark.parametrize("c", [0.7, 0.8, 0.9, 0.95])
def test_a_certainty_of_exactly_c_is_enough(stated, studied, c, classes):
    job = stated([(0, 0, 1, c), (1, 0, 1, c - 0.001)], 2, 2, classes)
    assert studied(job, None, target=c).verdicts.status.tolist() == [Status.AGREED, Status.OPEN]


def test_formula_2_reads_the_three_nearest_answers_on_any_scale(stated, studied):
    job = stated([(0, 0, 0, 0.6), (1, 0, 0, 0.7), (2, 0, 0, 0.8), (5, 0, 1, 1.0)], 8, 1)
    mean_distance = (3 + 2 + 1) / 3 / np.sqrt(2 * LINE.var())
    for features in (LINE, 1e6 * LINE + 5, np.hstack([LINE, 1000 * LINE, np.ones((8, 1))])):
        assert studied(job, features).strategy.merit(np.array([6]))[0] == pytest.approx(0.7 / (1 + mean_distance), 1e-4)


def test_bmo_asks_whoever_was_sure_nearby(stated, studied):
    planner = studied(stated(AT_HOME, 8, 2), LINE)
    assert sorted(asked(planner, [3, 3], 2)) == [(6, 0), (7, 1)]


def test_someone_with_room_in_their_queue_gets_their_own_task_or_else_any(stated, studied):
    planner = studied(stated(AT_HOME, 8, 2), LINE)
    assert asked(planner, [1, 0]) == [(6, 0)]
    assert asked(planner, [0, 1]) == [(7, 1)]
    assert asked(planner, [0, 1], held_back=[7]) == [(6, 1)]


def test_someone_with_fewer_than_three_answers_is_asked_first(stated, studied):
    planner = studied(stated([*AT_HOME, (0, 2, 0, 0.6), (1, 2, 0, 0.6)], 8, 3), LINE)
    assert asked(planner, [2, 2, 2], 1)[0][1] == 2


def test_without_features_bmo_asks_whoever_is_surest_on_average(stated, studied):
    job = stated([(task, person, 0, sure) for task in range(3) for person, sure in enumerate([0.7, 0.9, 0.8])], 4, 3)
    assert asked(studied(job, None), [2, 2, 2], 1) == [(3, 1)]


@pytest.mark.parametrize("strategy", ["bmo", "rmo"])
def test_an_answer_counts_at_once_and_its_task_comes_first_though_the_lesson_is_older(stated, plan, strategy):
    (model,) = learn(stated(AT_HOME, 8, 2), LINE, None, Policy(strategy=strategy))
    planner = plan(stated([*AT_HOME, (7, 1, 0, 0.6)], 8, 2), model, strategy=strategy, target=0.9)
    assert planner.verdicts.label[7] == 0
    assert asked(planner, [1, 0]) == [(7, 0)]


@pytest.mark.parametrize("strategy", ["bmo", "rmo"])
def test_a_task_is_asked_until_c_or_the_last_oracle_or_the_budget_and_then_the_next(strategy):
    labels = np.array([[1, 1, 1, 1], [1, 1, 1, 1], [0, 0, 0, 0], [0, 1, 0, 1]])
    confidence = np.repeat([[0.95], [0.8], [0.7], [0.6]], 4, axis=1)
    job, policy = answered_by_all("", LINE[:4], labels[:, 0], 2, labels, confidence).job, Policy(0.9, strategy=strategy)
    runs = list(rounds([job], LINE[:4], policy, None))
    assert [len(run.asked.task) for run in runs] == list(range(11))
    assert runs[-1].planner.verdicts.answers.tolist() == [1, 2, 3, 4]
    assert runs[-1].planner.verdicts.status.tolist() == [Status.AGREED] * 3 + [Status.REVIEW]
    assert np.count_nonzero(np.diff(runs[-1].asked.task)) == 3
    for budget in (3, 6):
        cut_short = replay([job], LINE[:4], policy, None, Terms(np.ones(4), budget))
        assert np.array_equal(cut_short.asked, runs[budget].asked)


def test_the_tree_is_renewed_when_a_task_is_finished():
    job = answered_by_all("", None, None, 2, np.ones((4, 4), int), np.full((4, 4), 0.7)).job
    runs = list(rounds([job], LINE[:4], Policy(0.9, strategy="bmo"), None))
    assert [run.planner.models[0].lesson.trained_on for run in runs[3:]] == [1, 1, 1, 2, 2, 2, 3, 3, 3, 4]


def test_rso_asks_once_and_rmo_spreads_the_work_while_bmo_trusts_a_boaster():
    truth = np.arange(90) % 2
    data = answered_by_all("", None, truth, 2, np.repeat(truth[:, None], 3, 1), np.tile([0.8, 0.8, 1], (90, 1)))
    runs = {name: replay([data.job], None, Policy(0.9, strategy=name), None) for name in ("rso", "rmo", "bmo")}
    assert set(runs["rso"].planner.verdicts.answers) == {1}
    assert np.bincount(runs["rso"].asked.annotator).min() > 18
    assert np.bincount(runs["rmo"].asked.annotator).min() > 30
    assert np.bincount(runs["bmo"].asked.annotator)[:2].tolist() == [3, 3]


def test_the_next_task_is_the_one_the_tree_is_least_sure_of(stated, studied):
    labels = [0] * 10 + [1, 1, 2, 1, 2, 1]
    job, features = stated([(task, 0, label, 1) for task, label in enumerate(labels)], 40, 1, 3), np.zeros((40, 1))
    features[10:16] = features[33] = 1
    assert asked(studied(job, features), [2], 1) == [(33, 0)]
    assert len({asked(studied(job, features, selection="random", seed=seed), [2], 1)[0] for seed in range(5)}) > 2


def test_the_tree_weighs_a_label_by_its_certainty(stated, studied):
    rows = [(task, 0, int(task < 3), 0.55 if task < 3 else 1) for task in range(5)]
    predicted = studied(stated(rows, 6, 1), np.array([[0.0]] * 5 + [[1]])).verdicts.probabilities[5]
    assert predicted == pytest.approx(np.array([2 + 1, 3 * 0.55 + 1]) / 5.65, abs=1e-5)


def test_the_tree_prunes_a_stray_label_and_keeps_a_real_boundary():
    points, labels = np.arange(40.0)[:, None], np.repeat([0, 2], 20)
    labels[8] = 2
    shares = tree_probabilities(points, labels, np.ones(40), 3, points)
    assert np.allclose(shares.T * 23, np.repeat([[20, 1, 2], [1, 1, 21]], 20, axis=0))


def test_a_large_file_is_asked_in_growing_rounds():
    assert [STRATEGIES["bmo"].round_size(answers, 10_000) for answers in (0, 99, 100, 5000)] == [1, 1, 10, 500]


@pytest.mark.parametrize("strategy", ["bmo", "rmo", "rso"])
@pytest.mark.parametrize("rows", [[], AT_HOME])
def test_queues_are_filled_before_the_first_lesson(stated, plan, strategy, rows):
    given = asked(plan(stated(rows, 12, 2), strategy=strategy, target=0.9), [2, 3])
    assert sorted(person for _, person in given) == [0, 0, 1, 1, 1]
    assert len({task for task, _ in given}) == 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [0, 1e-90, 1e90])
def test_many_classes_and_extreme_features_raise_no_warning(stated, studied, unit):
    job = stated([(task, 0, task, 0.95) for task in range(30)], 40, 1, 30)
    planner = studied(job, unit * np.arange(40.0)[:, None], selection="density")
    assert planner.verdicts.probabilities.sum(axis=1) == pytest.approx(1)
    assert len(asked(planner, [3])) == 3
