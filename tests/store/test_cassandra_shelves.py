"""Swaps whose answer is lost. The server is real; only the loss is arranged."""

import pytest
from cassandra import OperationTimedOut

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.store import open_store
from roadmesh.store.cancel import abandoned
from roadmesh.store.cassandra import shelves
from tests.stores import STORE_FIXTURES

pytest_plugins = STORE_FIXTURES


@pytest.fixture(scope="module")
def pair(used_keyspace):
    with used_keyspace.open() as one, used_keyspace.open() as other:
        yield one.shelves, other.shelves


def time_out_once(monkeypatch, own, arrives, meanwhile):
    with own._cluster.session() as session:
        real = session.driver.execute

    def execute(statement):
        if " IF " not in statement.prepared_statement.query_string:
            return real(statement)
        monkeypatch.setattr(session.driver, "execute", real)
        if arrives:
            real(statement)
        meanwhile()
        raise OperationTimedOut

    monkeypatch.setattr(session.driver, "execute", execute)


@pytest.mark.parametrize("old", [None, b"old"])
@pytest.mark.parametrize("overtaken", [False, True])
@pytest.mark.parametrize("arrives", [False, True])
def test_swap_that_timed_out_says_truly_whether_it_was_made(
    pair, monkeypatch, request, old, overtaken, arrives
):
    (one, other), key = pair, request.node.name
    assert one.swap("s", key, None, old)
    time_out_once(
        monkeypatch, one, arrives, lambda: overtaken and other.swap("s", key, other.get("s", key), b"theirs")
    )
    assert one.swap("s", key, old, b"ours") == (arrives or not overtaken)
    assert one.get("s", key) == (b"theirs" if overtaken else b"ours")


def test_swap_whose_outcome_cannot_be_known_is_an_error(pair, monkeypatch):
    one, other = pair
    monkeypatch.setattr(shelves, "MARKS", 1)
    time_out_once(monkeypatch, one, True, lambda: other.swap("s", "busy", b"ours", b"theirs"))
    with pytest.raises(UnavailableError, match="may or may not"):
        one.swap("s", "busy", None, b"ours")


def test_reader_may_write_shelves_even_for_an_abandoned_search(keyspace):
    token = abandoned.set(lambda: True)
    try:
        with open_store(Config(cassandra=keyspace.section), create=False) as store:
            store.shelves.put("audit", {"a": b""}, keep_s=1e10)
            assert store.shelves.swap("audit", "b", None, b"1")
            assert list(store.shelves.scan("audit")) == [("a", b""), ("b", b"1")]
    finally:
        abandoned.reset(token)
