"""Shelves on Cassandra."""

import math
import secrets
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from cassandra import ConsistencyLevel, OperationTimedOut, Timeout

from roadmesh.domain.errors import UnavailableError
from roadmesh.store.cassandra.cluster import Cluster
from roadmesh.store.cassandra.session import Session
from roadmesh.store.shelves import Place

_GET = "SELECT value, swaps FROM {keyspace}.shelves WHERE shelf = ? AND key = ?"
_GET_NAMED = "SELECT shelf, key, value FROM {keyspace}.shelves WHERE shelf = ? AND key = ?"
_SCAN = "SELECT key, value FROM {keyspace}.shelves WHERE shelf = ? AND key >= ? %s ORDER BY key %s LIMIT ?"
_PUT = "INSERT INTO {keyspace}.shelves (shelf, key, value) VALUES (?, ?, ?) USING TTL ?"
_DELETE = "DELETE FROM {keyspace}.shelves WHERE shelf = ? AND key = ?"
_UNCHANGED = " IF value = ? AND swaps = ?"
_UPDATE = "UPDATE {keyspace}.shelves SET value = ?, swaps = ? WHERE shelf = ? AND key = ?"
_NO_LIMIT = 2**31 - 1
_LAST_EXPIRY_S = 2**31 - 86_400  # In its default storage mode, Cassandra refuses one after January 2038.
_MARK_BYTES = 8
MARKS = 32
_ATTEMPTS = 5
_LOCKS = 64


class CassandraShelves:
    """`get` and `scan` are never abandoned: what a search writes to the audit log must outlast the search."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        # Paxos is by partition, and rival rounds time each other out, so this process's threads take turns.
        self._turns = [threading.Lock() for _ in range(_LOCKS)]

    def get(self, shelf: str, key: str) -> bytes | None:
        with self._cluster.session() as session:
            return _row(session, shelf, key)[0] if session.exists else None

    def get_many(self, places: Iterable[Place]) -> dict[Place, bytes]:
        with self._cluster.session() as session:
            rows = session.read((_GET_NAMED, place) for place in places)
            return {(shelf, key): value for shelf, key, value in rows}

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
            if session.exists and limit != 0:
                yield from session.driver.execute(session.bind(cql, (shelf, *ends, limit or _NO_LIMIT)))

    def put(self, shelf: str, items: Mapping[str, bytes], keep_s: float | None = None) -> None:
        self.put_many({(shelf, key): value for key, value in items.items()}, keep_s)

    def put_many(self, items: Mapping[Place, bytes], keep_s: float | None = None) -> None:
        for_ever = keep_s is None or time.time() + keep_s > _LAST_EXPIRY_S
        ttl = 0 if for_ever else max(math.ceil(keep_s or 0), 1)
        with self._cluster.writing() as session:
            session.write((_PUT, (*place, value, ttl)) for place, value in items.items())

    def delete(self, shelf: str, keys: Iterable[str]) -> None:
        with self._cluster.writing() as session:
            session.write((_DELETE, (shelf, key)) for key in keys)

    def swap(self, shelf: str, key: str, old: bytes | None, new: bytes | None) -> bool:
        """A swap that times out may have been applied, and so may one that the driver sent twice.

        So each leaves a random mark, and a row keeps its latest marks. Reading them settles what happened.
        """
        mark = secrets.token_bytes(_MARK_BYTES)
        with self._turns[hash(shelf) % _LOCKS], self._cluster.writing() as session:
            value, marks = _row(session, shelf, key)
            if value != old or old == new:
                return bool(value == old)
            if new is None:
                statement = session.bind(_DELETE + _UNCHANGED, (shelf, key, old, marks))
            else:
                with_own = (mark + (marks or b""))[: MARKS * _MARK_BYTES]
                statement = session.bind(_UPDATE + _UNCHANGED, (new, with_own, shelf, key, old, marks))
            unsure = False
            for _ in range(_ATTEMPTS):
                with suppress(Timeout, OperationTimedOut):
                    was_unsure, unsure = unsure, True
                    if session.driver.execute(statement).one()[0]:
                        return True
                    unsure = was_unsure
                    # It was refused, and so would be any copy of it that is still on its way.
                    now, marks_now = _row(session, shelf, key, self._cluster.serial if unsure else None)
                    if mark in (marks_now or b"") or (unsure and new is None and now is None):
                        return True
                    if not unsure or _reaches_back(marks_now, marks):
                        return False
                    break
        raise UnavailableError(f"{self._cluster.name}: a change timed out, and may or may not have been made")


def _row(session: Session, shelf: str, key: str, serial: ConsistencyLevel | None = None) -> Any:
    statement = session.bind(_GET, (shelf, key))
    statement.consistency_level = serial
    return session.driver.execute(statement).one() or (None, None)


def _reaches_back(marks: bytes | None, earlier: bytes | None) -> bool:
    """Whether they list every swap since the earlier ones."""
    if earlier:
        return earlier[:_MARK_BYTES] in (marks or b"")
    return 0 < len(marks or b"") < MARKS * _MARK_BYTES
