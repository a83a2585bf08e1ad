import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.query.queries import count, sightings, trajectory
from roadmesh.store.sqlite import SqliteStore
from tests.stores import HOUR_MS, sighting


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "store.sqlite", isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def test_keys_of_format_1_are_fixed(tmp_path):
    with SqliteStore(tmp_path) as store:
        store.put(
            [sighting(plate="ab-io", lat=0, lon=0, time_ms=-1), sighting("b", plate=None, time_ms=HOUR_MS)]
        )
    assert sql(tmp_path, "SELECT * FROM pragma_application_id, pragma_user_version") == [(0x524D7374, 1)]
    assert sql(tmp_path, "SELECT text FROM vehicles ORDER BY text") == [("#track-b",), ("AB10",)]
    assert sql(tmp_path, "SELECT place, id_hash FROM sightings WHERE id = 'a'") == [(-1 << 28, 0x68B7BE43)]
    assert sql(tmp_path, "SELECT cell FROM buckets WHERE bucket = -1") == [(3 << 23,)]


def test_absent_store_reads_as_empty_and_is_not_made(tmp_path):
    with SqliteStore(tmp_path / "data", create=False) as store:
        assert not store.exists
        assert not [*sightings(store), *trajectory(store, "A1")]
        with pytest.raises(UnavailableError):
            store.put([sighting()])
    assert not list(tmp_path.iterdir())


def test_blank_file_left_by_a_kill_becomes_a_store(tmp_path):
    (tmp_path / "store.sqlite").touch()
    with SqliteStore(tmp_path, create=False) as store:
        assert count(store).vehicles == 0
    with SqliteStore(tmp_path) as store:
        assert store.put([sighting()]) == 1


def test_newer_format_is_refused(tmp_path):
    SqliteStore(tmp_path).close()
    sql(tmp_path, "PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer roadmesh"):
        SqliteStore(tmp_path)


@pytest.mark.parametrize("is_database", [True, False])
def test_foreign_file_is_refused_and_left_as_it_was(tmp_path, is_database):
    path = tmp_path / "store.sqlite"
    if is_database:
        sql(tmp_path, "CREATE TABLE recipes (name)")
    else:
        path.write_text("shopping list\n" * 100)
    before = path.read_bytes()
    with pytest.raises(InputError, match="not a roadmesh store"):
        SqliteStore(tmp_path)
    assert path.read_bytes() == before


def test_damaged_file_is_named(tmp_path):
    with SqliteStore(tmp_path) as store:
        store.put([sighting()])
    path = tmp_path / "store.sqlite"
    path.write_bytes(path.read_bytes()[:10_000])
    with pytest.raises(UnavailableError, match=r"store\.sqlite: .*malformed"), SqliteStore(tmp_path) as store:
        count(store)


def test_several_can_make_the_same_store_at_once(tmp_path):
    def add(n):
        with SqliteStore(tmp_path) as store:
            return store.put([sighting(str(n)), sighting("shared")])

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(add, range(8))) == 9


def test_search_does_not_wait_for_a_writer(tmp_path):
    with SqliteStore(tmp_path) as store:
        store.put([sighting()])
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as writer:
        writer.executescript("BEGIN EXCLUSIVE; DELETE FROM sightings;")
        with SqliteStore(tmp_path, wait_s=0) as store:
            assert count(store).vehicles == 1
