import json
import os
from dataclasses import replace

import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.privacy import holds
from roadmesh.privacy.archive import zipped
from roadmesh.privacy.retention import sweep
from roadmesh.store import open_store
from roadmesh.v1 import privacy_pb2 as pb
from roadmesh.v1.query_pb2 import Area, Period
from tests.privacy.rig import received, service_on, stored, unzipped
from tests.stores import STORE_FIXTURES, each_store, sighting
from tests.support import eventually

pytest_plugins = STORE_FIXTURES

NAME = "<b>case/7"


def exported(service):
    return received(service.ExportHold(pb.ExportHoldRequest(name=NAME)))


@pytest.mark.parametrize("kind", ["sqlite", "cassandra"])
def test_hold_survives_the_expiry_of_its_sightings(kind, tmp_path, request):
    section = request.getfixturevalue("keyspace").section if kind == "cassandra" else None
    config = Config(data=tmp_path, cassandra=section, retention_days=5 / 86_400)
    with open_store(config) as store:
        service = service_on(store, tmp_path)
        store.put([sighting("a"), sighting("b", plate="ZZ9")], {"a": b"crop"})
        service.CreateHold(pb.CreateHoldRequest(name=NAME, plate="ab123"))
        before = exported(service)
        # Cassandra counts each row's time to live from its own write.
        eventually(lambda: not (stored(store) or store.crop("a")))
        sweep(store, config)
        assert exported(service) == before
        assert (store.crop("a"), before["crops/a.jpg"]) == (None, b"crop")


@each_store
def test_hold_grows_keeps_its_first_final_copies_and_is_released(store, service):
    first, passing = sighting("a"), sighting("b", time_ms=2000, final=False, camera="bridge")
    store.put([first, passing, sighting("far", lat=10, camera="far")], {"a": b"crop"})
    near = pb.CreateHoldRequest(name=NAME, area=Area(south=51, west=-1, north=52, east=1))
    early = pb.CreateHoldRequest(name=NAME, camera="gate", period=Period(to_ms=1500))
    assert [service.CreateHold(request).hold.sightings for request in (early, near)] == [1, 2]
    store.put(replace(one, revision=2, final=True, color="red") for one in (first, passing))
    service.CreateHold(near)
    assert [row["color"] for row in json.loads(exported(service)["sightings.json"])] == [None, "red"]
    [hold] = service.ListHolds(pb.ListHoldsRequest()).holds
    assert (hold.name, hold.sightings, hold.purpose) == (NAME, 2, "case 7")

    service.ReleaseHold(pb.ReleaseHoldRequest(name=NAME))
    with pytest.raises(NotFoundError):
        exported(service)
    assert (holds.Holds(store).sightings(NAME), holds.Holds(store).crop(NAME, "a")) == ([], None)
    assert store.crop("a") == b"crop"


@pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)
def test_hold_that_is_refused_is_not_made(store, service, monkeypatch):
    monkeypatch.setattr(holds, "MAX_SIGHTINGS", 1)
    store.put([sighting("a"), sighting("b")])
    for fields, cause in [
        ({"name": " ", "camera": "gate"}, "1 to 100"),
        ({"name": NAME}, "needs a plate"),
        ({"name": NAME, "plate": "nobody"}, "no sighting matches"),
        ({"name": NAME, "camera": "gate"}, "at most 1 sightings"),
    ]:
        with pytest.raises(InputError, match=cause):
            service.CreateHold(pb.CreateHoldRequest(**fields))
    assert not service.ListHolds(pb.ListHoldsRequest()).holds


def test_archive_is_sent_in_small_parts_before_it_is_all_read():
    contents = {f"{n}.jpg": os.urandom(400_000) for n in range(5)}
    files = ((name, [content]) for name, content in contents.items())
    next(zipped(files))
    assert len(list(files)) == 4
    parts = list(zipped((name, [content]) for name, content in contents.items()))
    assert (max(map(len, parts)), unzipped(b"".join(parts))) == (256 * 1024, contents)
