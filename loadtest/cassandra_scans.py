"""Reads of whole Cassandra tables: the baseline for queries, and the sizes of partitions."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from loadtest.city import City
from roadmesh.config import Config
from roadmesh.domain.batches import chunks
from roadmesh.store.cassandra.cluster import Cluster
from roadmesh.store.cassandra.columns import NUMBERS, numbers_of, vehicles_of
from roadmesh.store.cassandra.numbering import Numbering
from roadmesh.store.cassandra.session import Session

_TABLES = ("by_cell", "by_plate", "by_recording", "plates", "rotations", "directories")
"""The others have one row in a partition."""
_ROWS_PER_RANGE = 4000
"""About a page, since ranges are read side by side, and the pages of one are not."""


class Table(NamedTuple):
    rows: int
    largest_rows: int
    largest_bytes: int
    """Of the values in the partition with most rows, before compression."""


def scanned_city(config: Config, sightings: int) -> City:
    """It reads the one column that a count does, with as many requests in flight."""
    numbering, parts = Numbering(), []
    with _session(config) as session:
        for rows in chunks(_scan(session, "by_cell", "facts", sightings), 50_000):
            blobs = [blob for (blob,) in rows]
            parts.append((numbers_of(blobs), numbering.of(vehicles_of(blobs))))
    numbers, vehicle = map(np.concatenate, zip(*parts, strict=True))
    columns = {name: numbers[name].copy() for name in NUMBERS.names or ()}
    unread = np.zeros(len(numbers), np.int16)
    return City(**columns, camera=unread, vehicle=vehicle.astype(np.int32), parked=unread.astype(bool))


def largest_partitions(config: Config, sightings: int) -> dict[str, Table]:
    with _session(config) as session:
        return {table: _measured(session, table, sightings) for table in _TABLES}


def _measured(session: Session, table: str, sightings: int) -> Table:
    key, rows, most, largest = _key_of(session, table), 0, 0, ()
    for partition, its in groupby(_scan(session, table, ", ".join(key), sightings)):
        rows += (count := sum(1 for _ in its))
        if count > most:
            most, largest = count, partition
    where = " AND ".join(f"{column} = ?" for column in key)
    cql = f"SELECT * FROM {{keyspace}}.{table} WHERE {where}"
    columns = session.bind(cql, largest).prepared_statement.result_metadata
    size = sum(
        len(kind.to_binary(value, 4))
        for row in session.read([(cql, largest)])
        for (*_, name, kind), value in zip(columns, row, strict=True)
        if name not in key
    )
    return Table(rows, most, size)


def _scan(session: Session, table: str, columns: str, sightings: int) -> Iterator[Any]:
    token, step = (
        f"token({', '.join(_key_of(session, table))})",
        2**64 >> (sightings // _ROWS_PER_RANGE).bit_length(),
    )
    cql = f"SELECT {columns} FROM {{keyspace}}.{table} WHERE {token} > ? AND {token} <= ?"
    return session.read((cql, (low, min(low + step, 2**63 - 1))) for low in range(-(2**63), 2**63, step))


def _key_of(session: Session, table: str) -> list[str]:
    tables = session.driver.cluster.metadata.keyspaces[session.keyspace].tables
    return [column.name for column in tables[table].partition_key]


@contextmanager
def _session(config: Config) -> Iterator[Session]:
    assert config.cassandra
    with closing(Cluster(config.cassandra, create=False)) as cluster, cluster.session() as session:
        yield session
