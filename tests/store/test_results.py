"""The outputs of pipelines' nodes, on SQLite and on Cassandra."""

import json
import time

import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.store.amendments import Amendment
from roadmesh.store.results import DisplacedError, Results, filing
from roadmesh.store.rules import Rules
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.plugins_pb2 import ValueRecord
from roadmesh.v1.stored_results_pb2 import StoredOutput
from tests.store.fixtures import keyspace, new_store, store, used_keyspace  # noqa: F401
from tests.support import eventually

pytestmark = pytest.mark.parametrize("new_store", ["sqlite", "cassandra"], indirect=True)

NOTE, PLATE, OTHER = "mine.Note", "AB12 CDE", "XY99ZZZ"
FINAL, PROVISIONAL = pb.SightingRecord.STATE_FINAL, pb.SightingRecord.STATE_PROVISIONAL


@pytest.fixture
def results(store):  # noqa: F811
    return Results(store.shelves, Config())


def writer(results, lineage="notes", types=(NOTE,), recordings=("file",)):
    return results.writer("s", lineage, StoredOutput(camera="gate", types=types, recordings=recordings))


def note(time_ms, **fields):
    return NOTE, f"{time_ms}_0", ValueRecord(type=NOTE, json=json.dumps(fields), time_ms=time_ms)


def sighting(id, plate, time_ms, state=FINAL):
    fields = {"first_seen_ms": time_ms - 500, "time_ms": time_ms, "state": state, "crop": b"picture"}
    return "sightings", id, pb.SightingRecord(id=id, plate=plate, **fields)


def frame(time_ms, *objects):
    found = [pb.ObjectsRecord.Object(id=id, sighting=id, plate=plate) for id, plate in objects]
    marker = pb.Marker(kind=pb.Marker.KIND_END_OF_FRAME)
    return "objects", str(time_ms), pb.ObjectsRecord(objects=found, time_ms=time_ms, marker=marker)


def times(results, lineage="notes", **options):
    return [row.time_ms for row in results.rows("s", lineage, **options)]


def stored_bytes(results, head):
    folder = filing.Folder(results.shelves, head)
    chunks = [filing.unpacked(value) for _, contents in folder.everything() for _, value in contents]
    return b"".join(chunk.SerializeToString() for chunk in chunks)


def test_rows_are_read_by_period_and_page_across_chunks_and_shelves(results, monkeypatch):
    monkeypatch.setattr("roadmesh.store.results.writer.CHUNK_ITEMS", 3)
    own = writer(results)
    own.commit([note(ms) for ms in range(500)])
    own.commit([note(ms) for ms in range(500, 510)], finished=True)
    rows = list(results.rows("s", "notes", "node"))
    assert [row.time_ms for row in rows] == list(range(510))
    assert times(results, from_ms=383, to_ms=388) == [383, 384, 385, 386, 387]
    assert times(results, after=rows[505].offset) == [506, 507, 508, 509]
    assert times(results, from_ms=510) == times(results, to_ms=0) == times(results, "unknown") == []
    assert results.offset_at("s", "notes", 400) == rows[400].offset < results.end_offset("s", "notes")
    assert rows[1].as_json() == {
        **{"time": "1970-01-01T00:00:00.001Z", "camera": "gate", "node": "node"},
        **{"type": NOTE, "key": "1_0", "value": {}},
    }


def test_only_final_sightings_are_kept_with_no_picture_and_by_when_they_began(results):
    own = writer(results, "read", ["sightings", "objects"])
    own.commit(
        [frame(600, ("a", ""), ("b", "")), sighting("a", "", 900, PROVISIONAL), sighting("a", PLATE, 1000)]
    )
    assert [row.value["plate"] for row in results.rows("s", "read", to_ms=501)] == [PLATE]
    first, second = results.rows("s", "read", types=["objects"])
    assert list(results.rows("s", "read", types=["objects"], after=first.offset)) == [second]
    assert b"picture" not in stored_bytes(results, own.head)


def test_a_displaced_writer_adds_nothing_and_its_successor_has_its_last_state(results):
    former = writer(results)
    former.commit([note(1)], {"in": 1}, snapshots={"n": b"one"})
    successor = writer(results)
    for ms in (2, 3):
        with pytest.raises(DisplacedError):
            former.commit([note(ms, by="former")], {"in": ms}, snapshots={"n": b"two"})
    assert (dict(successor.head.offsets), successor.snapshots()) == ({"in": 1}, {"n": b"one"})
    successor.commit([note(2)])
    assert times(results) == [1, 2]
    assert b"former" not in stored_bytes(results, successor.head)


