import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace

import pytest

from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError
from roadmesh.domain.period import Period
from roadmesh.domain.plates import plate_key
from roadmesh.query.queries import count, sightings, trajectory
from roadmesh.store import Run
from roadmesh.store.facts import Kind
from roadmesh.store.planner import plan
from roadmesh.store.search import Search
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES
pytestmark = each_store


def test_every_field_comes_back_as_it_was_put(store):
    details = {"label": "bus", "color": "red", "direction": "left", "heading": "NE", "mobile": True}
    details |= {"revision": 4, "final": False, "source": "é.mp4", "offset_ms": 40, "last_seen_ms": 9_000}
    details |= {"corrected": "plate", "original": '{"plate": "001"}'}
    full = sighting(plate="007", amended=2, camera="'; --", **details)
    assert all(getattr(full, field.name) != field.default for field in fields(full))
    bare = sighting("b", plate=None, confidence=None, camera=None)
    store.put([full, bare])
    assert repr(list(sightings(store))) == repr([full, bare])
    assert repr([store.get(id) for id in "abc"]) == repr([full, bare, None])


def test_putting_again_adds_nothing(store):
    assert store.put([sighting("a"), sighting("b"), sighting("a")]) == 2
    assert store.put([sighting("b"), sighting("c")]) == 1
    assert [s.id for s in sightings(store)] == ["a", "b", "c"]


def test_higher_revision_replaces_the_old_in_every_index(store):
    store.put([sighting()])
    moved = sighting(revision=2, plate="XY9", lat=-33, time_ms=5 * HOUR_MS, camera="bridge", recording="r2")
    assert store.put([moved]) == 0
    assert list(sightings(store)) == list(trajectory(store, "XY9")) == [moved]
    assert list(store.of_recordings(["r2"])) == list(sightings(store, Search(camera="bridge"))) == [moved]
    assert not [
        *trajectory(store, "AB123"),
        *sightings(store, Search(camera="gate")),
        *store.of_recordings(["r"]),
    ]
    assert count(store, Search(Area(51, -1, 52, 0))).vehicles == 0


def test_lower_or_equal_revision_is_ignored(store):
    latest = sighting(revision=2)
    store.put([latest], {"a": b"best"})
    store.put([sighting(revision=1, plate="OLD"), sighting(revision=2, plate="ODD")], {"a": b"old"})
    assert list(sightings(store)) == [latest]
    assert store.crop("a") == b"best"


@pytest.mark.parametrize("run", [{"stream": "s2"}, {"lineage": "l2"}])
def test_another_run_replaces_a_higher_revision_and_its_crop(store, run):
    store.put([sighting(revision=5)], {"a": b"old"})
    again = sighting(plate="NEW", **run)
    store.put([again])
    assert list(sightings(store)) == [again]
    assert store.crop("a") is None


def test_revision_without_a_crop_keeps_the_last(store):
    store.put([sighting()], {"a": b"jpeg"})
    store.put([sighting(revision=2)])
    assert store.crop("a") == b"jpeg"


def test_rewrites_keep_the_time_first_stored(store):
    before_ms = time.time_ns() // 1_000_000
    store.put([sighting()])
    stored_ms = store.first_stored_ms("a")
    assert stored_ms >= before_ms
    time.sleep(0.005)
    store.put([sighting(revision=2), sighting(lineage="l2"), sighting("b")])
    store.retract([sighting(lineage="l2", revision=2)])
    store.put([sighting(lineage="l2", revision=3)])
    assert store.first_stored_ms("a") == stored_ms < store.first_stored_ms("b")


def test_retracted_sighting_leaves_every_index_and_a_replay_does_not_bring_it_back(store):
    store.put([sighting()], {"a": b"jpeg"})
    store.retract([sighting(revision=2)])
    assert store.put([sighting()], {"a": b"jpeg"}) == 0
    assert not [*sightings(store), *trajectory(store, "AB123"), *store.of_recordings(["r"])]
    assert count(store).vehicles == 0
    assert store.crop("a") is None


@pytest.mark.parametrize("later", [{"revision": 3}, {"lineage": "l2"}])
def test_later_revision_or_run_outlives_a_retraction(store, later):
    store.retract([sighting(revision=2)])
    assert store.put([sighting(**later)]) == 1
    assert store.put([sighting(**later)]) == 0
    assert list(sightings(store)) == [sighting(**later)]


