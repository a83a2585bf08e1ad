"""Which partitions hold each plate's sightings, and the index of plates for partial and near matches.

A writer lists a plate after it has written the plate's rows, and reads first what is listed. It cannot go
by memory, because another process may have forgotten the plate since.
"""

import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import lru_cache
from typing import Any, NamedTuple

from roadmesh.domain.batches import chunks
from roadmesh.domain.digest import digest
from roadmesh.store.cassandra import directories, rotations
from roadmesh.store.cassandra.session import KEYS_PER_READ, Request, Session
from roadmesh.store.cassandra.shards import Shards

_ROTATION_PARTITIONS = 5
"""Their rows are a tenth the size of a sighting's, and a search reads every shard."""
_RECENT = 10_000
_COLUMNS = "expires_s, era, shard, home_shard, home"
# An entry that this misses is only written again.
_LATEST = f"SELECT plate, {_COLUMNS} FROM {{keyspace}}.plates WHERE plate IN ? PER PARTITION LIMIT 16"
_ALL = f"SELECT {_COLUMNS} FROM {{keyspace}}.plates WHERE plate = ?"
_INSERT = f"INSERT INTO {{keyspace}}.plates (plate, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?) USING TTL ?"
_DELETE = "DELETE FROM {keyspace}.plates WHERE plate = ? AND expires_s = ? AND era = ? AND shard = ?"
_ANY_ROW = "SELECT era, shard FROM {keyspace}.by_plate WHERE plate = ? AND era = ? AND shard = ? LIMIT 1"
_SLICE = "SELECT %s FROM {keyspace}.rotations WHERE shard IN ? AND code >= ? AND code <= ?"
_INSERT_ROTATION = """
    INSERT INTO {keyspace}.rotations (shard, code, home, plate) VALUES (?, ?, ?, ?)
    USING TIMESTAMP ? AND TTL ?"""
_DELETE_ROTATION = "DELETE FROM {keyspace}.rotations WHERE shard = ? AND code = ? AND home = ?"


class Need(NamedTuple):
    """A partition of `by_plate` that must be listed until then."""

    expires_s: int
    era: int
    shard: int


Needs = Mapping[tuple[str, str], Set[Need]]
"""By plate key and its digest."""


class Plates:
    """A plate's home is a shard and a random number. Each day's first sighting renews its rotations there."""

    def __init__(self, entries: directories.Entries) -> None:
        self._entries = entries
        shards = Shards(_ROTATION_PARTITIONS)
        # Remembered, so that threads that meet a new plate together write the same rows.
        self._new_home = lru_cache(_RECENT)(lambda _, rows: (shards.take(rows=rows), secrets.randbits(63)))
        self._homing = threading.Lock()  # lru_cache lets two threads both miss.

    def note(self, session: Session, needs: Needs, began_us: int) -> None:
        """Of racing renewals, the one that began later stands."""
        listed = defaultdict(list)
        for plate, *entry in session.read_keys(_LATEST, [plate for _, plate in needs]):
            listed[plate].append(entry)
        self._list(session, needs, listed, began_us)

    def _list(self, session: Session, needs: Needs, listed: Mapping[str, list[Any]], began_us: int) -> None:
        now_s, shard_entries = int(time.time()), set()
        renewals, inserts = [], []
        for (key, plate), its in needs.items():
            rows = listed.get(plate, [])
            missing = [n for n in its if not any(r[0] >= n[0] and (r[1], r[2]) == n[1:] for r in rows)]
            if not missing:
                continue
            expires_s = max(missing).expires_s
            home = rows[0][3:] if rows else []
            if not rows or rows[0][0] < expires_s:
                codes = rotations.codes(key)
                with self._homing:
                    home = home or self._new_home(plate, len(codes))
                shard_entries.add((home[0], expires_s))
                rest = home[1], key, began_us, max(expires_s - now_s, 1)
                renewals += [(_INSERT_ROTATION, (home[0], code, *rest)) for code in codes]
            inserts += [(_INSERT, (plate, *n, *home, max(n.expires_s - now_s, 1))) for n in missing]
        self._entries.add(session, {directories.ROTATIONS.entry(*e) for e in shard_entries}, renewals)
        session.write(inserts)

    def forget(self, session: Session, key: str) -> None:
        """It leaves a plate that still has a sighting."""
        plate = digest(key)
        entries = list(session.read([(_ALL, [plate])]))
        needs = {Need(*entry[:3]) for entry in entries}
        if _occupied(session, plate, needs):
            return
        # Entries go first, or one could be left that vouches for rotations that are gone.
        session.write((_DELETE, (plate, *need)) for need in needs)
        # A writer that raced another, or was killed, may have left rotations that no entry names.
        codes = rotations.codes(key)
        rows = _in_slices(session, "shard, code, home, plate", [(code, code) for code in codes])
        session.write((_DELETE_ROTATION, row[:3]) for row in rows if row[3] == key)
        if seen_meanwhile := _occupied(session, plate, needs):
            # Whatever its writer listed may just have been deleted.
            self._list(session, {(key, plate): seen_meanwhile}, {}, time.time_ns() // 1000)


def partitions(session: Session, plate: str) -> set[tuple[int, int]]:
    """The eras and shards of the plate with this digest."""
    return {entry[1:3] for entry in session.read([(_ALL, [plate])])}


def candidates(session: Session, slices: Iterable[rotations.Slice]) -> Iterator[str]:
    """The plate keys with a rotation in these slices, with repeats."""
    return (key for (key,) in _in_slices(session, "plate", slices))


def _in_slices(session: Session, columns: str, slices: Iterable[rotations.Slice]) -> Iterator[Any]:
    shards = {shard for shard, _, _ in session.read([directories.ROTATIONS.select(0, 2**63 - 1)])}
    requests: Iterable[Request] = (
        (_SLICE % columns, (few, *ends)) for ends in slices for few in chunks(shards, KEYS_PER_READ)
    )
    return session.read(requests)


def _occupied(session: Session, plate: str, needs: Set[Need]) -> set[Need]:
    found = set(session.read((_ANY_ROW, (plate, *where)) for where in {need[1:] for need in needs}))
    return {need for need in needs if need[1:] in found}
