"""A site is backed up while it runs, and its restored copy gives the same answers."""

import json
import shutil
import sqlite3
import stat
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import count
from threading import Event, Thread

import pytest
from typer.testing import CliRunner

from roadmesh.access.accounts import AccountBook
from roadmesh.access.audit import AuditLog
from roadmesh.access.caller import Caller, caller
from roadmesh.backup import cluster, manifest, site
from roadmesh.cli.connecting import open_registry
from roadmesh.cli.main import app
from roadmesh.config import Config
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.patterns import Pattern
from roadmesh.privacy import rights
from roadmesh.query import queries
from roadmesh.store import open_store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.search import Search
from roadmesh.store.standing import QueryBook
from roadmesh.store.watchlists.heads import Heads
from roadmesh.v1.access_pb2 import ROLE_ADMIN
from roadmesh.v1.mesh_pb2 import CameraRecord
from stack.scratch import fresh_domain, fresh_keyspace
from tests.privacy.rig import holding, stored
from tests.privacy.test_watching import MINE, OTHER, add_query, raise_all
from tests.rpc.servers import add_user
from tests.stores import STORE_FIXTURES, sighting
from tests.support import refusal
from tests.watch.lists.filling import fill

pytest_plugins = STORE_FIXTURES

ANN = Caller("ann", ROLE_ADMIN)
GATE = CameraRecord(
    url="rtsp://admin:secret@192.0.2.1/a", position={"lat": 1, "lon": 2}, paused=True, group="g"
)
UNREAD, RETRACTED = sighting("u", plate=None, lat=-33.0), sighting("gone", plate="QQ 111")


@pytest.fixture(autouse=True)
def _as_ann():
    token = caller.set(ANN)
    yield
    caller.reset(token)


@contextmanager
def registry_of(config):
    with ExitStack() as stack:
        yield open_registry(config, stack)


def back_up(config, out):
    with registry_of(config) as registry:
        return site.back_up(config, registry, out)


def restore(folder, config, later=None):
    erasures = site.Erasures(folder, later) if later else None
    with registry_of(config) as registry:
        return site.restore(folder, manifest.checked(folder), config, registry, erasures)


