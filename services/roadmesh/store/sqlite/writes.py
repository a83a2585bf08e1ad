"""Changes to the store. Each function runs inside its caller's transaction."""

import json
import time
from collections.abc import Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from roadmesh.domain.geohash import encode
from roadmesh.domain.sighting import Sighting
from roadmesh.store.keys import bucket_of, cell_of, vehicle_key
from roadmesh.store.protocol import Revision
from roadmesh.store.rows import FIELDS, to_row

_INSERT = f"""
    INSERT OR REPLACE INTO sightings (bucket, geohash, vehicle, stored_ms, {", ".join(FIELDS)})
    VALUES (?, ?, ?, ?{", ?" * len(FIELDS)})"""
_KNOWN = """
    SELECT id, revision, stream, lineage, stored_ms, 0 FROM sightings
    WHERE id IN (SELECT value FROM json_each(:ids))
    UNION ALL
    SELECT id, revision, stream, lineage, stored_ms, 1 FROM retractions
    WHERE id IN (SELECT value FROM json_each(:ids))"""
_OF_OTHER_RUNS = "recording = ? AND (stream != ? OR lineage != ?)"


class _Known(NamedTuple):
    revision: Revision
    stored_ms: int
    retracted: bool


def put(db: Connection, sightings: Sequence[Sighting], crops: Mapping[str, bytes]) -> int:
    known, now_ms = _known(db, sightings), _now_ms()
    rows, places, new = [], [], 0
    for sighting in sightings:
        revision, old = Revision.of(sighting), known.get(sighting.id)
        if old and not revision.replaces(old.revision):
            continue
        if old is None or old.retracted:
            new += 1
        if old and old.retracted:
            db.execute("DELETE FROM retractions WHERE id = ?", (sighting.id,))
        if sighting.id in crops:
            db.execute("INSERT OR REPLACE INTO crops VALUES (?, ?)", (sighting.id, crops[sighting.id]))
        elif old and not revision.same_run(old.revision):
            db.execute("DELETE FROM crops WHERE id = ?", (sighting.id,))
        stored_ms = old.stored_ms if old else now_ms
        known[sighting.id] = _Known(revision, stored_ms, retracted=False)
        bucket, geohash = bucket_of(sighting.time_ms), encode(sighting.lat, sighting.lon)
        rows.append((bucket, geohash, vehicle_key(sighting), stored_ms, *to_row(sighting)))
        places.append((cell_of(geohash), bucket, sighting))
    db.executemany(_INSERT, rows)
    _list_in_directories(db, places)
    return new


def retract(db: Connection, sightings: Sequence[Sighting]) -> None:
    for sighting in sightings:
        revision, old = Revision.of(sighting), _known(db, [sighting]).get(sighting.id)
        if old and not revision.replaces(old.revision):
            continue
        db.execute("DELETE FROM sightings WHERE id = ?", (sighting.id,))
        db.execute("DELETE FROM crops WHERE id = ?", (sighting.id,))
        db.execute(
            "INSERT OR REPLACE INTO retractions VALUES (?, ?, ?, ?, ?, ?)",
            (sighting.id, *revision, old.stored_ms if old else _now_ms(), sighting.recording),
        )


def note_run(
    db: Connection,
    recordings: Sequence[str],
    stream: str,
    lineage: str,
    finished: bool,
    settings: Mapping[str, str],
) -> None:
    rows = [(recording, stream, lineage, finished, settings.get(recording, "")) for recording in recordings]
    db.executemany("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", rows)


def delete_other_runs(db: Connection, recordings: Sequence[str], stream: str, lineage: str) -> None:
    runs = [(recording, stream, lineage) for recording in recordings]
    db.executemany(f"DELETE FROM crops WHERE id IN (SELECT id FROM sightings WHERE {_OF_OTHER_RUNS})", runs)
    db.executemany(f"DELETE FROM sightings WHERE {_OF_OTHER_RUNS}", runs)
    db.executemany(f"DELETE FROM retractions WHERE {_OF_OTHER_RUNS}", runs)


def _known(db: Connection, sightings: Sequence[Sighting]) -> dict[str, _Known]:
    rows = db.execute(_KNOWN, {"ids": json.dumps([sighting.id for sighting in sightings])})
    return {key: _Known(Revision(*revision), stored_ms, gone) for key, *revision, stored_ms, gone in rows}


def _list_in_directories(db: Connection, places: Sequence[tuple[int, int, Sighting]]) -> None:
    """`places` holds each sighting after its cell and bucket."""
    stays_ms: dict[int, int] = {}
    latest_ms: dict[tuple[int, int], int] = {}
    for cell, bucket, sighting in places:
        stays_ms[cell] = max(stays_ms.get(cell, 0), sighting.last_seen_ms - sighting.time_ms)
        latest_ms[cell, bucket] = max(
            latest_ms.get((cell, bucket), sighting.time_ms), sighting.time_ms, sighting.last_seen_ms
        )
    db.executemany(
        "INSERT INTO cells VALUES (?, ?) ON CONFLICT (cell) "
        "DO UPDATE SET longest_stay_ms = max(longest_stay_ms, excluded.longest_stay_ms)",
        stays_ms.items(),
    )
    db.executemany(
        "INSERT INTO buckets VALUES (?, ?, ?) ON CONFLICT (cell, bucket) "
        "DO UPDATE SET last_seen_ms = max(last_seen_ms, excluded.last_seen_ms)",
        [(*key, time_ms) for key, time_ms in latest_ms.items()],
    )
    db.executemany(
        "INSERT OR IGNORE INTO camera_cells VALUES (?, ?)",
        {(sighting.camera, cell) for cell, _, sighting in places if sighting.camera is not None},
    )


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
