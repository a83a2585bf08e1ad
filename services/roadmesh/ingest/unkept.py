"""Copies of the segments that are to be kept, in the spool's file until storage has them.

A copy is written in its segment's transaction, so none is lost or doubled. Analysis never waits for it.
"""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from prometheus_client import Counter

from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.ingest_pb2 import SourceFile
from roadmesh.v1.mesh_pb2 import StreamRecord

_SCHEMA = """
CREATE TABLE IF NOT EXISTS unkept_streams (stream TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS unkept (
    number INTEGER PRIMARY KEY, stream TEXT NOT NULL, time_ms INTEGER NOT NULL, size INTEGER NOT NULL,
    after_ms INTEGER NOT NULL, file BLOB NOT NULL, value BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS unkept_by_stream ON unkept (stream, number, time_ms, size);
"""
_SEGMENTS = Counter("roadmesh_kept_video_segments", "Segments of cameras that keep their video.", ["fate"])
_KEPT, _LEFT_OUT = _SEGMENTS.labels("kept"), _SEGMENTS.labels("left_out")


class Copy(NamedTuple):
    number: int
    """As in the spool: the time of writing, in microseconds."""
    after_ms: int
    """How far the stream had come before it."""
    file: SourceFile
    segment: pb.SegmentRecord


class Waiting(NamedTuple):
    stream: str
    last_number: int
    span_ms: int
    size_bytes: int
    has_marker: bool


class Unkept:
    """Nothing is copied until `wanted` is set."""

    def __init__(
        self, db: sqlite3.Connection, locked: Callable[[], AbstractContextManager[object]], limit_bytes: int
    ) -> None:
        self._db, self._locked, self._limit_bytes = db, locked, limit_bytes
        self.wanted: Callable[[str], bool] = lambda _: False
        """By camera."""
        self.has_room = True
        """On the disk. Without it, segments are left out."""
        db.executescript(_SCHEMA)
        self._measure()

    @property
    def is_crowded(self) -> bool:
        return bool(self.used_bytes > self._limit_bytes / 2)

    def is_full(self, more_bytes: int) -> bool:
        return bool(self.used_bytes and self.used_bytes + more_bytes > self._limit_bytes)

    def add(self, stream: StreamRecord, copy: Copy, value: bytes) -> None:
        """Inside the spool's transaction."""
        size = len(value) if copy.segment.packets else 0
        if size and (self.is_full(size) or not self.has_room):
            _LEFT_OUT.inc()
            return
        if not self._db.execute("SELECT 1 FROM unkept_streams WHERE stream = ?", [stream.stream]).fetchall():
            self._db.execute(
                "INSERT INTO unkept_streams VALUES (?, ?)", (stream.stream, stream.SerializeToString())
            )
        row = (copy.number, stream.stream, copy.segment.time_ms, size, copy.after_ms)
        self._db.execute(
            "INSERT INTO unkept VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, copy.file.SerializeToString(), value)
        )
        self.used_bytes += size
        _KEPT.inc(bool(size))

    def waiting(self) -> list[Waiting]:
        query = """
            SELECT stream, max(number), max(time_ms) - min(time_ms), sum(size), min(size) = 0
            FROM unkept GROUP BY stream ORDER BY min(number)"""
        with self._locked():
            return [Waiting(*row) for row in self._db.execute(query).fetchall()]

    def stream(self, name: str) -> StreamRecord:
        with self._locked():
            rows = self._db.execute("SELECT record FROM unkept_streams WHERE stream = ?", [name]).fetchall()
        return StreamRecord.FromString(rows[0][0])

    def after(self, stream: str, number: int) -> Copy | None:
        query = """
            SELECT number, after_ms, file, value FROM unkept WHERE stream = ? AND number > ?
            ORDER BY number LIMIT 1"""
        with self._locked():
            rows = self._db.execute(query, (stream, number)).fetchall()
        for number, after_ms, file, value in rows:
            return Copy(number, after_ms, SourceFile.FromString(file), pb.SegmentRecord.FromString(value))
        return None

    def trim(self, stream: str, up_to: int) -> None:
        with self._locked():
            self._db.execute("DELETE FROM unkept WHERE stream = ? AND number <= ?", (stream, up_to))
            self._measure()

    def expire(self, before_us: int) -> None:
        """Also forgets the streams that have nothing waiting."""
        with self._locked():
            self._db.execute("DELETE FROM unkept WHERE number < ?", [before_us])
            self._db.execute("DELETE FROM unkept_streams WHERE stream NOT IN (SELECT stream FROM unkept)")
            self._measure()

    def _measure(self) -> None:
        [(self.used_bytes,)] = self._db.execute("SELECT coalesce(sum(size), 0) FROM unkept").fetchall()
