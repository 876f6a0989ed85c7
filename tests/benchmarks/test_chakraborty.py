import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.datasets import simulate
from benchmarks.papers.chakraborty.__main__ import main
from benchmarks.papers.chakraborty.rivals import RIVALS, purchases
from benchmarks.papers.chakraborty.runs import default, in_rounds
from benchmarks.papers.chakraborty.trial import trial


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("uci"), simulate([1], 200, signal=2)
    table = np.column_stack([data.features, data.truth])
    np.savetxt(folder / "spambase.csv", table, "%.3f", ",", header="a,b,c,d,e,label", comments="")
    return folder


@pytest.fixture
def split(folder):
    return trial(folder, "spambase", 5, 0)


def test_the_split_and_the_prices_are_the_papers(split):
    assert (len(split.data.job.truth.taught), split.data.job.tasks, len(split.test_truth)) == (20, 100, 40)
    assert sorted(split.prices) == [1, 2, 3, 4, 5]
    assert (np.diff(split.oracle_accuracy[np.argsort(split.prices)]) >= 0).all()


def test_the_qualification_round_is_not_charged(split):
    assert in_rounds(split, "rr", 2, 0).spent == list(range(0, 51, 2))
    assert 25 < default(split, 30, 0).spent[-1] <= 30


@pytest.mark.parametrize("rival", RIVALS.values())
def test_a_rival_finds_the_one_oracle_who_is_right(split, rival):
    answers = np.where(np.arange(5) == split.prices.argmax(), split.data.truth[:, None], 1 - split.data.truth[:, None])
    rigged = replace(split, answers=answers)
    bought = purchases(rival(rigged), rigged, 10, 2)
    assert split.prices[bought.annotator].tolist() == [5] * 4
    assert len(set(bought.task) - set(range(20))) == 4


def test_methods_run_apart_share_one_report(folder, tmp_path, capsys):
    options = [str(folder), "--out", str(tmp_path), "--data-sets", "spambase", "--runs", "1", "--no-sweeps"]
    main([*options, "--methods", "default-half"])
    main([*options, "--methods", "rb"])
    batch, half, _ = json.loads((tmp_path / "results.json").read_text()).values()
    assert half["spent"][-1] <= batch["spent"][-1] / 2
    assert f"| {100 * batch['accuracy'][-1]:.1f} | {100 * half['accuracy'][-1]:.1f} |" in capsys.readouterr().out
    assert (tmp_path / "curves.png").stat().st_size


def test_a_missing_data_set_is_named(folder, capsys):
    with pytest.raises(SystemExit):
        main([str(folder), "--data-sets", "sensor"])
    assert "sensor_wall_following.csv is missing" in capsys.readouterr().err
