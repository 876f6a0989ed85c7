"""The cases of format 1 that its sample in `tests/formats` does not have."""

import json

import pytest

from backend.routing.ledger import Ledger
from backend.store.arrays import ModelReader
from backend.store.project import ProjectStore
from benchmarks.dashboard.scene import Scene
from tests.backend import builders as build

USER = 2


@pytest.fixture
def store(redis):
    store = ProjectStore(redis, build.UID)
    store.save_settings(build.settings(price=1))
    return store


def migrate(store, payments):
    store.redis.hset(store.key("payments"), mapping=payments)
    store.redis.set(store.key("format"), 1)
    return store.settings()


def get_spent(store, *tasks):
    """Return the user's cost after the router has stored `tasks` and caught up."""
    store.save_tasks(tasks, [], 1.0)
    ledger = Ledger.load(store, store.settings())
    ledger.finish_loading(store)
    return ledger.accounts.spent(USER, price=1)


def test_a_double_submit_stays_one_payment(store):
    first, second = build.annotation(USER), build.annotation(USER)
    store.save_tasks([build.task(1, first, second)], [], 1.0)
    migrate(store, {f"1:{USER}": 5})
    assert get_spent(store, build.task(1, second)) == 5


def test_a_deleted_answer_stays_paid_and_its_replacement_is_charged(store):
    store.save_tasks([build.task(1)], [], 1.0)
    migrate(store, {f"1:{USER}": 5})
    assert get_spent(store, build.task(1, build.annotation(USER))) == 6


def test_an_answer_on_a_task_that_is_still_loading_is_not_charged_twice(store):
    migrate(store, {f"1:{USER}": 5})
    task = build.task(1, build.annotation(USER))
    assert [get_spent(store, task), get_spent(store, task)] == [5, 5]
    assert get_spent(store, build.task(1, build.annotation(USER))) == 6


def test_the_model_is_fitted_again(store):
    scene = Scene(store, build.settings(), 10, annotators=3)
    scene.answer(slice(5), 2)
    scene.publish()
    digest = json.loads(store.redis.hget(store.key("model"), "info"))["form"]
    assert ModelReader(store).read(digest)
    migrate(store, {f"1:{USER}": 5})
    assert ModelReader(store).read(digest) is None
    scene.publish()
    assert ModelReader(store).read(digest) and store.blob_info("model")["fits"] == 2
