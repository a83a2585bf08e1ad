import subprocess
import sys
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

import stack
from roadmesh.client import Area, Client, Gap, Imported, InputError, Row, UnavailableError
from roadmesh.config import Config
from roadmesh.domain.sighting import sighting_row
from roadmesh.index.service import IndexService
from roadmesh.query.service import QueryService
from roadmesh.store.sqlite import SqliteStore
from tests.rpc.servers import KEY, closed_port, serving
from tests.stores import sighting

NINE = datetime(2026, 3, 1, 9, 0, 0, 123_000, ZoneInfo("Asia/Kolkata"))
HOUR = timedelta(hours=1)


@pytest.fixture
def store(tmp_path):
    with SqliteStore(tmp_path) as store:
        yield store


@pytest.fixture
def client(store):
    with (
        serving(
            QueryService(store, Config()), IndexService(store, Config()), store=store, api_keys={"a": KEY}
        ) as server,
        Client(server.address, api_key=KEY, purpose="Fall 7/ü") as client,
    ):
        yield client


def test_imported_rows_are_found_by_every_search(client):
    rows = [
        Row(plate="AB 10", time=NINE, lat=1, lon=2, camera="gate", color="Silver"),
        Row(plate="AB1O", time=NINE + HOUR, lat=3, lon=2),
        Row(plate=None, time=NINE + 2 * HOUR, lat=3, lon=2),
    ]
    assert client.import_rows(rows, source="log") == Imported(imported=3, duplicates=0, not_vehicles=0)
    first, second = client.trajectory("ab-io")
    assert (first.time, first.time.tzinfo, first.color, first.source) == (NINE, UTC, "gray", "log")
    assert list(client.sightings(camera="gate")) == [first]
    assert list(client.sightings(start=NINE + HOUR, end=NINE + 2 * HOUR)) == [second]
    counted = client.count(area=Area(2, 0, 4, 4))
    assert (counted.vehicles, counted.identified, counted.unidentified, counted.no_data) == (2, 1, 1, False)
    assert client.count(area=Area.inside([(0, 0), (0, 4), (2, 2)])).vehicles == 1
    assert [(m.sighting, m.difference) for m in client.search("?B1*", color="silver")] == [(first, None)]
    near = client.search("A810", near=True, limit=1)
    assert [bool(match.difference) for match in near] == [True]
    assert near.more
    south, north = client.congestion(Area(0, 0, 4, 4), 2, 1)
    assert (south.vehicles, north.vehicles, north.row, north.area) == (1, 2, 1, Area(2, 0, 4, 4))


def test_empty_answer_says_when_nothing_was_watching(client):
    client.import_rows([Row(plate="A1", time=NINE + n * HOUR, lat=1, lon=2, camera="gate") for n in (0, 1)])
    period = {"start": NINE + 5 * HOUR, "end": NINE + 6 * HOUR}
    found = client.sightings(**period)
    assert found.coverage.gaps == (Gap(camera="gate", reason="not recorded", **period),)
    assert (list(found), client.count(**period).no_data) == ([], True)


def test_crop_is_given_by_the_sightings_id(client, store):
    store.put([sighting("a")], {"a": b"jpeg"})
    assert client.crop("a") == b"jpeg"


def test_sighting_has_the_fields_that_the_command_prints(client, store):
    stored = sighting(last_seen_ms=5000, offset_ms=0, final=False, direction="left", heading="N", label="bus")
    store.put([stored])
    [found] = client.sightings(start=datetime.fromtimestamp(3, UTC), present=True)
    times = {"time": datetime.fromtimestamp(1, UTC), "last_seen": datetime.fromtimestamp(5, UTC)}
    assert asdict(found) == {**sighting_row(stored), **times}


def test_bad_input_is_an_input_error(client):
    naive = NINE.replace(tzinfo=None)
    for call, cause in [
        (lambda: client.count(start=naive), "no time zone"),
        (lambda: client.import_rows([Row(plate="A", time=naive, lat=0, lon=0)]), "no time zone"),
        (lambda: client.import_rows([Row(plate="A", time=NINE, lat=91, lon=0)]), "row 1: latitude 91"),
        (lambda: list(client.congestion(Area(0, 0, 1, 1), -1, 1)), "a grid may have"),
        (lambda: list(client.trajectory("-")), "no letter or digit"),
        (lambda: client.detect(b""), "does not run the service"),
        (lambda: Client("nowhere"), "address: should be HOST:PORT"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()


def test_client_certificate_is_presented(tmp_path):
    pem = stack.certificates(tmp_path)
    with (
        serving(tls={"ca": pem.ca, "certificate": pem.certificate, "key": pem.key}) as server,
        Client(server.address, ca=pem.ca, certificate=pem.client_certificate, key=pem.client_key) as client,
    ):
        assert client.status().services == ("query",)


def test_absent_server_is_unavailable():
    with closed_port() as address, Client(address) as client, pytest.raises(UnavailableError, match=address):
        list(client.sightings())


def test_client_imports_no_heavy_library():
    code = "import sys, roadmesh.client; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "grpc" in imported
    assert not imported & {"numpy", "av", "cv2", "PIL", "openvino", "aiokafka", "cassandra", "typer"}
