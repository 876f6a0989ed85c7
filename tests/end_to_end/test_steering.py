"""Money, strategies and the lead's controls, in a real Label Studio."""

from backend.jobs.schedule import is_fitted_on, model_source
from backend.routing.ledger import Ledger
from tests.end_to_end.faults.soundness import store_of
from tests.waiting import wait_until


def is_model_current(store):
    features_info = store.blob_info("features")
    source = model_source(Ledger.load(store, store.settings()), features_info)
    return bool(features_info) and is_fitted_on(store.blob_info("model"), source)


def test_a_short_budget_holds_and_the_model_labels_the_rest(office):
    project = office.project(60)
    prices = {office.a.id: 1, office.b.id: 1, office.c.id: 2}
    project.connect("--budget", 32, "--price", 1, "--price", "c@example.com=2", "--cap", "a@example.com=5")
    given = project.finish(office.team)
    wait_until(lambda: project.status()["answers"] == len(given))
    assert sum(prices[person] for _, person in given) == project.status()["money"]["spent"] == 32
    assert sum(person == office.a.id for _, person in given) <= 5
    truth = {id: task["data"]["truth"] for id, task in project.tasks().items()}
    wait_until(lambda: is_model_current(store_of(project)))
    predicted = {id: row["label"] for id, row in project.labels().items() if row["status"] == "model"}
    assert predicted.keys() == truth.keys() - {task for task, _ in given}
    assert sum(truth[id] == label for id, label in predicted.items()) / len(predicted) >= 0.8

    office.run("set", project.id, "--budget", 34)
    wait_until(lambda: sum(prices[member.id] * len(project.queue(member)) for member in office.team) == 2)


def test_the_controls_take_effect_under_a_published_strategy(office):
    project = office.project(12)
    project.connect("--strategy", "bmo", "--qualification", 1, "--target", 0.8)
    (qualifying,) = project.queue(office.lead)
    assert all(qualifying in project.queue(member) for member in office.team)
    pinned, settled = [id for id in project.ids if id != qualifying][:2]

    office.run("pause", project.id, "a@example.com")
    office.run("pin", project.id, pinned, "c@example.com")
    office.run("settle", project.id, settled, "dog")
    wait_until(lambda: not project.queue(office.a) and pinned in project.queue(office.c))
    given = project.finish(office.team)
    assert {(qualifying, office.b.id), (qualifying, office.c.id), (pinned, office.c.id)} <= set(given)
    assert not [pair for pair in given if pair[0] == settled or pair[1] == office.a.id]
    assert [project.labels()[settled][column] for column in ("label", "status")] == ["dog", "gold"]

    office.run("resume", project.id, "a@example.com")
    wait_until(lambda: project.queue(office.a) == [qualifying])
