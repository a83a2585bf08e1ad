from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadmesh.access.caller import Caller, caller
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError, UnavailableError
from roadmesh.domain.shifts import parse_shift
from roadmesh.index.rows import Row, Source, store_rows
from roadmesh.privacy.retention import sweep
from roadmesh.store import open_store
from roadmesh.v1.access_pb2 import ROLE_DEVELOPER
from roadmesh.v1.privacy_pb2 import AmendRequest, ListRecordingsRequest
from roadmesh.v1.query_pb2 import Corner, Period
from tests.privacy.rig import service_on, stored, times
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES

ROWS = [sighting(id, time_ms=n * HOUR_MS, last_seen_ms=n * HOUR_MS + 5) for n, id in enumerate("abc", 1)]
ELSEWHERE = sighting("z", time_ms=HOUR_MS, camera="bridge", recording="other")
BEFORE = {one.id: one.time_ms for one in [*ROWS, ELSEWHERE]}
FIRST_TWO = Period(from_ms=HOUR_MS, to_ms=3 * HOUR_MS)


@pytest.fixture
def filled(store):
    store.put([*ROWS, ELSEWHERE], {"a": b"crop"})


def filmed(start_ms, lineage="l", **fields):
    return sighting("v", time_ms=start_ms + 700, offset_ms=700, source="v.mp4", lineage=lineage, **fields)


@each_store
def test_shift_moves_a_period_once_however_often_it_is_asked_or_replayed(store, service, filled):
    request = AmendRequest(camera="gate", period=FIRST_TWO, shift_ms=60_000)
    first_stored_ms = store.first_stored_ms("a")
    replies = [service.Amend(request) for _ in range(2)]
    store.put([*ROWS, replace(ROWS[1], revision=2, color="red")])
    assert [(reply.sightings, reply.repeated) for reply in replies] == [(2, False), (0, True)]
    assert times(store) == BEFORE | {"a": HOUR_MS + 60_000, "b": 2 * HOUR_MS + 60_000}
    assert (store.get("b").color, store.get("b").last_seen_ms) == ("red", 2 * HOUR_MS + 60_005)
    assert (store.crop("a"), store.first_stored_ms("a")) == (b"crop", first_stored_ms)


@each_store
@pytest.mark.parametrize("by_sweep", [False, True])
def test_shift_that_was_cut_short_is_completed(store, service, filled, tmp_path, monkeypatch, by_sweep):
    def dying(sightings, rewrite=store.rewrite):
        rewrite(list(sightings)[:1])
        raise UnavailableError("killed")

    request = AmendRequest(recording="r", shift_ms=1000)
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(store, "rewrite", dying)
        service.Amend(request)
    if by_sweep:
        sweep(store, Config(data=tmp_path))
    else:
        assert service.Amend(request).sightings == 2
    assert times(store) == BEFORE | {one.id: one.time_ms + 1000 for one in ROWS}


@each_store
def test_removed_recording_stays_out_until_it_is_restored(store, service, filled):
    assert service.Amend(AmendRequest(recording="r", remove=True, dry_run=True)).sightings == 3
    assert times(store) == BEFORE
    service.Amend(AmendRequest(recording="r", remove=True))
    assert (store.put(ROWS), list(stored(store)), store.crop("a")) == (0, ["z"], None)
    with pytest.raises(InputError, match="--restore"):
        service.Amend(AmendRequest(recording="r", shift_ms=1))
    service.Amend(AmendRequest(recording="r", restore=True))
    assert (store.put(ROWS), times(store)) == (3, BEFORE)


@each_store
def test_removed_file_does_not_take_away_another_files_copy_of_a_row(store, service, filled):
    service.Amend(AmendRequest(recording="r", remove=True))
    store.put([replace(ELSEWHERE, recording="r")])
    assert list(stored(store)) == ["z"]


@each_store
def test_open_period_does_not_catch_later_footage(store, service, filled):
    service.Amend(AmendRequest(camera="gate", position=Corner(lat=-33.9, lon=151.2)))
    store.put([sighting("late", time_ms=2 * HOUR_MS + 1), sighting("tomorrow", time_ms=30 * HOUR_MS)])
    assert {id for id, one in stored(store).items() if (one.lat, one.lon) == (-33.9, 151.2)} == {
        *"abc",
        "late",
    }


@each_store
def test_processing_again_keeps_a_correction_unless_it_gives_its_own(store, service):
    store.put([filmed(0)])
    service.Amend(shift := AmendRequest(recording="r", shift_ms=HOUR_MS))
    service.Amend(AmendRequest(recording="r", position=Corner(lat=1, lon=2)))
    store.put([filmed(0, "another detector")])
    assert (store.get("v").time_ms, store.get("v").lat) == (HOUR_MS + 700, 1)
    store.put([filmed(HOUR_MS, "corrected", lat=3)])
    assert (store.get("v").time_ms, store.get("v").lat) == (HOUR_MS + 700, 3)
    assert (service.Amend(shift).repeated, store.get("v").time_ms) == (False, 2 * HOUR_MS + 700)


