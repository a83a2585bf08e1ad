"""The tables. docs/store.md describes the format."""

from roadmesh.store.sqlite.database import Layout

APPLICATION_ID = int.from_bytes(b"RMst")

_UPGRADES = (
    """ALTER TABLE sightings ADD COLUMN corrected TEXT NOT NULL DEFAULT '';
    ALTER TABLE sightings ADD COLUMN original TEXT NOT NULL DEFAULT '';""",
)
FORMAT_VERSION = 1 + len(_UPGRADES)

_TABLES = """
CREATE TABLE sightings (
    number INTEGER PRIMARY KEY, place INTEGER NOT NULL, vehicle INTEGER NOT NULL, id_hash INTEGER NOT NULL,
    stored_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL,
    time_ms INTEGER NOT NULL, last_seen_ms INTEGER NOT NULL, lat REAL NOT NULL, lon REAL NOT NULL,
    id TEXT NOT NULL, track TEXT NOT NULL, plate TEXT, confidence REAL,
    camera TEXT, label TEXT, color TEXT, direction TEXT, heading TEXT, mobile INTEGER NOT NULL,
    revision INTEGER NOT NULL, final INTEGER NOT NULL, stream TEXT NOT NULL, lineage TEXT NOT NULL,
    recording TEXT NOT NULL, source TEXT NOT NULL, offset_ms INTEGER, amended INTEGER NOT NULL
);
CREATE INDEX by_recording ON sightings (recording);
CREATE INDEX by_expiry ON sightings (expires_ms);

-- Tables and not indexes, so that a batch's entries can be added in order, which visits each page once.
CREATE TABLE by_id (id_hash INTEGER, number INTEGER, PRIMARY KEY (id_hash, number)) WITHOUT ROWID;
CREATE TABLE by_vehicle (
    vehicle INTEGER, time_ms INTEGER, number INTEGER, PRIMARY KEY (vehicle, time_ms, number)
) WITHOUT ROWID;
CREATE TRIGGER unlist AFTER DELETE ON sightings BEGIN
    DELETE FROM by_id WHERE id_hash = old.id_hash AND number = old.number;
    DELETE FROM by_vehicle WHERE vehicle = old.vehicle AND time_ms = old.time_ms AND number = old.number;
    INSERT OR IGNORE INTO maybe_unseen VALUES (old.vehicle);
END;

CREATE TABLE blocks (
    place INTEGER NOT NULL, part INTEGER NOT NULL, first_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL,
    last_seen_ms INTEGER NOT NULL, entries BLOB NOT NULL, UNIQUE (place, part)
);

CREATE TABLE vehicles (number INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL UNIQUE);
CREATE TABLE kinds (number INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE names (number INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE grams (gram TEXT, vehicle INTEGER, PRIMARY KEY (gram, vehicle)) WITHOUT ROWID;
CREATE TABLE maybe_unseen (vehicle INTEGER PRIMARY KEY);

CREATE TABLE cells (cell INTEGER PRIMARY KEY, longest_stay_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL);
CREATE TABLE camera_cells (
    camera TEXT, cell INTEGER, expires_ms INTEGER NOT NULL, PRIMARY KEY (camera, cell)
) WITHOUT ROWID;
CREATE TABLE buckets (
    cell INTEGER, bucket INTEGER, last_seen_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL,
    PRIMARY KEY (cell, bucket)
) WITHOUT ROWID;

CREATE TABLE crops (id TEXT NOT NULL PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE retractions (
    id TEXT PRIMARY KEY, revision INTEGER NOT NULL, stream TEXT NOT NULL, lineage TEXT NOT NULL,
    stored_ms INTEGER NOT NULL, expires_ms INTEGER NOT NULL, recording TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX retractions_by_recording ON retractions (recording);
CREATE TABLE runs (
    recording TEXT PRIMARY KEY, stream TEXT NOT NULL, lineage TEXT NOT NULL, finished INTEGER NOT NULL,
    settings TEXT NOT NULL, expires_ms INTEGER NOT NULL
) WITHOUT ROWID;
"""

LAYOUT = Layout("store.sqlite", APPLICATION_ID, FORMAT_VERSION, _TABLES, _UPGRADES)
