import json
import time
from dataclasses import replace

import pytest

from roadmesh.access.audit import AuditLog
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.patterns import parse_pattern
from roadmesh.store import coverage, open_store
from roadmesh.store.search import Search
from roadmesh.v1 import privacy_pb2 as pb
from roadmesh.v1.mesh_pb2 import LatestFrame
from tests.privacy.rig import received, stored
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES

ERASE = pb.ErasePlateRequest(plate="ab-i23x")
MINE, OTHER = sighting("a", plate="AB 123X", camera="=gate"), sighting("z", plate="ZZ 999", camera="bridge")


@each_store
def test_erasure_takes_rows_crops_indexes_frames_and_audit_terms(store, service):
    store.put([MINE, OTHER], {"a": b"mine", "z": b"other"})
    for camera in ("=gate", "bridge"):
        coverage.put_frame(store, camera, "r", LatestFrame(jpeg=b"frame"))
    assert service.ErasePlate(pb.ErasePlateRequest(plate="AB123X", dry_run=True)).sightings == 1
    assert store.crop("a") == b"mine"
    reply = service.ErasePlate(ERASE)
    assert (reply.sightings, reply.audit_terms, list(stored(store))) == (1, 2, ["z"])
    assert (store.crop("a"), store.crop("z")) == (None, b"other")
    assert [*store.plates_like(parse_pattern("AB1*")), *store.plates_near("AB124X")] == []
    assert [bool(coverage.latest_frame(store, c, Search())) for c in ("=gate", "bridge")] == [False, True]
    entries = [entry.message() for entry in AuditLog(store).newest_first()]
    assert [(e.action, e.terms, e.purpose) for e in entries] == [
        ("erase", "", "case 7"),
        ("erase (dry run)", "", "case 7"),
    ]


@each_store
def test_replay_cannot_bring_a_plate_back_and_tomorrows_sighting_is_new(store, service):
    now_ms = round(time.time() * 1000)
    unread, read = replace(MINE, plate=None, final=False), replace(MINE, revision=2)
    wrong_clock = replace(MINE, id="2040", time_ms=now_ms * 5 // 4, last_seen_ms=now_ms * 5 // 4)
    store.put([read, wrong_clock])
    service.ErasePlate(ERASE)
    store.put([unread, read, wrong_clock], {"a": b"mine"})
    assert stored(store) == {}
    for revision in (unread, read):
        store.put([revision], {"a": b"mine"})
    store.put([sighting("new", plate="AB123X", time_ms=now_ms + 24 * HOUR_MS)])
    assert (list(stored(store)), store.crop("a")) == (["new"], None)


@each_store
def test_vehicle_that_was_once_misread_as_an_erased_plate_is_kept(store, service):
    corrected = replace(MINE, revision=2, plate="AB 128X")
    batches = [[MINE, corrected], [MINE], [corrected]]
    store.put([OTHER])
    service.ErasePlate(ERASE)
    for batch in batches:
        store.put(batch)
        assert store.get("a") == corrected


@each_store
def test_write_in_flight_during_an_erasure_does_not_stay(store, service, monkeypatch):
    def overtaken(sightings, crops, put=store._store.put):
        service.ErasePlate(ERASE)
        return put(sightings, crops)

    monkeypatch.setattr(store._store, "put", overtaken)
    store.put([MINE, OTHER], {"a": b"mine"})
    assert (list(stored(store)), store.crop("a")) == (["z"], None)
    assert list(store.plates_near("AB124X")) == []


@each_store
def test_hold_outlasts_an_erasure_and_is_named(store, service):
    store.put([MINE], {"a": b"mine"})
    service.CreateHold(pb.CreateHoldRequest(name="case 7", plate="AB123X"))
    assert "The hold 'case 7' keeps 1 of" in service.ErasePlate(ERASE).remains[0]
    assert received(service.ExportHold(pb.ExportHoldRequest(name="case 7")))["crops/a.jpg"] == b"mine"


@each_store
def test_disclosure_has_everything_about_the_plate_and_nothing_about_another(store, service, tmp_path):
    store.put([MINE, OTHER, sighting("../b", plate="AB123X", time_ms=5000)], {"../b": b"mine", "z": b"other"})
    service.CreateHold(pb.CreateHoldRequest(name="case 7", recording="r"))
    Gate(store, Config(data=tmp_path)).audit("compare", {"plates": ["AB123X", "ZZ999"]}, ["AB123X", "ZZ999"])
    files = received(service.ExportPlate(pb.ExportPlateRequest(plate="ab123x")))
    rows = json.loads(files["sightings.json"])
    assert [(row["camera"], files.get(row["crop"])) for row in rows] == [("=gate", None), ("gate", b"mine")]
    assert files["holds/1/sightings.json"] == files["sightings.json"]
    assert b",'=gate," in files["sightings.csv"]
    assert [line.split(b",")[2] for line in files["searches.csv"].splitlines()[1:]] == [
        b"compare",
        b"disclose",
    ]
    assert not any(
        "../" in name or b"ZZ" in content or b"other" in content for name, content in files.items()
    )


@pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)
@pytest.mark.parametrize(("plate", "cause"), [(" - ", "a letter"), ("AB123X*", "whole"), ("A" * 999, "256")])
def test_what_is_not_one_plate_is_refused(service, plate, cause):
    with pytest.raises(InputError, match=cause):
        service.ErasePlate(pb.ErasePlateRequest(plate=plate))


@pytest.mark.parametrize("kind", ["sqlite", "cassandra"])
def test_count_only_camera_stores_no_plate_or_crop(kind, tmp_path, request):
    section = request.getfixturevalue("keyspace").section if kind == "cassandra" else None
    config = Config(data=tmp_path, cassandra=section, cameras={"=gate": {"count_only": True}})
    with open_store(config) as store:
        store.put([MINE, OTHER], {"a": b"mine", "z": b"other"})
        assert stored(store) == {"a": replace(MINE, plate=None, confidence=None), "z": OTHER}
        assert (store.crop("a"), store.crop("z")) == (None, b"other")
