"""Without Kafka: a bounded copy of subscribed cameras' video, so that the spool waits for no worker."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.pipelines.live.upstream import is_key
from roadmesh.runtime.log import Entry
from roadmesh.runtime.sqlite_guard import format_of, guarded
from roadmesh.runtime.topics import SEGMENTS, Record
from roadmesh.v1.mesh_pb2 import StreamRecord
from roadmesh.v1.records_pb2 import SegmentRecord

FORMAT_VERSION = 1
FILE_NAME = "relay.sqlite"
_WAIT_S = 10
_FETCHED = 4
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE streams (
    id TEXT PRIMARY KEY, record BLOB NOT NULL, bytes INTEGER NOT NULL, last INTEGER NOT NULL,
    written_s REAL NOT NULL);
CREATE TABLE segments (
    stream TEXT NOT NULL REFERENCES streams ON DELETE CASCADE, number INTEGER NOT NULL,
    time_ms INTEGER NOT NULL, is_key INTEGER NOT NULL, written_s REAL NOT NULL, value BLOB NOT NULL);
CREATE UNIQUE INDEX segments_in_order ON segments (stream, number);
CREATE TRIGGER shrink AFTER DELETE ON segments BEGIN
    UPDATE streams SET bytes = bytes - length(OLD.value) WHERE id = OLD.stream; END;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# It cuts before a key frame, so that what is left can be decoded. With none to cut at, all goes.
_CUT = (
    "DELETE FROM segments WHERE stream = :id AND number < coalesce((SELECT number FROM segments"
    " WHERE stream = :id AND is_key AND {} ORDER BY number LIMIT 1), 1 << 62)"
)


def path_of(config: Config) -> Path:
    return config.data / FILE_NAME


class Relay:
    """Any thread or process may call it. A segment keeps the spool's number, which is when it arrived."""

    def __init__(self, config: Config) -> None:
        self._path, self._lock = path_of(config), threading.Lock()
        self._limit_bytes = config.pipelines.backlog_mb * 1e6
        self._keep_s = min(config.pipelines.backlog_hours * 3600, config.retention_days * 86_400)
        # Most pipelines need no video, and can go on for as long as the log has the stream.
        self._listed_s = max(self._keep_s, config.log_retention_days * 86_400)
        with guarded(self._path, self._lock), FileLock(self._path.with_suffix(".lock"), timeout=_WAIT_S):
            self._db = db = sqlite3.connect(
                self._path, _WAIT_S, isolation_level=None, check_same_thread=False
            )
            try:
                version = format_of(db, self._path, FORMAT_VERSION)
            except InputError:
                db.close()
                raise
            if not version:
                self._path.chmod(0o600)
                db.execute("PRAGMA auto_vacuum=INCREMENTAL")
            db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST")
            db.executescript("PRAGMA foreign_keys=ON;" + ("" if version else _SCHEMA))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def add(self, id: str, stream: StreamRecord, segment: Record[SegmentRecord]) -> None:
        """A repeat is ignored. Past the limit, the stream that holds the most loses its oldest video."""
        value, now_s = segment.value.SerializeToString(), time.time()
        with self._transaction() as db:
            if not db.execute(
                "INSERT INTO streams VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                " record = excluded.record, bytes = bytes + excluded.bytes, last = excluded.last,"
                " written_s = excluded.written_s WHERE last < excluded.last",
                (id, stream.SerializeToString(), len(value), segment.offset, now_s),
            ).rowcount:
                return
            row = (id, segment.offset, segment.time_ms, is_key(segment.value), now_s, value)
            db.execute("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)", row)
            while db.execute("SELECT sum(bytes) FROM streams").fetchone()[0] > self._limit_bytes:
                (largest,) = db.execute("SELECT id FROM streams ORDER BY bytes DESC LIMIT 1").fetchone()
                later = "number > (SELECT min(number) FROM segments WHERE stream = :id)"
                db.execute(_CUT.format(later), {"id": largest})

    def streams(self) -> dict[str, StreamRecord]:
        """By id, oldest first."""
        rows = self._rows("SELECT id, record FROM streams ORDER BY rowid")
        return {id: StreamRecord.FromString(record) for id, record in rows}

    def stream(self, id: str) -> StreamRecord | None:
        rows = self._rows("SELECT record FROM streams WHERE id = ?", id)
        return StreamRecord.FromString(rows[0][0]) if rows else None

    def fetch(self, id: str, offset: int) -> list[Entry]:
        query = "SELECT time_ms, value, number FROM segments WHERE stream = ? AND number >= ? ORDER BY number"
        rows = self._rows(f"{query} LIMIT {_FETCHED}", id, offset)
        return [Entry(SEGMENTS, str(time_ms), value, number) for time_ms, value, number in rows]

    def release(self, id: str, before_ms: int) -> None:
        """It keeps the last key frame but one before that time, as a decoder that resumes there needs."""
        with self._transaction() as db:
            keys: list[int] = []
            query = "SELECT number, time_ms FROM segments WHERE stream = ? AND is_key ORDER BY number"
            for number, time_ms in (rows := db.execute(query, (id,))):
                if time_ms > before_ms:
                    break
                keys.append(number)
            rows.close()
            if len(keys) > 2:
                db.execute("DELETE FROM segments WHERE stream = ? AND number < ?", (id, keys[-2]))

    def drop(self, id: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM streams WHERE id = ?", (id,))

    def expire(self) -> None:
        """It also cuts off the free pages, which hold video."""
        since_s, listed_s = time.time() - self._keep_s, time.time() - self._listed_s
        with self._transaction() as db:
            db.execute("DELETE FROM streams WHERE written_s < ? AND NOT bytes", (listed_s,))
            for (id,) in db.execute("SELECT id FROM streams WHERE bytes").fetchall():
                db.execute(_CUT.format("written_s >= :since"), {"id": id, "since": since_s})
        with guarded(self._path, self._lock):
            self._db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def _rows(self, query: str, *values: object) -> Sequence[Any]:
        with guarded(self._path, self._lock):
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with guarded(self._path, self._lock), self._db as db:
            db.execute("BEGIN IMMEDIATE")
            yield db