def test_what_a_killed_writer_had_not_committed_is_never_read(results, monkeypatch):
    killed = writer(results)
    killed.commit([note(1)], snapshots={"n": b"one"})
    monkeypatch.setattr(killed, "_swap", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        killed.commit([note(2, plate=PLATE)], snapshots={"n": b"two"})
    assert times(results) == [1]
    successor = writer(results)
    assert successor.snapshots() == {"n": b"one"}
    successor.commit([note(3)])
    assert times(results) == [1, 3]
    results.erase(plate_key(PLATE))
    assert b"CDE" not in stored_bytes(results, successor.head)


def test_erasing_reaches_sightings_objects_plug_ins_and_states_and_spares_other_vehicles(results):
    read, notes = writer(results, "read", ["sightings", "objects"]), writer(results)
    read.commit(
        [
            frame(1, ("a", ""), ("b", OTHER)),
            frame(2, ("a", PLATE)),
            sighting("a", PLATE, 900),
            sighting("b", OTHER, 901),
        ]
    )
    named = [{"plate": "ab12cde"}, {"text": ["Saw AB-12 CDE, at 50"]}, {"by": {PLATE: 2}}, {"sighting": "a"}]
    state = json.dumps({"state": json.dumps({"seen": [PLATE]})}).encode()
    notes.commit(
        [*(note(1, **one) for one in named), note(5, plate=OTHER), note(6, plate="AB12 CDEF")],
        snapshots={"n": state},
    )
    key = plate_key(PLATE)
    assert len(list(results.naming(key))) == results.erase(key, dry_run=True) == results.erase(key) == 7
    assert times(results) == [5, 6]
    assert [row.key for row in results.rows("s", "read", types=["sightings", "objects"])] == ["b", "b"]
    assert b"CDE" not in stored_bytes(results, read.head)
    assert (writer(results).snapshots(), results.erase(key)) == (None, 0)


def test_an_erased_plate_is_not_written_again_but_later_journeys_are(results):
    own = writer(results)
    Rules(results.shelves).erase(PLATE, 100, [])
    own.commit([note(99, plate=PLATE), note(100, plate=OTHER), note(101, plate=PLATE)])
    assert times(results) == [100, 101]


def test_removing_a_recording_deletes_its_outputs_and_stops_their_writer(results):
    own, other = writer(results), writer(results, "other", recordings=["another"])
    own.commit([note(1)], snapshots={"n": b"state"})
    other.commit([note(1)])
    Rules(results.shelves).amend(Amendment(recording="file", remove=True))
    results.remove_recording("file")
    with pytest.raises(InputError, match="was removed"):
        own.commit([note(2)])
    assert (results.about("s", "notes"), stored_bytes(results, own.head)) == (None, b"")
    assert list(results.shelves.scan(filing.Folder(results.shelves, own.head).states)) == []
    assert times(results, "other") == [1]


def test_a_removed_period_is_taken_out_and_kept_out(results):
    writer(results).commit([note(ms) for ms in range(5)])
    Rules(results.shelves).amend(Amendment(camera="gate", from_ms=3, to_ms=7, remove=True))
    results.remove_period("gate", 3, 7)
    results.remove_period("yard", 0, 9)
    writer(results).commit([note(ms) for ms in range(5, 9)])
    assert (times(results), results.about("s", "notes").holed) == ([0, 1, 2, 7, 8], True)


def test_a_stream_that_goes_on_loses_only_its_old_rows_and_one_that_ended_loses_all(results):
    results.keep_s = 2
    ended, endless = writer(results, "ended"), writer(results)
    ended.commit([note(1)], finished=True)
    endless.commit([note(1)])
    results.keep_s = endless._keep_s = 600
    endless.commit([note(2)])
    eventually(lambda: time.sleep(0.2) or (times(results), results.about("s", "ended")) == ([2], None))
    results.expire()
    assert results.shelves.get(*filing.head_place("s", "ended")) is None
    assert times(results, from_ms=0) == [2]
