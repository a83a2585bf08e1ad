"""Which partitions hold rows. Entries are only added, and each outlives the rows that it lists."""

from functools import lru_cache
from typing import NamedTuple

from roadmesh.domain.digest import digest
from roadmesh.store.cassandra.session import Request

ZONE_SHIFT = 15
"""A cell's zone is its geohash's first two characters: a square of about 1,000 km."""
ERA_SHIFT = 10
"""A bucket's era is 1,024 hours, about six weeks."""

_DAY_S = 86_400
_REACH_BITS = 4
_CAMERAS = 1 << 14
_ANY = 1 << 62
_INSERT = """
    INSERT INTO {keyspace}.directories (name, item, shard, reach, expires_s)
    VALUES (?, ?, ?, ?, ?) USING TTL ?"""
_SELECT = "SELECT item, shard, reach FROM {keyspace}.directories WHERE name = ? AND item >= ? AND item <= ?"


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
        return Entry(self.name, item, shard, reach, ((expires_s + 60) // self.step_s + 1) * self.step_s)

    def select(self, first: int = -_ANY, last: int = _ANY) -> Request:
        """Gives item, shard and reach, with repeats."""
        return _SELECT, (self.name, first, last)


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


def plate_eras(plate: str) -> Directory:
    return Directory(f"plate/{plate}")


def runs(recording: str) -> Directory:
    return Directory(f"runs/{recording}")
