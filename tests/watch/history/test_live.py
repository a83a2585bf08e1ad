import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from roadmesh.config import Config
from roadmesh.store import open_store
from roadmesh.store.amendments import Amendment
from roadmesh.store.notes import Notes
from roadmesh.store.rules import Rules
from roadmesh.watch.sightings import join
from roadmesh.watch.sightings.live import LiveSightings
from tests.stores import STORE_FIXTURES, each_store, sighting
from tests.watch.history.cases import START_MS, draw_case, network_of, revision

pytest_plugins = STORE_FIXTURES
on_sqlite = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)

JOURNEY = """SELECT SEQ(Object[1], Object[2]) FROM Sightings
    WHERE Object[1].camera = 'north' AND Object[2].camera = 'south' AND Object[1].plate = Object[2].plate
    WITHIN_TIME_WINDOW 10 minutes"""
NORTH = sighting("n", camera="north", time_ms=START_MS, plate="AB 10")
SOUTH = sighting("s", camera="south", time_ms=START_MS + 60_000, plate="abIO", recording="other")
PAIR = (NORTH.track, SOUTH.track)


class Streams:
    """Each revision goes to a replica of its own, so nothing but the store can join them."""

    def __init__(self, store, text=JOURNEY, now_ms=SOUTH.time_ms, scope="", **settings):
        self.store, self.config, self.now_ms, self.scope = store, Config(watch=settings), now_ms, scope
        self.network = network_of(text if isinstance(text, dict) else {"q": text})
        self.hidden = set()
        self.ids, self.faults = defaultdict(set), {}

    def issue(self, one, state="FINAL", **changes):
        live = LiveSightings(self.store, self.config, self.scope, lambda: self.now_ms)
        records = [revision(one, state, **changes)]
        outcome = live.matches(
            self.network, one.camera, records, lambda _, *source: not self.hidden & {*source}
        )
        self.faults |= outcome.faults
        found = [(id, match.query, tuple(seen.id for seen in match.objects)) for id, match in outcome.found]
        for id, *match in found:
            self.ids[id].add(tuple(match))
        return [tracks for _, _, tracks in found]

    def check(self, sightings, queries):
        """Every match was found, nothing else was, and each has one id."""
        expected = [(key, tracks) for key, asked in queries.items() for tracks in asked.matches(sightings)]
        assert not self.faults
        assert sorted(match for same in self.ids.values() for match in same) == sorted(expected)
        assert len(self.ids) == len(expected)
        return len(expected)


def revisions_of(draw, one):
    """What is known only grows, and after a crash all of it comes again."""
    issued = [(one, "PROVISIONAL", {"plate": None}), (one, "PROVISIONAL", {}), (one, "FINAL", {})]
    return issued[draw.randrange(3) :] * draw.choice((1, 1, 2))


def seeds(store, on_sqlite, on_cassandra):
    return range(on_cassandra if store.name.startswith("Cassandra") else on_sqlite)


@each_store
def test_any_order_of_arrival_and_any_replay_give_the_matches_of_brute_force(store):
    total = 0
    for seed in seeds(store, 25, 4):
        draw, sightings, queries = draw_case(seed)
        streams = Streams(store, {key: asked.text for key, asked in queries.items()})
        waiting = [revisions_of(draw, one) for one in sightings]
        while waiting := [revisions for revisions in waiting if revisions]:
            one, state, changes = draw.choice(waiting).pop(0)
            streams.issue(one, state, **changes)
        total += streams.check(sightings, queries)
    assert total > 30


@each_store
def test_sightings_that_come_at_the_same_instant_still_meet(store):
    total = 0
    for seed in seeds(store, 10, 5):
        _, sightings, queries = draw_case(1000 + seed)
        streams = Streams(store, {key: asked.text for key, asked in queries.items()})
        together = threading.Barrier(len(sightings))
        with ThreadPoolExecutor(len(sightings)) as pool:
            list(pool.map(lambda one, s=streams, t=together: (t.wait(), s.issue(one)), sightings))
        total += streams.check(sightings, queries)
    assert total > 30


@on_sqlite
def test_a_match_fires_while_the_vehicle_is_in_view_once_its_plate_is_read(store):
    streams = Streams(store)
    streams.issue(NORTH)
    assert streams.issue(SOUTH, "PROVISIONAL", plate=None) == []
    assert streams.issue(SOUTH, "PROVISIONAL") == [PAIR]


@each_store
@pytest.mark.parametrize("later", [{"state": "RETRACTED"}, {"plate": "ZZ 99"}, {"time_ms": START_MS - 10**6}])
def test_a_revision_that_was_replaced_pairs_no_more(store, later):
    streams = Streams(store)
    streams.issue(NORTH, "PROVISIONAL")
    assert streams.issue(SOUTH) == [PAIR]
    streams.issue(NORTH, **later)
    assert streams.issue(SOUTH) == []


@on_sqlite
def test_a_plate_is_missing_only_once_the_vehicle_has_left(store):
    streams = Streams(store, "SELECT Object FROM Sightings WHERE NOT Object.plate IS NOT NULL")
    assert streams.issue(NORTH, "PROVISIONAL", plate=None) == []
    assert streams.issue(NORTH, plate=None) == [(NORTH.track,)]