@each_store
@pytest.mark.parametrize(
    ("change", "expected"), [({"remove": True}, {}), ({"shift_ms": 5}, {"b": 2 * HOUR_MS + 5})]
)
def test_write_in_flight_while_an_amendment_is_made_obeys_it(store, service, monkeypatch, change, expected):
    def overtaken(sightings, crops, put=store._store.put):
        service.Amend(AmendRequest(recording="r", **change))
        return put(sightings, crops)

    store.put(ROWS[:1])
    monkeypatch.setattr(store._store, "put", overtaken)
    store.put(ROWS[1:2])
    assert {id: time_ms for id, time_ms in times(store).items() if id != "a"} == expected


_STEPS = st.tuples(
    st.sampled_from([{"shift_ms": 7}, {"shift_ms": -20}, {"remove": True}]), st.integers(0, 60)
)


@settings(max_examples=12)
@given(st.lists(_STEPS, min_size=1, max_size=4, unique_by=lambda step: step[1]))
def test_stored_and_replayed_sightings_end_where_plain_arithmetic_puts_them(tmp_path_factory, steps):
    rows = [sighting(str(n), time_ms=n) for n in range(0, 80, 5)]
    expected = {one.id: one.time_ms for one in rows}
    with open_store(Config(data=(folder := tmp_path_factory.mktemp("data")))) as store:
        store.put([*rows, sighting("anchor", time_ms=HOUR_MS)])
        for change, start in steps:
            period = Period(from_ms=start, to_ms=start + 25)
            if inside := {id: at for id, at in expected.items() if start <= at < start + 25}:
                service_on(store, folder).Amend(AmendRequest(camera="gate", period=period, **change))
            expected = {id: at for id, at in expected.items() if id not in inside}
            expected |= {id: at + change["shift_ms"] for id, at in inside.items() if "shift_ms" in change}
        assert times(store) == expected | {"anchor": HOUR_MS}
        store.put(replace(one, revision=2) for one in rows)
        assert times(store) == expected | {"anchor": HOUR_MS}


@pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)
def test_bad_amendments_are_refused_and_change_nothing(store, service, filled):
    store.put([sighting("far", time_ms=253_370_000_000_000, recording="far", camera="far")])
    for fields, cause in [
        ({"remove": True}, "name a recording or a camera"),
        ({"camera": "gate", "remove": False}, "say what to do"),
        ({"camera": "gate", "shift_ms": 0}, "not 0"),
        ({"camera": "gate", "shift_ms": -(2**63)}, "at most 200 years"),
        ({"recording": "far", "shift_ms": 10**12}, "years 1 to 9999"),
        ({"camera": "gate", "position": Corner(lat=float("nan"))}, "latitude"),
        ({"camera": "gate", "remove": True, "period": Period(from_ms=2, to_ms=1)}, "ends before"),
        ({"recording": "r", "remove": True, "period": FIRST_TWO}, "amended whole"),
        ({"camera": "x" * 999, "remove": True}, "at most 256"),
        ({"camera": "gate", "restore": True}, "nothing to restore"),
    ]:
        with pytest.raises(InputError, match=cause):
            service.Amend(AmendRequest(**fields))
    with pytest.raises(NotFoundError, match="no camera 'gaet'"):
        service.Amend(AmendRequest(camera="gaet", remove=True))
    assert times(store).items() >= BEFORE.items()


@pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)
def test_cameras_owner_neither_sees_nor_amends_anothers_private_recording(store, service):
    source, gate = Source("case.csv", "0" * 64), Gate(store, Config())
    caller.set(Caller("bob", ROLE_DEVELOPER))
    gate.claim(recording=source.recording, private=True)
    caller.set(Caller("ann", ROLE_DEVELOPER))
    gate.claim(camera="gate")
    store_rows(store, [Row("AB1", HOUR_MS, 50, 8, "gate", "", "")], source)
    assert not any(reply.recordings for reply in service.ListRecordings(ListRecordingsRequest()))
    with pytest.raises(DeniedError, match="private recording"):
        service.Amend(AmendRequest(camera="gate", remove=True))
    assert service.Amend(AmendRequest(camera="gate", remove=True, period=Period(to_ms=5))).sightings == 0


def test_shifts_are_read_as_people_write_them():
    texts = ["-1h30m", "+90s", "2d 3H", "1.5s", "250ms"]
    assert list(map(parse_shift, texts)) == [-5_400_000, 90_000, 183_600_000, 1500, 250]
    for text in ["", "-", "60", "1h30", "--1h", "1y", "1e9s", "9" * 400 + "d"]:
        with pytest.raises(InputError, match="such as -1h"):
            parse_shift(text)
