"""Empty stores. A keyspace is slow to make and to truncate, so tests share one and delete its partitions."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from roadmesh.config import Config
from roadmesh.store import open_store
from roadmesh.store.cassandra.cluster import Cluster
from stack.scratch import fresh_keyspace

PARTITION_KEYS = {
    "by_id": ["id"],
    "by_cell": ["cell", "bucket", "shard"],
    "by_plate": ["plate", "era", "shard"],
    "by_recording": ["recording", "run", "shard"],
    "directories": ["name"],
    "plates": ["plate"],
    "rotations": ["shard"],
    "runs": ["recording"],
    "shelves": ["shelf"],
}


class Keyspace:
    def __init__(self, section, cluster):
        self.section = section
        self._cluster = cluster

    def open(self, **settings):
        return open_store(Config(cassandra=self.section, **settings))

    def select(self, columns, table):
        with self._cluster.session() as session:
            return list(session.read([(f"SELECT {columns} FROM {{keyspace}}.{table}", [])]))

    def empty(self):
        deletes = [
            (f"DELETE FROM {{keyspace}}.{table} WHERE {' AND '.join(f'{c} = ?' for c in columns)}", key)
            for table, columns in PARTITION_KEYS.items()
            for key in self.select(f"DISTINCT {', '.join(columns)}", table)
        ]
        with self._cluster.session() as session:
            session.write(deletes)


@pytest.fixture(scope="session")
def used_keyspace(started):
    with fresh_keyspace(started("cassandra")) as section:
        cluster = Cluster(section, create=True)
        yield Keyspace(section, cluster)
        cluster.close()


@pytest.fixture
def keyspace(used_keyspace, started):
    started("cassandra")
    used_keyspace.empty()
    return used_keyspace


@pytest.fixture
def new_store(request):
    @contextmanager
    def sqlite():
        with tempfile.TemporaryDirectory() as folder, open_store(Config(data=Path(folder))) as store:
            yield store

    def cassandra():
        keyspace.empty()
        return keyspace.open()

    if request.param == "sqlite":
        return sqlite
    keyspace = request.getfixturevalue("keyspace")
    return cassandra


@pytest.fixture
def store(new_store):
    with new_store() as store:
        yield store
