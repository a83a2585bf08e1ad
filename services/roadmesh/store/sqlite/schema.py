"""The tables. docs/store.md describes the format."""

from roadmesh.store.rows import FIELDS
from roadmesh.store.sqlite.database import Layout

APPLICATION_ID = int.from_bytes(b"RMst")
FORMAT_VERSION = 1

HAS_PLATE = "vehicle >= '0'"
"""SQLite uses a partial index only for a query that repeats its condition."""

_TABLES = f"""
CREATE TABLE sightings (
    bucket INTEGER NOT NULL, geohash INTEGER NOT NULL, vehicle TEXT NOT NULL, stored_ms INTEGER NOT NULL,
    id TEXT NOT NULL, track TEXT NOT NULL, plate TEXT, confidence REAL,
    time_ms INTEGER NOT NULL, last_seen_ms INTEGER NOT NULL, lat REAL NOT NULL, lon REAL NOT NULL,
    camera TEXT, label TEXT, color TEXT, direction TEXT, heading TEXT, mobile INTEGER NOT NULL,
    revision INTEGER NOT NULL, final INTEGER NOT NULL, stream TEXT NOT NULL, lineage TEXT NOT NULL,
    recording TEXT NOT NULL, source TEXT NOT NULL, offset_ms INTEGER
);
CREATE UNIQUE INDEX by_id ON sightings (id);
-- It holds all that a search tests and a count needs, so only listed rows are fetched from the table.
CREATE INDEX by_cell ON sightings (bucket, geohash, time_ms, lat, lon, vehicle, last_seen_ms, camera);
CREATE INDEX by_plate ON sightings (vehicle, time_ms) WHERE {HAS_PLATE};
CREATE INDEX by_recording ON sightings (recording);

CREATE TABLE cells (cell INTEGER PRIMARY KEY, longest_stay_ms INTEGER NOT NULL);
CREATE TABLE camera_cells (camera TEXT, cell INTEGER, PRIMARY KEY (camera, cell)) WITHOUT ROWID;
CREATE TABLE buckets (
    cell INTEGER, bucket INTEGER, last_seen_ms INTEGER NOT NULL, PRIMARY KEY (cell, bucket)
) WITHOUT ROWID;

CREATE TABLE crops (id TEXT NOT NULL PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE retractions (
    id TEXT PRIMARY KEY, revision INTEGER NOT NULL, stream TEXT NOT NULL, lineage TEXT NOT NULL,
    stored_ms INTEGER NOT NULL, recording TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX retractions_by_recording ON retractions (recording);
CREATE TABLE runs (
    recording TEXT PRIMARY KEY, stream TEXT NOT NULL, lineage TEXT NOT NULL, finished INTEGER NOT NULL,
    settings TEXT NOT NULL
) WITHOUT ROWID;
"""

LAYOUT = Layout("store.sqlite", APPLICATION_ID, FORMAT_VERSION, _TABLES)

COLUMNS = ", ".join(f"sightings.{name}" for name in FIELDS)