def command(*args):
    result = CliRunner().invoke(app, [*map(str, args), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def populate(config):
    with open_store(config) as store:
        store.put([MINE, OTHER, UNREAD, RETRACTED], {"a": b"crop of AB", "z": b"crop of ZZ"})
        store.retract([replace(RETRACTED, revision=RETRACTED.revision + 1)])
        store.finish_run(["r"], "s", "l")
        raise_all(store)
        add_user(store, "ann", "admin")
        add_query(store, "mine", "Object.plate = 'Q1'")
        fill(store, "stolen", ["KK 777", "ZZ999"])
        store.shelves.put("notes", {"brief": b"1"}, 1000)
        AuditLog(store).append(ANN, "trajectory", {"plate": "NEVER5EEN"}, ["NEVER5EEN"])
    with registry_of(config) as registry:
        registry.change(lambda cameras: cameras.update(gate=GATE))


def answers(config):
    with open_store(config) as store, registry_of(config) as registry:
        log, found = AlertLog(store), stored(store)
        return {
            "sightings": found,
            "count": queries.count(store, Search()),
            "trajectory": list(store.of_plate("AB123X", Search())),
            "partial": sorted(store.plates_like(Pattern("*99*"))),
            "recording": (list(store.of_recordings(["r"])), store.run_of("r")),
            "crops": {id: store.crop(id) for id in found},
            "lives": {
                id: (store.first_stored_ms(id), kept) for id, kept in store.kept([*found, "gone"]).items()
            },
            "accounts": AccountBook(store).latest.fresh(),
            "audit": [one for one in AuditLog(store).newest_first() if one.action != "restore"],
            "alerts": [(alert, log.crop(alert, 0)) for alert in log.newest_first()],
            "queries": list(QueryBook(store.shelves).all()),
            "watchlist": list(Heads(store.shelves).entries("stolen")),
            "cameras": dict(registry.cameras()),
        }


def write_pair(store, number):
    store.put([sighting(f"busy{number}", plate=f"BUSY{number}")], {f"busy{number}": b"jpeg"})
    AuditLog(store).append(ANN, "busy", {})


def interleaved(scan, store):
    """The same scan of a table, with writes between its pages."""
    numbers = count()

    def busy_scan(*args):
        for index, row in enumerate(scan(*args)):
            if index in (1, 3, 6, 10, 15, 21):
                write_pair(store, next(numbers))
            yield row

    return busy_scan


@contextmanager
def busy(config):
    def write():
        with open_store(config) as store:
            for number in count():
                write_pair(store, number)
                begun.set()
                if stop.wait(0.002):
                    return

    begun, stop = Event(), Event()
    (thread := Thread(target=write)).start()
    try:
        assert begun.wait(60)
        yield
    finally:
        stop.set()
        thread.join()


@pytest.fixture
def old(tmp_path):
    populate(config := Config(data=tmp_path / "old"))
    return config


@pytest.fixture
def made(old, tmp_path):
    back_up(old, tmp_path / "backup")
    return tmp_path / "backup"


@pytest.fixture
def new(tmp_path):
    return Config(data=tmp_path / "new", retention_days=500)


def test_commands_give_the_same_site_with_its_expiries(old, new, tmp_path):
    report = command("backup", out := tmp_path / "backup", "--data", old.data)
    assert (report["sightings"], report["cameras"]) == (3, 1)
    subprocess.run(["sha256sum", "--check", "--strict", "--quiet", "SHA256SUMS"], cwd=out, check=True)
    assert {stat.S_IMODE(path.stat().st_mode) & 0o77 for path in (out, *out.iterdir())} == {0}
    assert command("restore", out, "--check", "--data", new.data) == report
    assert not new.data.exists()
    assert command("restore", out, "--data", new.data)["cameras_added"] == 1
    assert (found := answers(new)) == answers(old)
    assert all(found.values())
    with open_store(new) as store:
        assert [one.action for one in AuditLog(store).newest_first()][:2] == ["restore", "backup"]
        assert not AuditLog(store).verify().fault
    with closing(sqlite3.connect(new.data / "store.sqlite")) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    assert "is in use" in refusal("restore", out, "--data", new.data)
    assert manifest.checked(out).sightings == 3


def test_both_files_are_from_one_instant(old, tmp_path):
    with busy(old):
        for number in range(5):
            back_up(old, tmp_path / f"backup{number}")
    for number in range(5):
        restore(tmp_path / f"backup{number}", config := Config(data=tmp_path / f"new{number}"))
        with open_store(config) as store:
            entries = sum(one.action == "busy" for one in AuditLog(store).newest_first())
            assert entries <= len(stored(store)) - 3 <= entries + 1


def test_any_damage_is_refused_and_nothing_is_made(made, new, tmp_path):
    def flip(path):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)

    def cut(path):
        path.write_bytes(path.read_bytes()[:-20])

    for name in [path.name for path in made.iterdir()]:
        for harm in (flip, cut, lambda path: path.unlink()):
            shutil.copytree(made, damaged := tmp_path / "damaged")
            harm(damaged / name)
            with pytest.raises(InputError, match="is damaged"):
                restore(damaged, new)
            assert not new.data.exists()
            shutil.rmtree(damaged)


def test_what_would_lose_or_mix_data_is_refused(old, made, new, tmp_path):
    before = answers(old)
    with pytest.raises(InputError, match="is in use"):
        restore(made, old)
    with pytest.raises(InputError, match="exists"):
        back_up(old, made)
    with pytest.raises(InputError, match="there is no store"):
        back_up(new, tmp_path / "none")
    with pytest.raises(InputError, match="not a folder that"):
        restore(old.data, new)
    with pytest.raises(InputError, match="inside the backup"):
        command("restore", made, "--data", made)
    for leftover in ("store.sqlite-wal", "log.sqlite"):
        new.data.mkdir(exist_ok=True)
        (new.data / leftover).touch()
        with pytest.raises(InputError, match=leftover):
            restore(made, new)
        (new.data / leftover).unlink()
    assert answers(old) == before
    manifest.seal(made, manifest.checked(made).model_copy(update={"format": manifest.FORMAT + 1}))
    with pytest.raises(InputError, match="newer roadmesh"):
        restore(made, new)


def test_damaged_store_gives_no_backup(old, tmp_path):
    with (old.data / "store.sqlite").open("r+b") as file:
        file.seek(-3 * 4096, 2)
        file.write(b"\xff" * 4096)
    with pytest.raises(UnavailableError, match=r"store\.sqlite is damaged"):
        back_up(old, tmp_path / "backup")
    assert [path.name for path in tmp_path.iterdir()] == ["old"]


def test_what_expired_after_the_backup_does_not_come_back(new, tmp_path, monkeypatch):
    with open_store(old := Config(data=tmp_path / "old", retention_days=1)) as store:
        store.put([MINE], {"a": b"crop"})
    assert back_up(old, tmp_path / "backup").sightings == 1
    later_ns = time.time_ns() + 2 * 86_400 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later_ns)
    monkeypatch.setattr(time, "time", lambda: later_ns / 1e9)
    restore(tmp_path / "backup", new)
    with open_store(new) as store:
        assert (stored(store), store.crop("a")) == ({}, None)


def erase(config, *keys):
    with open_store(config) as store:
        for key in keys:
            rights.erase(store, config, key, dry_run=False)


def assert_erased(config):
    with open_store(config) as store:
        store.put([MINE, sighting("late", plate="LATER1")])
        assert ("a" in stored(store), "late" in stored(store), "z" in stored(store)) == (False, False, True)
        assert [alert.id for alert in AlertLog(store).newest_first()] == ["other"]
        assert "NEVER5EEN" not in str(list(AuditLog(store).newest_first()))


