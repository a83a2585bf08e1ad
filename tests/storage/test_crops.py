"""Crops in a folder under SQLite, and in a bucket under Cassandra."""

import random
import re
import time

import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.privacy.retention import sweep
from roadmesh.storage import Blobs
from roadmesh.store import crop_dues, open_store
from roadmesh.store.cassandra import CassandraStore
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1 import privacy_pb2 as pb
from tests.privacy.rig import holding, received, service_on, stored
from tests.storage.rig import objects, outage
from tests.stores import STORE_FIXTURES, sighting

pytest_plugins = STORE_FIXTURES

ERASE = pb.ErasePlateRequest(plate="AB123")


class CrashError(Exception):
    pass


@pytest.fixture
def opened(request, storage, tmp_path):
    """Opens one store again and again, with any settings. The bucket goes with Cassandra, as in a cluster."""
    section = request.getfixturevalue("keyspace").section if storage.is_bucket else None
    usual = {"data": tmp_path / "data", "cassandra": section, "storage": storage}
    return lambda **settings: open_store(Config(**usual | settings))


@pytest.fixture
def site(opened):
    with opened() as store:
        yield store


@pytest.fixture
def crash_in():
    """Makes a call, which dies as it comes to this method."""

    def crash(*_):
        raise CrashError

    def run(method, call, owners=(SqliteStore, CassandraStore)):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(CrashError):
            for owner in owners:
                patch.setattr(owner, method, crash)
            call()

    return run


def test_crop_is_in_no_row_and_its_name_tells_nothing(site, blobs, tmp_path):
    site.put([sighting("AB123")], {"AB123": b"the picture"})
    ((name, _),) = blobs.list()
    assert re.fullmatch(r"crops/[0-9a-f]{3}/[0-9a-f]{24}\.jpg", name)
    assert site.crop("AB123") == blobs.get(name) == b"the picture"
    assert b"picture" not in site.kept(["AB123"])["AB123"].crop
    assert holding(tmp_path / "data", b"the picture") == []


def test_any_writes_give_the_crops_of_a_plain_store_and_leave_no_other_object(site, storage, tmp_path):
    draw, ids = random.Random(6), "abc"

    def some():
        fields = {"lineage": draw.choice("lllm")}
        return [sighting(draw.choice(ids), revision=draw.randint(1, 5), **fields) for _ in range(2)]

    with open_store(Config(data=tmp_path / "plain")) as plain:
        for _ in range(40):
            crops = {id: f"{id}{draw.randrange(3)}".encode() for id in ids if draw.random() < 0.7}
            others = [("retract", some()), ("rewrite", some()[:1]), ("remove", [draw.choice(ids)])]
            others.append(("finish_run", ["r"], "s", draw.choice("lm")))
            method, *arguments = draw.choice([("put", some(), crops)] * 6 + others)
            assert getattr(site, method)(*arguments) == getattr(plain, method)(*arguments)
            expected = [plain.crop(id) for id in ids]
            assert [site.crop(id) for id in ids] == expected
            assert objects(storage) == sorted(filter(None, expected))


def test_crops_from_before_the_storage_still_open(opened, site, storage):
    with opened(storage=None) as earlier:
        earlier.put([sighting("a"), sighting("b")], {"a": b"old a", "b": b"old b"})
    site.put([sighting("a", revision=2), sighting("b", revision=2)], {"b": b"new b"})
    assert (site.crop("a"), site.crop("b"), objects(storage)) == (b"old a", b"new b", [b"new b"])


def test_replay_after_a_crash_between_the_two_writes_loses_nothing(site, storage, crash_in):
    for revision, crop in enumerate([b"first", b"better"], 1):
        write = [sighting(revision=revision)], {"a": crop}
        crash_in("put", lambda write=write: site.put(*write), [Blobs])
        crash_in("put", lambda write=write: site.put(*write))
        assert [one.revision for one in stored(site).values()] == [1][: revision - 1]
        site.put(*write)
        assert (site.get("a").revision, site.crop("a"), objects(storage)) == (revision, crop, [crop])


def test_unchanged_crop_is_not_written_again(site, blobs):
    site.put([sighting()], {"a": b"parked"})
    blobs.put(next(blobs.list())[0], b"untouched")
    site.put([sighting(revision=2)], {"a": b"parked"})
    assert site.crop("a") == b"untouched"


def test_writer_that_a_retraction_overtook_leaves_no_object(site, storage, monkeypatch):
    def overtaken(blobs, contents, put_many=Blobs.put_many):
        site.retract([sighting(revision=2)])
        put_many(blobs, contents)

    Blobs(storage).check()
    monkeypatch.setattr(Blobs, "put_many", overtaken)
    site.put([sighting()], {"a": b"late"})
    assert (stored(site), objects(storage)) == ({}, [])