def test_replayed_retraction_spares_a_later_revision(store):
    store.put([sighting(revision=3)])
    store.retract([sighting(revision=2)])
    assert count(store).vehicles == 1


def test_run_is_unfinished_until_it_is_finished(store):
    assert store.run_of("r") is None
    store.begin_run(["r", "r2"], "s", "l")
    assert store.run_of("r2") == Run("s", "l", finished=False)
    store.finish_run(["r", "r2"], "s", "l")
    store.begin_run(["r"], "s", "l2")
    assert (store.run_of("r"), store.run_of("r2")) == (Run("s", "l2", False), Run("s", "l", True))


def test_finishing_deletes_only_what_other_runs_made_of_its_recordings(store):
    old = [sighting("gone"), sighting("shared"), sighting("elsewhere", recording="r2")]
    store.put(old, {s.id: b"old" for s in old})
    store.begin_run(["r"], "s", "l2")
    store.put([sighting("shared", lineage="l2"), sighting("new", lineage="l2")], {"shared": b"new"})
    assert len(list(sightings(store))) == 4
    store.finish_run(["r"], "s", "l2")
    assert [s.id for s in trajectory(store, "AB123")] == ["elsewhere", "new", "shared"]
    assert [store.crop(s.id) for s in old] == [None, b"new", b"old"]


def test_return_to_earlier_settings_is_not_blocked_by_their_old_retractions(store):
    store.retract([sighting(revision=2)])
    store.finish_run(["r"], "s", "l2")
    assert store.put([sighting()]) == 1


def test_finished_run_keeps_each_recordings_settings(store):
    store.begin_run(["a", "b"], "s", "l")
    store.finish_run(["a", "b"], "s", "l", {"a": "first", "b": "second"})
    assert [store.run_of(name).settings for name in "ab"] == ["first", "second"]


def test_recordings_are_listed_together_oldest_first(store):
    store.put(sighting(str(n), time_ms=-n, recording=f"r{n % 3}") for n in range(6))
    assert [s.id for s in store.of_recordings(["r0", "r1"])] == ["4", "3", "1", "0"]


def test_threads_write_while_a_search_is_half_read(store):
    store.put([sighting("a"), sighting("b"), sighting("c")])
    reading = sightings(store)
    assert next(reading).id == "a"
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda n: store.put([sighting(f"n{n // 2}")]), range(40))) == 20
    assert [s.id for s in reading] == ["b", "c"]


def test_store_in_use_exists_and_passes_its_check(store):
    store.check()
    assert store.exists


def test_hostile_text_stays_text(store):
    texts = ["'; DROP TABLE by_id; --x", '"}{keyspace}%s?', "a\0b", "🚗 Ж\n7", "null", "A" * 70_000]
    stored = [
        sighting(text.replace("\0", ""), time_ms=n, plate=text, camera=text, recording=f"{n}'", stream=text)
        for n, text in enumerate(texts)
    ]
    store.put([*stored, sighting("", camera=None, recording="")], {s.id: s.id.encode() for s in stored})
    for s in stored:
        by_plate = store.of_plate(plate_key(s.plate), Search())
        assert list(by_plate) == list(sightings(store, Search(camera=s.camera))) == [s]
        assert list(store.of_recordings([s.recording])) == [s]
        assert store.crop(s.id) == s.id.encode()
    assert not list(sightings(store, Search(camera="")))
    assert [s.id for s in store.of_recordings([""])] == [""]


def test_text_that_is_not_unicode_is_refused_with_its_whole_batch(store):
    with pytest.raises(InputError, match="not valid"):
        store.put([sighting("a"), sighting("b", camera="\udcff")], {"a": b"jpeg"})
    assert store.crop("a") is None
    assert store.put([sighting("a")]) == 1


