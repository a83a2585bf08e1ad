import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.patterns import Pattern
from roadmesh.query.queries import count, sightings, trajectory
from roadmesh.store.planner import plan
from roadmesh.store.search import Search
from roadmesh.store.sqlite import SqliteStore, blocks, vehicles
from tests.stores import HOUR_MS, sighting


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "store.sqlite", isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def test_keys_of_format_1_are_fixed(tmp_path):
    with SqliteStore(tmp_path) as store:
        store.put(
            [sighting(plate="ab-io", lat=0, lon=0, time_ms=-1), sighting("b", plate=None, time_ms=HOUR_MS)]
        )
    assert sql(tmp_path, "SELECT * FROM pragma_application_id, pragma_user_version") == [(0x524D7374, 2)]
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
    sql(tmp_path, "PRAGMA user_version = 3")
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


def file_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def test_scrubbed_plates_are_in_no_file_while_the_store_is_open(tmp_path):
    """Enough rows, in no order, that pages split and merge and leave copies behind."""
    rng = random.Random(0)
    plates = [f"{'ЖQZW' if n % 3 else 'KEEP'}{rng.randrange(10**6)}" for n in range(3000)]
    gone = {str(n): plate for n, plate in enumerate(plates) if "Ж" in plate}
    with SqliteStore(tmp_path) as store:
        store.put([sighting("0", plate="MXSREAD", lineage="earlier")])
        for start in range(0, len(plates), 300):
            batch = [sighting(str(n), plate=plates[n]) for n in range(start, start + 300)]
            store.put(batch, {s.id: f"crop of {s.plate}".encode() * 20 for s in batch})
        store.shelves.put("terms", {"search": plates[1].encode()})
        store.shelves.delete("terms", ["search"])
        store.remove(rng.sample(list(gone), len(gone)))
        store.forget_plate(plates[1])
        assert b"QZW" in file_bytes(tmp_path)
        store.scrub()
        assert [text for text in (b"QZW", b"MXSR", b"KEEP") if text in file_bytes(tmp_path)] == [b"KEEP"]
        assert count(store).vehicles == len(set(plates) - set(gone.values()))
        assert [s.id for s in trajectory(store, plates[3])] == ["3"]


def test_scrub_says_so_when_a_reader_keeps_deleted_pages(tmp_path):
    with SqliteStore(tmp_path, wait_s=0) as store:
        store.put([sighting("a"), sighting("b"), sighting("c")])
        reading = sightings(store)
        next(reading)
        store.remove(["a"])
        with pytest.raises(UnavailableError, match="still reading"):
            store.scrub()


def test_expiry_empties_every_table_in_bounded_steps(tmp_path, monkeypatch):
    monkeypatch.setattr("roadmesh.store.sqlite.store._ROWS_PER_TRANSACTION", 4)
    with SqliteStore(tmp_path, retention_s=0.01) as store:
        stored = [sighting(str(n), time_ms=n * HOUR_MS, plate=f"QZW{n}" if n else None) for n in range(9)]
        store.put(stored, {s.id: b"QZW" for s in stored})
        store.retract([sighting("retracted")])
        store.finish_run(["r"], "s", "l")
        time.sleep(0.02)
        store.expire()
        assert b"QZW" not in file_bytes(tmp_path)
    tables = [name for (name,) in sql(tmp_path, "SELECT name FROM sqlite_master WHERE type = 'table'")]
    assert {name for name in tables if sql(tmp_path, f"SELECT 1 FROM {name}")} == {
        "kinds",
        "names",
        "sqlite_sequence",
    }


def test_ids_with_one_hash_are_different_sightings(tmp_path):
    with SqliteStore(tmp_path) as store:
        assert [store.put([sighting(id)]) for id in ("plumless", "buckeroo")] == [1, 1]
        assert sql(tmp_path, "SELECT count(DISTINCT id_hash) FROM sightings") == [(1,)]
        store.remove(["plumless"])
        assert [store.get("plumless"), store.get("buckeroo")] == [None, sighting("buckeroo")]


def test_crowded_hours_are_split_into_blocks_and_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_PART_BITS", 2)
    monkeypatch.setattr(blocks, "_BATCH_BYTES", 100)
    with SqliteStore(tmp_path) as store:
        store.put(sighting(str(n), time_ms=n % 3 * HOUR_MS + n) for n in range(30))
        store.remove(map(str, range(3, 15)))
        batches = [sorted(facts.time_ms) for facts in store.facts(plan(store, Search()), Search())]
    assert batches == [[hour * HOUR_MS + n for n in (hour, *range(15 + hour, 30, 3))] for hour in range(3)]


def test_pattern_with_only_common_parts_finds_the_same_plates(tmp_path, monkeypatch):
    monkeypatch.setattr(vehicles, "_MOST_CANDIDATES", 1)
    with SqliteStore(tmp_path) as store:
        store.put([sighting("a"), sighting("b", plate="BA1"), sighting("c", plate=None, track="AB1")])
        assert list(store.plates_like(Pattern("*A*B*"))) == ["AB123"]


def test_time_in_the_wrong_unit_is_refused(tmp_path):
    with SqliteStore(tmp_path) as store, pytest.raises(InputError, match="milliseconds"):
        store.put([sighting(time_ms=1_780_000_000_000_000)])