def test_outage_stops_writing_and_erasing_but_not_searching(opened, site, storage, tmp_path):
    site.put([sighting("a")], {"a": b"mine"})
    with outage(storage) as down, opened(storage=down) as store:
        service = service_on(store, tmp_path)
        for call in (
            lambda: store.put([sighting("z", plate="ZZ9")], {"z": b"waits"}),
            lambda: store.crop("a"),
            lambda: service.CreateHold(pb.CreateHoldRequest(name="case", plate="AB123")),
            lambda: service.ErasePlate(ERASE),
        ):
            with pytest.raises(UnavailableError, match="storage"):
                call()
        store.check()
        assert list(stored(store)) == ["a"]
    site.put([sighting("z", plate="ZZ9")], {"z": b"waits"})
    service_on(site, tmp_path).ErasePlate(ERASE)
    assert (list(stored(site)), objects(storage)) == (["z"], [b"waits"])


def test_erasure_takes_the_objects_and_spares_a_hold(site, storage, tmp_path, crash_in):
    service = service_on(site, tmp_path, storage=storage)
    site.put([sighting("a"), sighting("z", plate="ZZ9")], {"a": b"mine", "z": b"other"})
    crash_in("put", lambda: site.put([sighting("b")], {"b": b"with no row"}))
    assert received(service.ExportPlate(pb.ExportPlateRequest(plate="AB123")))["crops/a.jpg"] == b"mine"
    service.CreateHold(pb.CreateHoldRequest(name="case", plate="AB123"))

    crash_in("remove", lambda: service.ErasePlate(ERASE))
    assert any(storage.url in line for line in service.ErasePlate(ERASE).remains)
    site.put([sighting("a"), sighting("b")], {"a": b"mine", "b": b"with no row"})
    assert (list(stored(site)), objects(storage)) == (["z"], [b"other"])
    assert received(service.ExportHold(pb.ExportHoldRequest(name="case")))["crops/a.jpg"] == b"mine"


def test_amendment_keeps_the_crop_or_takes_it(site, storage, tmp_path):
    service = service_on(site, tmp_path)
    site.put([sighting()], {"a": b"mine"})
    service.Amend(pb.AmendRequest(recording="r", shift_ms=60_000))
    assert (site.get("a").time_ms, site.crop("a")) == (61_000, b"mine")
    service.Amend(pb.AmendRequest(recording="r", remove=True))
    assert objects(storage) == []


def test_camera_that_only_counts_writes_no_object(opened, storage):
    with opened(cameras={"gate": {"count_only": True}}) as store:
        store.put([sighting("a"), sighting("z", camera="yard")], {"a": b"mine", "z": b"other"})
    assert objects(storage) == [b"other"]


def test_command_without_the_section_does_not_pass_over_the_objects(opened, site, tmp_path):
    site.put([sighting()], {"a": b"mine"})
    with opened(storage=None) as bare:
        for call in (
            lambda: bare.crop("a"),
            lambda: bare.finish_run(["r"], "s", "another"),
            lambda: service_on(bare, tmp_path).ErasePlate(ERASE),
        ):
            with pytest.raises(UnavailableError, match="give the --config"):
                call()
    assert site.crop("a") == b"mine"


def test_sweep_deletes_what_has_expired_and_nothing_else(
    opened, site, storage, tmp_path, crash_in, caplog, monkeypatch
):
    config = Config(data=tmp_path / "data")
    with opened(retention_days=1 / 86_400) as brief:
        brief.put([sighting("a"), sighting("again")], {"a": b"brief", "again": b"brief"})
        crash_in("put", lambda: brief.put([sighting("b")], {"b": b"with no row"}))
    site.remove(["again"])
    site.put([sighting("again"), sighting("z")], {"again": b"again", "z": b"lasting"})
    time.sleep(2.1)
    assert site.crop("a") is None

    with outage(storage) as down, opened(storage=down) as store:
        sweep(store, config)
    assert "could not be deleted this time" in caplog.text and len(objects(storage)) == 4
    sweep(site, config)
    assert objects(storage) == [b"again", b"lasting"]

    assert list(crop_dues.due(site.shelves)) == []
    monkeypatch.setattr(crop_dues, "now_ms", lambda: round(time.time() + 91 * 86_400) * 1000)
    assert {id for ids in crop_dues.due(site.shelves) for id in ids} == {"again", "z"}
    assert not crop_dues.any_noted(site.shelves)