def test_sightings_years_apart_are_found_in_order_and_by_their_stays(store):
    hours = [-30_000, -1025, -1024, -1, 0, 1023, 1024, 500_000]
    store.put(
        sighting(str(n), time_ms=n * HOUR_MS, last_seen_ms=(n + 1100) * HOUR_MS) for n in reversed(hours)
    )
    for period, expected in [
        (Period(), hours),
        (Period(-1024 * HOUR_MS, 1024 * HOUR_MS), hours[2:6]),
        (Period(1100 * HOUR_MS, 1101 * HOUR_MS, present=True), hours[4:7]),
    ]:
        assert [int(s.id) for s in sightings(store, Search(period=period))] == expected
        assert [int(s.id) for s in trajectory(store, "AB123", Search(period=period))] == expected


def test_rewrite_of_a_stale_copy_does_not_undo_the_final_revision(store):
    store.put([final := sighting(revision=2, last_seen_ms=9000)])
    store.rewrite([sighting(revision=1, lat=-33, final=False)])
    assert list(sightings(store)) == [final]


def test_rewrite_moves_a_sighting_with_no_new_revision_and_keeps_its_crop(store):
    store.put([sighting(revision=3), sighting("b")], {"a": b"jpeg"})
    store.retract([sighting("retracted")])
    stored_ms = store.first_stored_ms("a")
    moved = sighting(revision=3, time_ms=9 * HOUR_MS, lat=-33, amended=1)
    store.rewrite([moved, sighting("absent"), sighting("retracted", revision=2)])
    assert list(sightings(store)) == list(trajectory(store, "AB123")) == [sighting("b"), moved]
    assert count(store, Search(Area(-34, -1, -32, 0))).vehicles == 1
    assert (store.crop("a"), store.first_stored_ms("a")) == (b"jpeg", stored_ms)
    assert store.put([sighting(revision=3)]) == 0
    assert store.get("a") == moved


def test_sightings_can_be_rewritten_while_they_are_listed(store):
    store.put(sighting(str(n), time_ms=n) for n in range(3))
    store.rewrite(replace(s, time_ms=s.time_ms + HOUR_MS) for s in store.of_recordings(["r"]))
    assert [s.time_ms - HOUR_MS for s in sightings(store)] == [0, 1, 2]


def test_removed_sighting_leaves_no_trace_and_can_be_put_again(store):
    store.put([sighting(revision=2), sighting("b", plate="XY9")], {"a": b"jpeg"})
    store.remove(["a", "absent"])
    assert [s.id for s in (*sightings(store), *store.of_recordings(["r"]))] == ["b", "b"]
    assert (count(store).vehicles, store.get("a"), list(trajectory(store, "AB123"))) == (1, None, [])
    assert store.put([sighting()]) == 1
    assert (store.get("a"), store.crop("a")) == (sighting(), None)


def test_facts_describe_each_sighting_with_whole_buckets_oldest_first(store):
    stored = [
        sighting("a", time_ms=2 * HOUR_MS, last_seen_ms=3 * HOUR_MS, direction="stationary", label="bus"),
        sighting("b", time_ms=1, plate="ab-123", lat=-33.5, direction="left", mobile=True, camera=None),
        sighting("c", time_ms=2, plate=None, track="t"),
        sighting("d", time_ms=HOUR_MS, plate=None, track="t", lon=179.25),
        sighting("e", time_ms=3, plate=None),
    ]
    store.put(stored)
    batches = list(store.facts(plan(store, Search()), Search()))
    buckets = [bucket for facts in batches for bucket in sorted(set(facts.time_ms // HOUR_MS))]
    assert buckets == [0, 1, 2]
    found = {
        time_ms: (vehicle, last_seen_ms, lat, lon, facts.kinds[kind])
        for facts in batches
        for vehicle, time_ms, last_seen_ms, lat, lon, kind in zip(*facts[:6], strict=True)
    }
    kinds = [
        Kind("gate", "bus", False, True),
        Kind(None, None, True, False),
        *[Kind("gate", None, False, None)] * 3,
    ]
    for s, kind in zip(stored, kinds, strict=True):
        assert found[s.time_ms][1:] == (s.last_seen_ms, s.lat, s.lon, kind)
    a, b, c, d, e = (found[s.time_ms][0] for s in stored)
    assert a == b >= 0 > c == d != e < 0
    assert batches[0].plate_key(a) == "AB123"
    nothing = Search(colors=frozenset({"red"}))
    assert not list(store.facts(plan(store, nothing), nothing))
