import time
from concurrent.futures import ThreadPoolExecutor

from roadmesh.store.shelves import change
from tests.stores import STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES
pytestmark = each_store


def test_keys_come_in_the_order_of_their_code_points(store):
    keys = ["", "A", "a", "a/1", "é", "\uffff", "\U0001f697"]
    store.shelves.put("one", {key: key.encode() for key in keys})
    store.shelves.put("other", {"b": b"x"})
    assert list(store.shelves.scan("one")) == [(key, key.encode()) for key in keys]
    assert [key for key, _ in store.shelves.scan("one", "A", "é", reverse=True, limit=3)] == ["é", "a/1", "a"]
    store.shelves.delete("one", ["a"])
    assert (store.shelves.get("one", "a"), store.shelves.get("one", "A")) == (None, b"A")


def test_several_shelves_are_written_and_read_at_once(store):
    items = {("one", "a"): b"1", ("other", "a"): b""}
    store.shelves.put_many(items)
    assert store.shelves.get_many([*items, ("one", "b")]) == items


def test_a_swap_needs_the_value_that_is_there(store):
    swap = store.shelves.swap
    assert [swap("s", "k", None, b"1"), swap("s", "k", None, b"2"), swap("s", "k", b"2", b"3")] == [1, 0, 0]
    assert swap("s", "k", b"1", None)
    assert list(store.shelves.scan("s")) == []
    assert swap("s", "k", None, b"4")


def test_racing_changes_are_all_kept(store):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: change(store.shelves, "s", "k", lambda old: (old or b"") + b"x"), range(20)))
    assert store.shelves.get("s", "k") == b"x" * 20


def test_a_value_expires(store):
    store.shelves.put("s", {"brief": b"1"}, keep_s=1)
    store.shelves.put("s", {"lasting": b"2"})
    time.sleep(2.1)
    assert list(store.shelves.scan("s")) == [("lasting", b"2")]
    assert store.shelves.get("s", "brief") is None
