import sqlite3
from contextlib import closing

import pytest

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.index.stage import IndexStage
from roadmesh.query.queries import sightings
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import END_OF_STREAM, PROGRESS, SIGHTINGS, Record
from roadmesh.store import coverage
from roadmesh.store.search import Hidden
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1 import records_pb2 as pb
from tests.stores import STORE_FIXTURES, each_store, sighting
from tests.watching import ask, ms, search, span

pytest_plugins = STORE_FIXTURES

State = pb.SightingRecord


def moment(id="a", revision=1, state=State.STATE_FINAL, **fields):
    value = pb.SightingRecord(id=id, revision=revision, state=state, track=f"track-{id}", **fields)
    return Moment(0, [Record(SIGHTINGS, id, value)])


@pytest.fixture
def stage(store):
    return IndexStage(store, "gate", "s", "l")


@each_store
def test_record_is_stored_with_its_camera_stream_and_lineage(store, stage):
    same = {"color": "red", "direction": "left", "heading": "W", "mobile": True, "last_seen_ms": 3_000}
    record = moment(
        plate="AB 123",
        confidence=0.5,
        first_seen_ms=1_000,
        position=pb.Position(lat=51.50000001, lon=-0.12345678),
        type=pb.BUS,
        origin=pb.Origin(recording="r", name="clip.mp4", offset_ms=0),
        crop=b"jpeg",
        **same,
    )
    assert not list(stage.process([record]))
    expected = sighting(lon=-0.1234568, label="bus", source="clip.mp4", offset_ms=0, **same)
    assert list(sightings(store)) == [expected]
    assert store.crop("a") == b"jpeg"


@each_store
def test_what_is_unknown_is_none(store, stage):
    stage.process([moment(state=State.STATE_PROVISIONAL, confidence=0.2)])
    [stored] = sightings(store)
    assert (stored.plate, stored.confidence, stored.color, stored.label, stored.offset_ms) == (None,) * 5
    assert not stored.final


@each_store
@pytest.mark.parametrize("batch", [1, 2, 3, 8])
def test_batching_and_replay_do_not_change_the_result(store, stage, batch):
    moments = [
        moment("a", 1, State.STATE_PROVISIONAL, plate="A1", crop=b"early"),
        moment("b", 1, State.STATE_PROVISIONAL, crop=b"b"),
        moment("a", 2, State.STATE_PROVISIONAL, plate="A2", crop=b"best"),
        moment("b", 2, State.STATE_RETRACTED),
        moment("a", 3, plate="A3"),
        Moment(9, [SIGHTINGS.marker(9, END_OF_STREAM)], END_OF_STREAM),
    ]
    for attempt in (moments, moments[:2]):
        for start in range(0, len(attempt), batch):
            stage.process(attempt[start : start + batch])
    assert [(s.plate, s.final) for s in sightings(store)] == [("A3", True)]
    assert (store.crop("a"), store.crop("b")) == (b"best", None)


@each_store
def test_impossible_position_fails_its_batch_before_anything_is_stored(store, stage):
    with pytest.raises(InputError, match="latitude"):
        stage.process([moment("a"), moment("b", position=pb.Position(lat=float("nan")))])
    assert not list(sightings(store))


def test_locked_store_stops_the_run_and_works_once_free(tmp_path):
    with SqliteStore(tmp_path, wait_s=0) as store:
        stage = IndexStage(store, "gate", "s", "l")
        with closing(sqlite3.connect(tmp_path / "store.sqlite")) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(UnavailableError, match="locked"):
                stage.process([moment()])
        stage.process([moment()])
        assert len(list(sightings(store))) == 1


def progress(recording, from_s, to_s):
    value = pb.Progress(spans=[span(from_s, to_s)], jpeg=recording.encode())
    value.spans[0].recording = recording
    record = SIGHTINGS.marker(ms(to_s), PROGRESS, progress=value, origin=pb.Origin(recording=recording))
    return Moment(record.time_ms, [record], PROGRESS)


@each_store
def test_upload_with_no_file_names_is_covered_by_recording_and_keeps_one_picture(store):
    stage = IndexStage(store, "gate", "s", "l", {"a": "", "b": ""})
    for one in progress("a", 0, 10), progress("b", 10, 20):
        stage.process([one])
    assert [one.id for one in coverage.recordings(store)] == ["a", "b"]
    assert coverage.latest_frame(store, "gate", search()).jpeg == b"b"
    assert coverage.latest_frame(store, "gate", search(hidden=Hidden(recordings=frozenset("b")))) is None


@each_store
def test_coverage_is_not_noted_while_the_sightings_before_it_cannot_be_stored(store, stage):
    with pytest.raises(InputError):
        stage.process([moment(position=pb.Position(lat=91)), progress("connection", 0, 10)])
    assert ask(store, 0, 10).message.watched == 0
    stage.process([moment(), progress("connection", 0, 10)])
    assert ask(store, 0, 10).message.watched == 1 and not coverage.recordings(store)
