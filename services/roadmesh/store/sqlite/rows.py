"""Adds and deletes rows of `sightings`, with all that is derived from them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from sqlite3 import Connection
from typing import Any
from zlib import crc32

import numpy as np

from roadmesh.domain.sighting import Sighting
from roadmesh.store.keys import vehicle_key
from roadmesh.store.rows import FIELDS
from roadmesh.store.sqlite import blocks, directories, numbering, vehicles

Lifetime = tuple[int, int]
"""When a sighting was first stored and when it expires, in ms."""

_KEYS = ("number", "place", "vehicle", "id_hash", "stored_ms", "expires_ms")
_INSERT = (
    f"INSERT INTO sightings ({', '.join(_KEYS + FIELDS)}) VALUES ({', '.join('?' * len(_KEYS + FIELDS))})"
)
_LIST = "INSERT INTO {0} SELECT {1}, number FROM sightings WHERE number >= ? ORDER BY {1}"


def with_ids(db: Connection, columns: str, ids: Iterable[str]) -> Iterator[Any]:
    """The id and these columns of each that is stored, expired or not."""
    wanted = set(ids)
    sql = f"""
        SELECT sightings.id, {columns} FROM json_each(?) CROSS JOIN by_id ON by_id.id_hash = value
        CROSS JOIN sightings USING (number)"""
    rows = db.execute(sql, (json.dumps(sorted(set(_hashes(wanted)))),)).fetchall()
    return (row for row in rows if row[0] in wanted)


def insert(db: Connection, sightings: Sequence[Sighting], lifetimes: Sequence[Lifetime]) -> None:
    """No row has any of their ids."""
    if not sightings:
        return
    columns = {name: list(map(attrgetter(name), sightings)) for name in FIELDS}
    for name in ("mobile", "final"):  # sqlite3 looks for an adapter for each bool, which is slow.
        columns[name] = list(map(int, columns[name]))
    [(first,)] = db.execute("SELECT coalesce(max(number), 0) + 1 FROM sightings")
    stored_ms, expires_ms = ([lifetime[n] for lifetime in lifetimes] for n in (0, 1))
    entries = _entries(db, sightings, columns)
    entries["number"], entries["expires_ms"] = np.arange(first, first + len(entries)), expires_ms
    places = blocks.places_of(entries)
    keys = [column.tolist() for column in (entries["number"], places, entries["vehicle"])]
    db.executemany(
        _INSERT, zip(*keys, _hashes(columns["id"]), stored_ms, expires_ms, *columns.values(), strict=True)
    )
    db.execute(_LIST.format("by_id", "id_hash"), (first,))
    db.execute(_LIST.format("by_vehicle", "vehicle, time_ms"), (first,))
    blocks.add(db, places, entries)
    directories.add(db, places, entries, columns["camera"])


def delete(db: Connection, rows: Sequence[tuple[int, int]]) -> None:
    """Each row is a sighting's number and place. Crops are left."""
    db.executemany("DELETE FROM sightings WHERE number = ?", [(number,) for number, _ in rows])
    blocks.drop(db, rows)


def _hashes(ids: Iterable[str]) -> Iterator[int]:
    """Short, so that the index has few pages. Some ids share one."""
    return (crc32(sighting_id.encode()) - (1 << 31) for sighting_id in ids)


def _entries(db: Connection, sightings: Sequence[Sighting], columns: dict[str, list[Any]]) -> blocks.Entries:
    entries = np.zeros(len(columns["id"]), blocks.ENTRY)
    for name in ("time_ms", "last_seen_ms", "lat", "lon"):
        entries[name] = columns[name]

    keys = list(map(vehicle_key, sightings))
    entries["vehicle"] = list(map(vehicles.assign(db, set(keys)).__getitem__, keys))

    parked = [None if direction is None else direction == "stationary" for direction in columns["direction"]]
    kinds = list(zip(columns["camera"], columns["label"], map(bool, columns["mobile"]), parked, strict=True))
    text_of = {kind: json.dumps(kind) for kind in set(kinds)}
    numbers, _ = numbering.assign(db, "kinds", set(text_of.values()))
    entries["kind"] = [numbers[text_of[kind]] for kind in kinds]

    numbers, _ = numbering.assign(db, "names", {*columns["color"], *columns["recording"]} - {None})
    for name in ("color", "recording"):
        entries[name] = [numbers.get(text, 0) for text in columns[name]]
    return entries