@on_sqlite
@pytest.mark.parametrize(
    ("age_s", "kept_s"), [(0, 900), (300, 900), (-120, 1020), (301, 900 + 86_400), (10**8, 900 + 86_400)]
)
def test_a_sighting_waits_for_the_window_and_the_lateness_and_a_late_one_a_day_more(
    store, monkeypatch, age_s, kept_s
):
    streams, start_s = Streams(store, now_ms=NORTH.time_ms + age_s * 1000), time.time()
    monkeypatch.setattr(time, "time", lambda: start_s)
    streams.issue(NORTH)
    monkeypatch.setattr(time, "time", lambda: start_s + kept_s - 1)
    assert streams.issue(SOUTH) == [PAIR]
    monkeypatch.setattr(time, "time", lambda: start_s + kept_s + 1)
    assert streams.issue(SOUTH) == []


def test_nothing_is_left_on_disk_once_the_notes_expire(tmp_path, monkeypatch):
    with open_store(Config(data=tmp_path, retention_days=1)) as store:
        streams, start_s = Streams(store, now_ms=START_MS + 10**10), time.time()
        streams.issue(NORTH)
        assert rows_of_notes(store) == 3
        monkeypatch.setattr(time, "time", lambda: start_s + 86_400 + 70)
        store.expire()
        assert rows_of_notes(store) == 0


def rows_of_notes(store):
    with store.shelves.database.connection() as db:
        return db.execute("SELECT count(*) FROM shelves WHERE shelf LIKE 'notes/%'").fetchone()[0]


@on_sqlite
def test_a_sighting_that_no_query_wants_is_not_noted(store):
    Streams(store).issue(replace(NORTH, camera="east"))
    Streams(store).issue(NORTH, plate=None)
    assert rows_of_notes(store) == 0


@each_store
def test_erasing_a_plate_removes_its_notes_in_every_scope_and_no_others(store):
    other = [replace(one, id=f"other-{one.id}", plate="ZZ 99") for one in (NORTH, SOUTH)]
    scopes = [Streams(store), Streams(store, {"trial": JOURNEY}, scope="trial")]
    for streams in scopes:
        streams.issue(NORTH)
        streams.issue(other[0])
    assert [streams.issue(SOUTH) for streams in scopes] == [[PAIR], [PAIR]]
    Notes(store.shelves).erase("AB10")
    if not store.name.startswith("Cassandra"):
        assert rows_of_notes(store) == 2 * 3
    assert [streams.issue(SOUTH) for streams in scopes] == [[], []]
    assert [streams.issue(other[1]) for streams in scopes] == [[PAIR], [PAIR]]


@on_sqlite
def test_a_replay_does_not_bring_an_erased_plate_back(store):
    Rules(store.shelves).erase("AB10", START_MS + 10**6, [])
    Streams(store).issue(NORTH)
    assert rows_of_notes(store) == 0


@on_sqlite
@pytest.mark.parametrize("change", [{"remove": True}, {"shift_ms": 3_600_000}])
def test_video_that_was_removed_or_moved_in_time_pairs_no_more(store, change):
    streams = Streams(store)
    streams.issue(NORTH)
    assert Rules(store.shelves).amend(Amendment(recording=NORTH.recording, **change))
    assert streams.issue(SOUTH) == []


@on_sqlite
def test_a_camera_with_a_wrong_clock_pairs_by_its_amended_time(store):
    assert Rules(store.shelves).amend(Amendment(camera="north", shift_ms=3_600_000))
    streams = Streams(store)
    streams.issue(NORTH, time_ms=START_MS - 3_600_000)
    assert streams.issue(SOUTH) == [PAIR]


@on_sqlite
@pytest.mark.parametrize("source", ["north", "south", NORTH.recording, SOUTH.recording])
def test_a_source_that_the_owner_may_no_longer_see_is_on_neither_side(store, source):
    streams = Streams(store)
    streams.issue(NORTH)
    streams.hidden = {source}
    assert streams.issue(SOUTH) == []


@on_sqlite
@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_READ", "tried with over 5 others"),
        ("MAX_TESTS", "over 5 comparisons"),
        ("MAX_MATCHES", "over 5 matches"),
        ("MAX_LOOKUPS", "over 5 look-ups"),
    ],
)
def test_a_query_past_a_limit_is_a_fault_and_the_others_go_on(store, monkeypatch, limit, cause):
    greedy = "SELECT Object[1], Object[2] FROM Sightings WHERE Object[1].plate NEAR Object[2].plate"
    streams = Streams(store, {"greedy": f"{greedy} WITHIN_TIME_WINDOW 1 hour", "journey": JOURNEY})
    for n in range(6):
        streams.issue(sighting(str(n), time_ms=START_MS, plate=NORTH.plate))
    streams.issue(NORTH)
    monkeypatch.setattr(join, limit, 5)
    assert streams.issue(SOUTH) == [PAIR]
    assert list(streams.faults) == ["greedy"]
    assert cause in streams.faults["greedy"]


@on_sqlite
def test_a_query_that_relates_plates_reads_no_other_plates(store, monkeypatch):
    monkeypatch.setattr(join, "MAX_READ", 1)
    streams = Streams(store)
    for n in range(20):
        streams.issue(replace(NORTH, id=str(n), track=str(n), plate=f"CD {n}"))
    streams.issue(NORTH)
    assert streams.issue(SOUTH) == [PAIR]
