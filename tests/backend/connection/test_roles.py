import pytest

from backend.connection.roles import choose_roles
from backend.errors import SurelabelError
from backend.store.settings import Options

MEMBERS = {1: "lead@example.com", 2: "a@example.com", 3: "b@example.com"}


@pytest.mark.parametrize(
    ("flags", "roles"),
    [
        ({}, (None, [1])),
        ({"annotators": ["A@Example.com"]}, ([2], [1])),
        ({"annotators": ["a@example.com", "lead@example.com"]}, ([1, 2], [])),
        ({"reviewers": ["b@example.com"]}, (None, [3])),
        ({"annotators": ["all"], "reviewers": ["none"]}, (None, [])),
    ],
)
def test_roles(flags, roles):
    assert choose_roles(Options(**flags), MEMBERS, owner=1) == roles


def test_an_owner_who_is_alone_annotates():
    assert choose_roles(Options(), {1: "lead@example.com"}, owner=1) == (None, [])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"annotators": ["z@example.com"]}, "--annotators: z@example.com is not a member"),
        ({"annotators": []}, "--annotators is empty"),
        ({"annotators": ["a@example.com"], "reviewers": ["a@example.com"]}, "a@example.com is in --annotators and"),
        ({"reviewers": list(MEMBERS.values())}, "nobody to annotate"),
    ],
)
def test_refusals(flags, message):
    with pytest.raises(SurelabelError, match=message):
        choose_roles(Options(**flags), MEMBERS, owner=1)
