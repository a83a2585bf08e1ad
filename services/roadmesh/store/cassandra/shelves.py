"""Shelves on Cassandra."""

import math
from collections.abc import Iterable, Iterator, Mapping

from roadmesh.store.cassandra.cluster import Cluster

_GET = "SELECT value FROM {keyspace}.shelves WHERE shelf = ? AND key = ?"
_SCAN = "SELECT key, value FROM {keyspace}.shelves WHERE shelf = ? AND key >= ? %s ORDER BY key %s LIMIT ?"
_PUT = "INSERT INTO {keyspace}.shelves (shelf, key, value) VALUES (?, ?, ?)"
_DELETE = "DELETE FROM {keyspace}.shelves WHERE shelf = ? AND key = ?"
_UPDATE = "UPDATE {keyspace}.shelves SET value = ? WHERE shelf = ? AND key = ? IF value = ?"
_NO_LIMIT = 2**31 - 1


class CassandraShelves:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def get(self, shelf: str, key: str) -> bytes | None:
        with self._cluster.session() as session:
            rows = list(session.read([(_GET, (shelf, key))]))
        return rows[0][0] if rows else None

    def scan(
        self,
        shelf: str,
        first: str = "",
        last: str | None = None,
        reverse: bool = False,
        limit: int | None = None,
    ) -> Iterator[tuple[str, bytes]]:
        ends = [first] if last is None else [first, last]
        cql = _SCAN % ("" if last is None else "AND key <= ?", "DESC" if reverse else "ASC")
        with self._cluster.session() as session:
            yield from session.read([(cql, (shelf, *ends, limit or _NO_LIMIT))] if limit != 0 else [])

    def put(self, shelf: str, items: Mapping[str, bytes], keep_s: float | None = None) -> None:
        ttl = 0 if keep_s is None else max(math.ceil(keep_s), 1)  # 0 is for ever.
        with self._cluster.session() as session:
            session.write((_PUT + " USING TTL ?", (shelf, *item, ttl)) for item in items.items())

    def delete(self, shelf: str, keys: Iterable[str]) -> None:
        with self._cluster.session() as session:
            session.write((_DELETE, (shelf, key)) for key in keys)

    def swap(self, shelf: str, key: str, old: bytes | None, new: bytes | None) -> bool:
        with self._cluster.session() as session:
            return any(applied for applied, *_ in session.read([(_UPDATE, (new, shelf, key, old))]))
