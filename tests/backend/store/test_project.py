import pytest

from backend.errors import SurelabelError
from backend.store import lease
from backend.store.project import FORMAT, ProjectStore
from backend.store.registry import find_project, record_project
from tests.backend import builders as build
from tests.waiting import wait_until


def connected(redis, uid, studio_url):
    store = ProjectStore(redis, uid)
    store.save_settings(build.settings().model_copy(update={"studio_url": studio_url}))
    record_project(redis, uid)
    return store


def test_two_label_studios_with_the_same_project_id_do_not_mix(redis):
    first, second = connected(redis, "7.100", "http://127.0.0.1:1"), connected(redis, "7.200", "http://127.0.0.1:2")
    task = build.task(1, build.annotation(2, "dog", 4))
    first.save_tasks([task], [], 5.0)
    assert (first.tasks(), second.tasks()) == (({1: task}, 5.0), ({}, None))
    assert find_project(redis, 7, "http://127.0.0.1:1").uid == "7.100"
    with pytest.raises(SurelabelError, match="not connected at this LABEL_STUDIO_URL"):
        find_project(redis, 7, "http://127.0.0.1:3")


def test_a_newer_format_is_refused(redis):
    store = connected(redis, "7.100", "http://127.0.0.1:1")
    assert int(redis.get(store.key("format"))) == FORMAT
    redis.set(store.key("format"), FORMAT + 1)
    with pytest.raises(SurelabelError, match="newer Surelabel"):
        store.settings()


def test_a_lease_has_one_holder_and_is_renewed_while_held(redis):
    store = ProjectStore(redis, "7.100")
    first, second = lease.Lease(store), lease.Lease(store)
    assert first.acquire()
    redis.expire(store.key("lease"), 3600)
    wait_until(lambda: 0 < redis.ttl(store.key("lease")) <= lease.LEASE_SECONDS)
    assert not second.acquire()
    first.release()
    assert second.acquire()
    second.release()
