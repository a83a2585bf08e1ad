"""What searches test and count, packed by hour and place, so that NumPy reads it with no step per row."""

import json
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.errors import InputError
from roadmesh.domain.geohash import encode_each
from roadmesh.domain.period import Period
from roadmesh.store.keys import BUCKET_MS
from roadmesh.store.protocol import KeyRange

ENTRY = np.dtype(
    [
        *((name, "<i8") for name in ("number", "vehicle", "time_ms", "last_seen_ms", "expires_ms")),
        *((name, "<f8") for name in ("lat", "lon")),
        *((name, "<i4") for name in ("kind", "color", "recording", "spare")),
    ]
)
Entries = NDArray[np.void]

TILE_BITS = 30
"""A tile is a geohash's first six characters, about 1.2 by 0.6 km. A place is a bucket, then a tile."""
TILE_BITS_IN_CELL = 5

_BITS_IN_TILE = 10
_MAX_BUCKET = 1 << 27
_PART_BITS = 15  # A block holds only rows whose numbers differ in these, which bounds the cost of a change.
_BATCH_BYTES = 8 << 20

_ADD = """
    INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (place, part) DO UPDATE SET
        first_ms = min(first_ms, excluded.first_ms), last_ms = max(last_ms, excluded.last_ms),
        last_seen_ms = max(last_seen_ms, excluded.last_seen_ms),
        entries = CAST(entries || excluded.entries AS BLOB)"""
# CROSS JOIN fixes the order of the loops, and so of the rows.
_READ = f"""
    SELECT place >> {TILE_BITS}, entries FROM json_each(?) CROSS JOIN blocks
    ON place BETWEEN value >> {TILE_BITS_IN_CELL}
        AND (value >> {TILE_BITS_IN_CELL}) + (value & {(1 << TILE_BITS_IN_CELL) - 1})
    WHERE first_ms < ? AND {{}} >= ?"""


def places_of(entries: Entries) -> NDArray[np.int64]:
    buckets = entries["time_ms"] // BUCKET_MS
    if ((buckets < -_MAX_BUCKET) | (buckets >= _MAX_BUCKET)).any():
        raise InputError("a sighting's time is more than 15,000 years from now; give it in milliseconds")
    tiles = encode_each(entries["lat"], entries["lon"]) >> _BITS_IN_TILE
    places: NDArray[np.int64] = buckets << TILE_BITS | tiles
    return places


def add(db: Connection, places: NDArray[np.int64], entries: Entries) -> None:
    """The entries are in the order of their numbers."""
    order = np.argsort(places, kind="stable")
    places, entries = places[order], entries.take(order)
    parts = entries["number"] >> _PART_BITS
    starts = np.flatnonzero(np.r_[True, (np.diff(places) != 0) | (np.diff(parts) != 0)])
    columns = (
        places[starts],
        parts[starts],
        np.minimum.reduceat(entries["time_ms"], starts),
        np.maximum.reduceat(entries["time_ms"], starts),
        np.maximum.reduceat(entries["last_seen_ms"], starts),
    )
    packed, offsets = entries.tobytes(), (starts * ENTRY.itemsize).tolist()
    blobs = (packed[start:end] for start, end in zip(offsets, [*offsets[1:], None], strict=True))
    db.executemany(_ADD, zip(*(column.tolist() for column in columns), blobs, strict=True))


def drop(db: Connection, rows: Iterable[tuple[int, int]]) -> None:
    """Each row is a sighting's number and place."""
    numbers = defaultdict(set)
    for number, place in rows:
        numbers[place, number >> _PART_BITS].add(number)
    where = "WHERE place = ? AND part = ?"
    for block, gone in numbers.items():
        [(blob,)] = db.execute(f"SELECT entries FROM blocks {where}", block)
        entries = np.frombuffer(blob, ENTRY)
        if len(entries) == len(gone):
            db.execute(f"DELETE FROM blocks {where}", block)
        else:
            kept = entries.compress([number not in gone for number in entries["number"].tolist()])
            db.execute(f"UPDATE blocks SET entries = ? {where}", (kept.tobytes(), *block))


def read(db: Connection, ranges: Sequence[KeyRange], period: Period) -> Generator[Entries, None, None]:
    """All that is in the ranges and the period, and some that is near. Whole buckets, oldest first."""
    sql = _READ.format("last_seen_ms" if period.present else "last_ms")
    blobs: list[bytes] = []
    size, before = 0, None
    with closing(db.execute(sql, (json.dumps(_seeks(ranges)), period.to_ms, period.from_ms))) as rows:
        for bucket, blob in rows:
            if size > _BATCH_BYTES and bucket != before:
                yield np.frombuffer(b"".join(blobs), ENTRY)
                blobs, size = [], 0
            blobs.append(blob)
            size, before = size + len(blob), bucket
    if blobs:
        yield np.frombuffer(b"".join(blobs), ENTRY)


def _seeks(ranges: Sequence[KeyRange]) -> list[int]:
    """In order, each a first place and then how many follow it. Ranges that share a tile are joined."""
    tiles: list[tuple[int, int, Sequence[int]]] = []
    for first, last, buckets in sorted(ranges):
        low, high = first >> _BITS_IN_TILE, last >> _BITS_IN_TILE
        if tiles and low <= tiles[-1][1]:
            low, _, others = tiles.pop()
            buckets = buckets if buckets == others else sorted({*buckets, *others})
        tiles.append((low, high, buckets))
    return sorted(
        (bucket << TILE_BITS | low) << TILE_BITS_IN_CELL | high - low
        for low, high, buckets in tiles
        for bucket in buckets
    )
