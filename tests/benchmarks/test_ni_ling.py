"""The harness of Ni and Ling's experiment."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from benchmarks.papers.ni_ling.__main__ import main
from benchmarks.papers.ni_ling.oracles import confidence_curve, world
from benchmarks.papers.ni_ling.report import t_test
from benchmarks.papers.ni_ling.trial import trial


def table(rows):
    features = np.random.default_rng(0).random((rows, 2))
    return features, (3 * features[:, 0]).astype(int)


@pytest.mark.parametrize(("shape", "halfway"), [("linear", 0.75), ("normal", 1.55 * (1.05 / 1.55) ** 0.25 - 0.55)])
def test_confidence_falls_from_one_at_the_centre_to_a_half(shape, halfway):
    cube = np.indices([2] * 4).reshape(4, -1).T.astype(float)  # from any corner, four are half as far as the farthest
    curve = np.sort(confidence_curve(cube, shape, np.random.default_rng(0)))
    assert curve[[0, -2, -1]] == pytest.approx([0.5, halfway, 1])


def test_faithful_oracles_are_as_often_right_as_they_claim():
    pool = world(*table(2000), "faithful", 0).pool
    answers = pool.job.answers
    right = answers.label == pool.truth[answers.task]
    for some in (answers.confidence < 0.75, answers.confidence > 0.9):
        assert right[some].mean() == pytest.approx(answers.confidence[some].mean(), abs=0.03)


def test_neither_the_pool_nor_unfaithful_oracles_know_the_test_examples():
    features, truth = table(200)
    first = world(features, truth, "unfaithful", 0)
    assert not np.isin(first.test_features, first.pool.features).any()
    truth[np.isin(features[:, 0], first.test_features[:, 0])] = 0
    assert np.array_equal(world(features, truth, "unfaithful", 0).pool.job.answers.label, first.pool.job.answers.label)


def test_t_tests_are_paired_and_two_sided():
    errors = np.random.default_rng(0).random((10, 200))
    rivals = errors + np.random.default_rng(1).normal(np.linspace(-0.1, 0.1, 200), 0.1, (10, 200))
    known = ttest_rel(rivals, errors)
    assert np.array_equal(t_test(errors, rivals), np.sign(known.statistic) * (known.pvalue < 0.05))
    assert not t_test(errors, errors).any()


def test_a_run_is_scored_at_exactly_each_budget_and_as_a_shorter_run_would_be():
    made = world(*table(400), "faithful", 0)
    assert trial(made, "default", 0.9, 200, 0).queries == [50, 100, 150, 200]
    short, long = (trial(made, "bmo", 0.9, budget, 0) for budget in (50, 100))
    assert (short.error[0], short.examples[0]) == (long.error[0], long.examples[0])


def test_the_command_writes_tables_and_plots_and_repeats_no_run(tmp_path, capsys):
    np.savetxt(tmp_path / "tiny.csv", np.column_stack(table(24)), delimiter=",", header="x,y,label", comments="")
    arguments = [str(tmp_path), "--out", str(tmp_path), "--sets", "tiny", "--runs", "1", "--oracles", "faithful"]
    main([*arguments, "--c", "0.8", "--strategies", "bmo", "rso"])
    assert "default" not in capsys.readouterr().out.replace(str(tmp_path), "")
    main([*arguments, "--c", "0.8", "--strategies", "bmo", "default-half"])
    assert len((tmp_path / "runs.jsonl").read_text().splitlines()) == 3
    assert all(words in (tmp_path / "tables.md").read_text() for words in ("bmo against rso", "goal met"))
    assert (tmp_path / "faithful-0.8.png").exists()
