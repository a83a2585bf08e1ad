import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadmesh.access.caller import Caller, caller
from roadmesh.domain.errors import NotFoundError
from roadmesh.domain.plates import plate_key
from roadmesh.store.sqlite import SqliteStore
from roadmesh.store.watchlists.pages import packed
from roadmesh.v1.access_pb2 import ROLE_CONSUMER
from roadmesh.v1.alerts_pb2 import Hit
from roadmesh.v1.stored_watchlists_pb2 import WatchlistHead as Head
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.lists.index import Watchlists
from roadmesh.watch.lists.loaded import LoadedList, Page
from tests.stores import STORE_FIXTURES, each_store
from tests.support import eventually
from tests.watch.lists.filling import entry, fill

pytest_plugins = STORE_FIXTURES

# A and Ä, and B and Ж, may share a class of the sieve's.
_KEYS = st.text("AB0ÄЖ京" + chr(ord("A") + 43 * 6), min_size=1, max_size=5).map(plate_key)


def distance(a, b):
    """Insertions, deletions, substitutions and swaps of neighbours, by the textbook's table."""
    table = {(i, j): max(i, j) for i in range(len(a) + 1) for j in range(len(b) + 1) if not (i and j)}
    for i, j in product(range(1, len(a) + 1), range(1, len(b) + 1)):
        ways = [table[i - 1, j] + 1, table[i, j - 1] + 1, table[i - 1, j - 1] + (a[i - 1] != b[j - 1])]
        if i > 1 and j > 1 and a[i - 2 : i] == b[j - 2 : j][::-1]:
            ways.append(table[i - 2, j - 2] + 1)
        table[i, j] = min(ways)
    return table[len(a), len(b)]


def loaded(store):
    (lists := Watchlists(store)).refresh()
    return lists


@settings(max_examples=200)
@given(st.sets(_KEYS, min_size=1, max_size=30), st.lists(_KEYS, min_size=5, max_size=10))
def test_near_finds_exactly_the_plates_within_one_edit(listed, seen):
    parts = [sorted(listed)[start : start + 4] for start in range(0, len(listed), 4)]
    head = Head(watchlist={"entries": len(listed)}, pages=[{"id": p[0], "first": p[0]} for p in parts])
    one = LoadedList(head, [Page(packed([entry(key) for key in part])) for part in parts], None)
    for key in seen:
        expected = sorted((other != key, other) for other in listed if distance(key, other) <= 1)
        assert [(hit.near, hit.plate) for hit in one.hits(key, True, 0)] == expected
        assert (one.holds(key, True, 0), one.holds(key, False, 0)) == (bool(expected), key in listed)


def test_every_slip_of_the_longest_plate_is_found(tmp_path):
    key = "ABCDEFGHJK0123456789"
    places = range(len(key))
    slips = [key[:at] + new + key[at + gone :] for at in places for new in ("Z", "") for gone in (0, 1)]
    slips += [key + "Z", *(key[:at] + key[at : at + 2][::-1] + key[at + 2 :] for at in places)]
    with SqliteStore(tmp_path) as store:
        fill(store, "long", [key])
        lists = loaded(store)
    assert all(lists.holds("long", slip, True) for slip in slips)
    assert not any(lists.holds("long", far, True) for far in (key + "ZZ", key[2:], "", "Z" * 300))


@each_store
def test_hit_names_its_entry_and_a_list_alerts_as_it_is_set(store):
    fill(store, "Stolen", [entry("ab-123 cd", "Unit 4", "taken", 2**42), entry("AB123CD", "Unit 9", "fled")])
    fill(store, "amber", ["AB123CE"], alerts=Watchlist.ALERTS_NEAR)
    fill(store, "exact", ["AB123CE"])
    fill(store, "permits", ["AB123CD"], alerts=Watchlist.ALERTS_NONE)
    lists = loaded(store)
    (_, near), (_, exact) = found = lists.hits("AB123CD")
    assert [watchlist.name for watchlist, _ in found] == ["amber", "Stolen"]
    assert [(hit.plate, hit.near) for hit in near] == [("AB123CE", True)]
    assert exact[0] == Hit(
        watchlist="Stolen", plate="ab-123 cd", owner="Unit 4", reason="taken", expires_ms=2**42
    )
    assert [hit.reason for hit in exact] == ["taken", "fled"]
    assert lists.holds("PERMITS", "AB123CD", False) and not lists.holds("other", "AB123CD", False)
    assert [hit.plate for hit in lists.hits_in("exact", "AB123CD", True)] == ["AB123CE"]


@each_store
def test_running_process_follows_changes_and_expiries(store, clock):
    lists = loaded(store)

    def refreshed():
        version = lists.version
        lists.refresh()
        return lists.version > version, [key for key in ("A1", "B2") if lists.holds("stolen", key, False)]

    fill(store, "stolen", ["A1"])
    assert refreshed() == (True, ["A1"])
    assert refreshed() == (False, ["A1"])
    fill(store, "stolen", [entry("B2", expires_ms=clock[0] + 1000)], replace=True)
    assert refreshed() == (True, ["B2"])
    clock[0] += 1000
    assert not lists.holds("stolen", "B2", True)
    assert refreshed() == (True, [])


def test_many_small_changes_lose_no_plate_from_the_shared_sieve(tmp_path, small_pages):
    keys = [f"K{number}" for number in random.Random(1).sample(range(10_000), 600)]
    with SqliteStore(tmp_path) as store:
        lists = loaded(store)
        for end in range(20, len(keys) + 1, 20):
            fill(store, "stolen", keys[end - 20 : end])
            lists.refresh()
            assert [key for key in keys if lists.holds("stolen", key, False)] == keys[:end]


def test_large_change_loads_aside_and_shows_all_at_once(tmp_path):
    keys = [f"K{number}" for number in range(21_000)]
    with SqliteStore(tmp_path) as store:
        fill(store, "stolen", ["A1"])
        lists = loaded(store)
        fill(store, "stolen", keys, replace=True)
        lists.refresh()
        eventually(lambda: lists.hits(keys[0]) or not lists.holds("stolen", "A1", False))
        assert all(lists.holds("stolen", key, False) for key in keys)
        assert not lists.holds("stolen", "A1", False)


def test_list_is_usable_only_by_its_audience(tmp_path):
    bob, eve = Caller("bob", ROLE_CONSUMER), Caller("eve", ROLE_CONSUMER)
    with SqliteStore(tmp_path) as store:
        lists = loaded(store)
        fill(store, "stolen", ["A1"], audience={"users": ["bob"]})
        caller.set(bob)
        lists.check_usable("STOLEN")
        assert lists.holds("stolen", "A1", False)
        assert (lists.is_usable_by("stolen", bob), lists.is_usable_by("stolen", eve)) == (True, False)
        caller.set(eve)
        with pytest.raises(NotFoundError):
            lists.check_usable("stolen")
