"""With --server, commands print what they print with a store of their own."""

import os
from contextlib import closing

import pytest

import stack
from roadmesh.config import Config
from roadmesh.index.service import IndexService
from roadmesh.query import queries
from roadmesh.query.service import QueryService
from roadmesh.recognize.service import RecognizeService
from roadmesh.store.sqlite import SqliteStore
from tests.cli.test_plates import picture
from tests.rpc.servers import KEY, closed_port, serving
from tests.scenes import Car
from tests.support import refusal, roadmesh

WITH_KEY = os.environ | {"ROADMESH_API_KEY": KEY}
CSV = """plate;time;lat;lon;camera;label;color
AB 10;2026-03-01T08:00:00Z;-33,9;18,1;Tor Süd;Van;silver
ab-1o;2026-03-01T08:00:00Z;-33,9;18,1;Tor Süd;;
AB1O;2026-03-01T09:00:00Z;-34;18,3;;;
;2026-03-01T09:00:00Z;-0.0;0;;;
;2026-03-01T09:00:00Z;0;0;;;
X;yesterday;1;2;;;
Y;2026-03-01T09:00:00Z;1;2;;person;
""" + "".join(f"N{n};2026-03-02T09:00:00Z;1;2;;;\n" for n in range(600))


def outcome(*command):
    result = roadmesh(*command, env=WITH_KEY)
    return result.returncode, result.stdout, result.stderr


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with SqliteStore(tmp_path_factory.mktemp("served")) as store:
        yield store


@pytest.fixture(scope="module")
def server(store, default_models):
    servicers = (
        QueryService(store, Config()),
        IndexService(store, Config()),
        RecognizeService(default_models, "background"),
    )
    with serving(*servicers, store=store, api_keys={"cli": KEY}) as server:
        yield server


@pytest.fixture(scope="module")
def imported(server, tmp_path_factory):
    """The local data folder, and what the local and the remote import printed."""
    data = tmp_path_factory.mktemp("local")
    (file := data / "reads.csv").write_text(CSV)
    return data, *(
        outcome("import", file, "--json", *to) for to in (("--data", data), ("--server", server.address))
    )


def test_import_gives_the_same_report_and_sightings(imported, store):
    data, local, remote = imported
    assert local[1] == '{"imported": 604, "rejected": 1, "duplicates": 1, "not_vehicles": 1}\n'
    assert remote == local
    with closing(SqliteStore(data)) as own:
        assert list(queries.sightings(store)) == list(queries.sightings(own))


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("sightings --json --to 2026-03-02T00:00Z", '"color": "gray"'),
        ("trajectory ab10", "2 sightings by 1 camera"),
        ("search AB1* --type van", "Tor Süd"),
        ("trajectory ?", "no letter or digit"),
        ("count --area 5,5,6,6", "No vehicles"),
        ("congestion --area=-34,18,-33,19 --grid 3x4 --json", '"level": 1.0'),
    ],
)
def test_search_prints_the_same(server, imported, command, shown):
    local = outcome(*command.split(), "--data", imported[0])
    assert shown in local[1] + local[2]
    assert outcome(*command.split(), "--server", server.address) == local


def test_plates_prints_the_same_and_goes_on_after_a_bad_file(server, tmp_path):
    (tmp_path / "text.jpg").write_text("hello")
    picture(Car("KT482HX", {0: 260})).save(tmp_path / "car.png")
    command = ("plates", *(tmp_path / name for name in ("absent.jpg", "text.jpg", "car.png")), "--json")
    local = outcome(*command, "--detector", "background")
    assert "KT482HX" in local[1] and len(local[2].splitlines()) == 2
    assert outcome(*command, "--server", server.address) == local


def test_option_changes_the_address_and_keeps_the_configured_key_and_tls(store, tmp_path):
    pem = stack.certificates(tmp_path)
    (tmp_path / "key").write_text(f"{KEY}\n")
    tls = {"certificate": pem.certificate, "key": pem.key}
    with (
        serving(QueryService(store, Config()), api_keys={"a": KEY}, tls=tls) as server,
        closed_port() as closed,
    ):
        (file := tmp_path / "a.yaml").write_text(
            f"server: {{address: '{closed}', api_key: {{file: key}}, tls: {{ca: ca.pem}}}}"
        )
        assert roadmesh("count", "--config", file, "--server", server.address).returncode == 0
        assert refusal("count", "--config", file).startswith(f"error: {closed} cannot be reached")


def test_missing_key_and_bad_address_are_explained(server, tmp_path):
    (file := tmp_path / "reads.csv").write_text(CSV)
    assert "ROADMESH_API_KEY" in refusal("import", file, "--server", server.address)
    assert "--server: should be HOST:PORT" in refusal("count", "--server", f"http://{server.address}")
