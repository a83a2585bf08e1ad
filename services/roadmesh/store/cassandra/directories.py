"""Which partitions hold rows. Entries are only added, and each outlives the rows that it lists."""

import time
from collections.abc import Iterable, Set
from functools import lru_cache
from typing import NamedTuple

from roadmesh.domain.digest import digest
from roadmesh.store.cassandra.session import Request, Session

ZONE_SHIFT = 15
"""A cell's zone is its geohash's first two characters: a square of about 1,000 km."""
ERA_SHIFT = 10
"""A bucket's era is 1,024 hours, about six weeks."""

_DAY_S = 86_400
_REACH_BITS = 4
_CAMERAS = 1 << 14
_ANY = 1 << 62
_REMEMBERED = 100_000
_INSERT = """
    INSERT INTO {keyspace}.directories (name, item, shard, reach, expires_s)
    VALUES (?, ?, ?, ?, ?) USING TTL ?"""
_SELECT = "SELECT %s FROM {keyspace}.directories WHERE name = ? AND item >= ? AND item <= ?"


class Entry(NamedTuple):
    name: str
    item: int
    shard: int
    reach: int
    """At least the number of buckets that a stay runs on past its first."""
    expires_s: int
    """In the key, so that an entry for short-lived rows cannot overwrite one for long-lived rows."""

    def insert(self, now_s: int) -> Request:
        return _INSERT, (*self, max(self.expires_s - now_s, 1))


class Directory(NamedTuple):
    name: str
    step_s: int = _DAY_S
    """Expiry is rounded up to this. It is long where the same item is listed day after day."""

    def entry(self, item: int, expires_s: int, shard: int = 0, reach: int = 0) -> Entry:
        # Both are rounded up, so that an item has few entries.
        spare_bits = max(reach.bit_length() - _REACH_BITS, 0)
        reach = -(-reach >> spare_bits) << spare_bits
        return Entry(self.name, item, shard, reach, outliving(expires_s, self.step_s))

    def select(self, first: int = -_ANY, last: int = _ANY) -> Request:
        """Gives item, shard and reach, with repeats."""
        return _SELECT % "item, shard, reach", (self.name, first, last)

    def select_named(self, first: int, last: int) -> Request:
        """Gives name, item and shard, with repeats."""
        return _SELECT % "name, item, shard", (self.name, first, last)


class Entries:
    """Writes each entry once."""

    def __init__(self) -> None:
        self._made: set[Entry] = set()

    def add(self, session: Session, entries: Set[Entry], others: Iterable[Request]) -> None:
        """The other writes go with them."""
        new, now_s = entries - self._made, int(time.time())
        session.write([*others, *(entry.insert(now_s) for entry in new)])
        if len(self._made) > _REMEMBERED:
            self.clear()
        self._made.update(new)

    def clear(self) -> None:
        self._made = set()


def outliving(expires_s: int, step_s: int = _DAY_S) -> int:
    return ((expires_s + 60) // step_s + 1) * step_s


ROTATIONS = Directory("rotations", 32 * _DAY_S)
"""Its items are the shards of that table."""


@lru_cache(_CAMERAS)
def zones(camera: str | None) -> Directory:
    """Of every camera, for None."""
    return Directory(f"zones/{digest(camera)}", 32 * _DAY_S)


@lru_cache(_CAMERAS)
def cells(camera: str | None, zone: int) -> Directory:
    return Directory(f"cells/{digest(camera)}/{zone}", 32 * _DAY_S)


def eras(cell: int) -> Directory:
    return Directory(f"eras/{cell}", 32 * _DAY_S)


def buckets(cell: int, era: int) -> Directory:
    return Directory(f"buckets/{cell}/{era}")


def runs(recording: str) -> Directory:
    return Directory(f"runs/{recording}")