def test_later_erasures_are_undone_unless_their_list_is_given(old, made, new, tmp_path):
    erase(old, "AB123X", "NEVER5EEN", "LATER1")
    restore(made, plain := Config(data=tmp_path / "plain"))
    assert answers(plain)["trajectory"] == [MINE]
    assert command("restore", made, "--data", new.data, "--erasures-from", old.data)["plates_erased"] == 2
    assert holding(new.data, b"AB123X", b"AB 123X", b"crop of AB", b"NEVER5EEN") == []
    assert_erased(new)
    erase(plain, "ZZ999")
    back_up(plain, tmp_path / "other")
    with pytest.raises(InputError, match="another site"):
        site.Erasures(tmp_path / "other", old.data)
    with pytest.raises(InputError, match="no list of erasures"):
        site.Erasures(made, tmp_path)


def test_crops_in_shared_storage_come_too(tmp_path):
    def config(data, storage):
        return Config(data=tmp_path / data, storage=storage and {"url": str(tmp_path / storage)})

    populate(old := config("old", "first"))
    with pytest.raises(InputError, match="shared storage"):
        back_up(config("old", None), tmp_path / "backup")
    assert back_up(old, tmp_path / "backup").stored_crops == 2
    for storage, reason in (("first", "is in use"), (None, "with `storage`")):
        with pytest.raises(InputError, match=reason):
            restore(tmp_path / "backup", config("new", storage))
    restore(tmp_path / "backup", new := config("new", "second"))
    assert answers(new) == answers(old)


def test_cluster_comes_back_on_another_keyspace_domain_and_storage(
    keyspace, kafka, started, tmp_path, monkeypatch
):
    def config(name, keyspace, domain):
        small, storage = domain.model_copy(update={"cameras_per_group": 1}), {"url": str(tmp_path / name)}
        return Config(
            data=tmp_path / "data", cassandra=keyspace, kafka=small, storage=storage, retention_days=9
        )

    def cut_short(*_):
        raise UnavailableError("the node has gone")

    populate(old := config("first", keyspace.section, kafka))
    back_up(old, quiet := tmp_path / "quiet")
    expected = answers(old)
    with pytest.raises(InputError, match="is in use"):
        restore(quiet, old)
    with pytest.raises(InputError, match="store in Cassandra"):
        restore(quiet, Config(data=tmp_path / "embedded"))
    with fresh_keyspace(started("cassandra")) as section, fresh_domain(started("kafka")) as domain:
        new = config("second", section, domain).model_copy(update={"retention_days": 500})
        with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="has gone"):
            patch.setattr(cluster._Restorer, "restore", cut_short)
            restore(quiet, new)
        restore(quiet, new)
        assert answers(new) == expected
        with closing(cluster.Cluster(section, create=False)) as connection:
            restored = type(keyspace)(section, connection)
            lives_s = [ttl for (ttl,) in restored.select("ttl(sighting)", "by_cell")]
            assert len(lives_s) == 3
            assert all(8.9 * 86_400 < ttl <= 9 * 86_400 + 1 for ttl in lives_s)
            shelves = dict(restored.select("shelf, ttl(value)", "shelves"))
            assert (0 < shelves["notes"] <= 1000, shelves["audit"]) == (True, None)
            with pytest.raises(InputError, match="is in use"):
                restore(quiet, new)

            # While it is written to, with a shelf for each audit entry.
            restored.empty()
            keyspace.empty()
            monkeypatch.setattr("roadmesh.access.audit.ENTRIES_PER_SHELF", 1)
            monkeypatch.setattr(cluster, "_PAGE_ROWS", 2)
            populate(old := old.model_copy(update={"kafka": None}))
            with open_store(old) as store, monkeypatch.context() as patch:
                patch.setattr(cluster, "_scan", interleaved(cluster._scan, store))
                back_up(old, tmp_path / "busy")
            erase(old, "AB123X", "NEVER5EEN", "LATER1")
            back_up(old, tmp_path / "later")
            new = config("third", section, domain).model_copy(update={"kafka": None})
            assert restore(tmp_path / "busy", new, tmp_path / "later").plates_erased == 2
            assert_erased(new)
            assert holding(tmp_path / "third", b"crop of AB") == []
            with open_store(new) as store:
                assert not AuditLog(store).verify().fault
                written = [one for one in stored(store).values() if one.id.startswith("busy")]
                assert written
                assert all(store.get(one.id) == one and store.crop(one.id) == b"jpeg" for one in written)


def test_cameras_alone_are_added_beside_those_that_are_there(old, new, tmp_path):
    out = tmp_path / "cameras"
    assert command("backup", out, "--cameras-only", "--data", old.data)["cameras"] == 1
    with pytest.raises(InputError, match="--cameras-only"):
        restore(out, new)
    with registry_of(new) as registry:
        registry.change(lambda cameras: cameras.update(yard=CameraRecord()))
        added = [command("restore", out, "--cameras-only", "--data", new.data)["cameras_added"] for _ in "12"]
        assert (added, registry.cameras()["gate"].url, len(registry.cameras())) == ([1, 0], GATE.url, 2)
