import pytest

from backend.store.lease import Lease, LeaseLost
from backend.store.project import ProjectStore
from tests.backend.builders import UID


def test_a_holder_that_overran_has_its_successor_start_again(redis):
    store = ProjectStore(redis, UID)
    first, second, third = Lease(store), Lease(store), Lease(store)
    assert first.acquire() and not second.acquire()
    redis.delete(store.key("lease"))  # as when it runs out
    assert second.acquire() and not second.must_be_given_up

    first.release()
    with pytest.raises(LeaseLost):
        first.check()
    assert second.taken and second.must_be_given_up
    second.release()
    assert third.acquire() and not third.must_be_given_up
    third.release()
