import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.query.queries import count, sightings, trajectory
from roadmesh.store import open_store
from roadmesh.store.cancel import abandoned
from roadmesh.store.cassandra import cells, numbering, schema, session, shards, sorting, writer
from roadmesh.store.cassandra.cluster import Cluster
from roadmesh.store.planner import plan
from roadmesh.store.protocol import Count
from roadmesh.store.search import Search
from tests.store.fixtures import PARTITION_KEYS, Keyspace
from tests.stores import HOUR_MS, STORE_FIXTURES, sighting

pytest_plugins = STORE_FIXTURES

SECOND = 1 / 86_400


def test_one_plate_at_one_spot_in_one_instant_fills_no_partition_past_the_limit(keyspace, monkeypatch):
    monkeypatch.setattr(shards, "PARTITION_ROWS", 50)
    monkeypatch.setattr(session, "PAGE_ROWS", 7)
    crowd = [sighting(f"{n:03}") for n in range(480)]
    with keyspace.open() as one, keyspace.open() as other:
        assert one.put(crowd[:130]) + other.put(crowd[100:260]) + one.put(crowd[260:]) == 480
        for table in ("by_cell", "by_plate", "by_recording"):
            rows = Counter(keyspace.select(", ".join(PARTITION_KEYS[table]), table))
            assert sorted(rows.values()) == [30, *[50] * 9]
        assert list(sightings(other)) == list(trajectory(other, "AB123")) == crowd
        assert list(other.of_recordings(["r"])) == crowd
        other.finish_run(["r"], "s", "l2")
        assert count(one).vehicles == 0


def test_answers_are_the_same_when_writes_are_split_and_reads_spill_to_disk(keyspace, monkeypatch):
    monkeypatch.setattr(writer, "IDS_TOGETHER", 7)
    monkeypatch.setattr(numbering, "IN_MEMORY", 5)
    monkeypatch.setattr(sorting, "IN_MEMORY", 3)
    monkeypatch.setattr(cells, "BATCH_PARTITIONS", 2)
    stored = [
        sighting(
            f"{n:02}", time_ms=n // 10 * HOUR_MS, plate=f"Ж{n % 13}" if n % 4 else None, track=f"t{n % 24}"
        )
        for n in range(60)
    ]
    with keyspace.open() as store:
        assert store.put(stored) == 60
        assert list(sightings(store)) == stored
        assert count(store) == Count(13, 6)
        batches = list(store.facts(plan(store, Search()), Search()))
    assert [set(facts.time_ms // HOUR_MS) for facts in batches] == [{0, 1}, {2, 3}, {4, 5}]
    plates = Counter(facts.plate_key(n) if n > 0 else None for facts in batches for n in facts.vehicle)
    assert plates == Counter(s.plate for s in stored)


def test_large_crops_get_through_together_and_a_huge_one_is_refused(keyspace):
    crops = {str(n): random.Random(n).randbytes(500_000) for n in range(40)}
    with keyspace.open() as store:
        store.put(map(sighting, crops), crops)
        assert store.crop("39") == crops["39"]
        with pytest.raises(InputError, match="at most 4,000,000 bytes"):
            store.put([sighting()], {"a": bytes(4_000_000)})
        assert store.put([sighting()]) == 1


def test_abandoned_search_stops_and_the_next_one_works(keyspace):
    with keyspace.open() as store:
        store.put([sighting()])
        token = abandoned.set(lambda: True)
        with pytest.raises(UnavailableError, match="abandoned"):
            count(store)
        abandoned.reset(token)
        assert count(store).vehicles == 1


def test_expiry_is_fixed_when_first_stored_and_directories_outlive_their_rows(keyspace):
    lasting = sighting("lasting", revision=2, lat=51.5001)
    with keyspace.open(retention_days=6 * SECOND) as brief, keyspace.open() as usual:
        usual.put([sighting("lasting")])
        brief.put([sighting(), lasting], {"a": b"jpeg"})
        usual.put([sighting(revision=2, lon=3.0)], {"a": b"better"})
        usual.put([sighting(revision=2, lon=3.0)])
        assert usual.crop("a") == b"better"
        deadline = time.monotonic() + 60
        while usual.crop("a") or len([*sightings(usual), *trajectory(usual, "AB123")]) > 2:
            assert time.monotonic() < deadline
            time.sleep(0.2)
        assert list(sightings(usual)) == list(trajectory(usual, "AB123")) == [lasting]
        assert list(usual.of_recordings(["r"])) == [lasting]
    [(row_s,)] = keyspace.select("ttl(sighting)", "by_cell")
    assert 89 * 86_400 < row_s <= 90 * 86_400 + 1
    listed = keyspace.select("name, expires_s", "directories")
    kinds = {name.split("/")[0] for name, expires_s in listed if expires_s > time.time() + row_s}
    assert kinds == {"zones", "cells", "eras", "buckets", "rotations", "runs"}


def test_keyspace_is_made_once_by_many_and_then_upgraded_from_half_way(cassandra, monkeypatch):
    config = Config(cassandra=cassandra)

    def put(id):
        with open_store(config) as store:
            return store.put([sighting(id)])

    with open_store(config, create=False) as reader:
        assert (reader.exists, count(reader).vehicles, reader.run_of("r")) == (False, 0, None)
        with pytest.raises(UnavailableError, match="has not been made"):
            reader.put([sighting()])
        with ThreadPoolExecutor(4) as pool:
            assert sum(pool.map(put, "abcd")) == 4
        assert (reader.exists, len(list(sightings(reader)))) == (True, 4)

    step = [f"ALTER TABLE {{keyspace}}.{table} ADD IF NOT EXISTS note text" for table in ("by_id", "runs")]
    first = schema.MIGRATIONS
    monkeypatch.setattr(schema, "MIGRATIONS", [*first, [step[0], "CUT SHORT"]])
    with pytest.raises(UnavailableError, match="CUT"):
        put("e")
    monkeypatch.setattr(schema, "MIGRATIONS", [*first, step])
    with open_store(config, create=False) as reader, pytest.raises(UnavailableError, match="older roadmesh"):
        reader.check()
    assert put("e") == 1
    cluster = Cluster(cassandra, create=False)
    upgraded = Keyspace(cassandra, cluster)
    assert (upgraded.select("note", "by_id"), upgraded.select("note", "runs")) == ([(None,)] * 5, [])
    cluster.close()

    monkeypatch.undo()
    with pytest.raises(UnavailableError, match=r"newer roadmesh \(format 2, and this one uses 1\)"):
        put("f")


def test_keyspace_has_the_configured_replicas_and_reads_need_their_quorum(cassandra):
    config = Config(cassandra=cassandra.model_copy(update={"replication": 3}))
    with (
        open_store(config) as store,
        pytest.raises(UnavailableError, match=r"LOCAL_QUORUM.*required_replicas': 2"),
    ):
        store.check()
