"""Segments on disk, from when they arrive until the log has them or the pipeline is done with them."""

import math
import threading
import time
import uuid
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from prometheus_client import Counter

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.spool_file import SpoolFile
from roadmesh.ingest.unkept import Copy, Unkept
from roadmesh.runtime.disk import Disk
from roadmesh.runtime.lag import Lag
from roadmesh.runtime.topics import CUT_SHORT, END_OF_STREAM, HEARTBEAT, SEGMENTS
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.ingest_pb2 import SourceFile
from roadmesh.v1.mesh_pb2 import StreamRecord

_RECORDINGS_SILENCE_S = 3600
_EXPIRE_EVERY_S = 600
_SENDER_MEMORY_MS = 90 * 86_400_000
_TAKEN = Counter("roadmesh_ingest_bytes", "Video that the spool took.")


class SpoolFullError(UnavailableError):
    """A live camera leaves a gap. A sender of recordings tries again later."""


class StreamEndedError(UnavailableError):
    """The stream was ended while its feed was silent. Open another."""


class Spooled(NamedTuple):
    number: int
    """Rises across all streams, with holes."""
    stream: str
    time_ms: int
    is_last: bool
    value: bytes


@dataclass
class _Stream:
    record: StreamRecord
    next_sequence: int
    heard_s: float


class Spool:
    """One process holds it, and any thread may call it."""

    def __init__(
        self, data_dir: Path, limit_bytes: int, keep_s: float = math.inf, disk: Disk | None = None
    ) -> None:
        """Video that has waited for `keep_s` is dropped, and becomes a gap. None takes `disk`'s reserve."""
        self._disk = disk
        self._file = SpoolFile(data_dir)
        self._limit_bytes, self._keep_s = limit_bytes, keep_s
        self._db, self._lock = self._file.db, self._file.lock
        self._grown = threading.Event()
        with self._file.guarded():
            db = self._db
            db.execute("DELETE FROM senders WHERE opened_ms < ?", (_now_us() // 1000 - _SENDER_MEMORY_MS,))
            self.id: str = db.execute("SELECT id FROM spool").fetchone()[0]
            self.unkept = Unkept(db, self._file.guarded, limit_bytes)
            query = "SELECT coalesce(max(number), 0), coalesce(sum(length(value)), 0) FROM segments"
            self._number, self.used_bytes = db.execute(query).fetchone()
            self._number = max([self._number, *(one.last_number for one in self.unkept.waiting())])
            self._streams: dict[str, _Stream] = {}
            for stream, saved, sequence, reached_ms in db.execute("SELECT * FROM streams ORDER BY rowid"):
                self._streams[stream] = _Stream(StreamRecord.FromString(saved), sequence, time.monotonic())
                self._streams[stream].record.reached_ms = reached_ms
            self._expire()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            with suppress(UnavailableError):
                self._expire()
            self._file.close()

    def check_room(self) -> None:
        if self._disk:
            self._disk.check()

    def live(self, camera: str) -> "Feed":
        """Continues the camera's open stream, so that a car in view at a reconnection is seen once."""
        with self._lock:
            found = (s for s in self._open() if s.record.camera == camera and not s.record.content)
            return self._feed(next(found, None), StreamRecord(camera=camera))

    def recordings(self, camera: str, recordings: Sequence[str], content: str) -> "Feed":
        """Resumes an unfinished push of the same content. Another push of any of them is cut short."""
        with self._lock:
            same = None
            for stream in self._open():
                if (stream.record.camera, stream.record.content) == (camera, content):
                    same = stream
                elif not set(recordings).isdisjoint(stream.record.recordings):
                    Feed(self, stream).end(cut_short=True)
            return self._feed(same, StreamRecord(camera=camera, recordings=recordings, content=content))

    def sender(self, camera: str, content: str) -> "Feed":
        """For live video from a sender that buffers. Its sequence outlives the stream, to catch repeats."""
        with self._file.guarded():
            feed = self.recordings(camera, (), content)
            query = "SELECT next_sequence FROM senders WHERE camera = ? AND content = ?"
            if not feed.reached_ms and (row := self._db.execute(query, (camera, content)).fetchone()):
                feed._stream.next_sequence = row[0]
            return feed

    def end_silent(self, silence_s: float) -> None:
        """Ends the live streams that have had no video for this long, and pushes left for an hour."""
        with self._lock:
            if time.monotonic() >= self._expire_at:
                self._expire()
            for stream in self._open():
                pushed = bool(stream.record.content)
                if time.monotonic() - stream.heard_s > (_RECORDINGS_SILENCE_S if pushed else silence_s):
                    Feed(self, stream).end(cut_short=pushed)

    def streams(self) -> list[StreamRecord]:
        """Those that are open or not yet forgotten, oldest first."""
        with self._lock:
            return [StreamRecord.FromString(s.record.SerializeToString()) for s in self._streams.values()]

    def read(self, after: int, most_bytes: int, stream: str | None = None) -> list[Spooled]:
        """The segments numbered above `after`, of one stream or all, until they come to `most_bytes`."""
        where, values = ("AND stream = ?", [stream]) if stream else ("", [])
        found = []
        with self._file.guarded():
            query = (
                f"SELECT {', '.join(Spooled._fields)} FROM segments WHERE number > ? {where} ORDER BY number"
            )
            for row in (rows := self._db.execute(query, (after, *values))):
                found.append(Spooled(*row))
                if (most_bytes := most_bytes - len(found[-1].value)) <= 0:
                    break
            rows.close()
        return found

    def unread(self, stream: str, number: int) -> Lag:
        """The stream's segments from this one on. A number is the time of writing."""
        with self._file.guarded():
            query = "SELECT count(*), min(number) / 1e6 FROM segments WHERE stream = ? AND number >= ?"
            return Lag.since(*self._db.execute(query, (stream, number)).fetchall()[0])

    def wait(self, timeout_s: float) -> None:
        """Until a segment has been added since the last call. For one thread, which reads after it."""
        self._grown.wait(timeout_s)
        self._grown.clear()

    def trim(self, up_to: int, stream: str | None = None) -> None:
        """Deletes segments, and forgets a stream with its last one."""
        where, values = ("AND stream = ?", [stream]) if stream else ("", [])
        with self._lock:
            with self._file.transaction(durable=False) as db:
                gone = db.execute(
                    f"DELETE FROM segments WHERE number <= ? {where}"
                    " RETURNING stream, is_last, length(value)",
                    (up_to, *values),
                ).fetchall()
                ended = [name for name, is_last, _ in gone if is_last]
                db.executemany("DELETE FROM streams WHERE stream = ?", [(name,) for name in ended])
            self.used_bytes -= sum(size for *_, size in gone)
            for name in ended:
                del self._streams[name]

    def rename(self, streams: Collection[str]) -> None:
        """Makes what is left of each a new stream, which replaces no recording's sightings."""
        with self._lock:
            for old in streams:
                stream = self._streams[old]
                record = StreamRecord(stream=uuid.uuid4().hex, camera=stream.record.camera)
                record.state, record.opened_ms = stream.record.state, _now_us() // 1000
                record.reached_ms, record.began_ms = stream.record.reached_ms, stream.record.began_ms
                record.position.CopyFrom(stream.record.position)
                with self._file.transaction(durable=True) as db:
                    db.execute("UPDATE segments SET stream = ? WHERE stream = ?", (record.stream, old))
                    db.execute("DELETE FROM streams WHERE stream = ?", (old,))
                    self._save(record, stream.next_sequence)
                stream.record = record
                self._streams[record.stream] = self._streams.pop(old)

    def append(
        self, stream: _Stream, segment: pb.SegmentRecord, sequence: int | None, file: SourceFile | None
    ) -> None:
        """For `Feed`. A marker is taken even when the spool is full, or the disk at its reserve."""
        value = segment.SerializeToString()
        latest_ms = max([segment.time_ms, *(packet.time_us // 1000 for packet in segment.packets)])
        with self._lock:
            if sequence is not None and sequence < stream.next_sequence:
                return
            if stream.record.state != StreamRecord.STATE_OPEN:
                raise StreamEndedError(f"the stream of camera {stream.record.camera} has ended")
            if segment.packets:
                self.check_room()
            if segment.packets and self.used_bytes and self.used_bytes + len(value) > self._limit_bytes:
                raise SpoolFullError(f"{self._file.path} is full ({self._limit_bytes / 1e6:g} MB)")
            is_kept = self.unkept.wanted(stream.record.camera)
            if is_kept and segment.packets and stream.record.recordings and self.unkept.is_full(len(value)):
                raise SpoolFullError(f"{self._file.path} is full of video that waits to be kept")
            record = StreamRecord.FromString(stream.record.SerializeToString())
            if is_first := bool(segment.packets and not record.began_ms):
                record.began_ms = segment.time_ms
                record.position.CopyFrom(segment.packets[0].position)
            record.reached_ms = max(record.reached_ms, latest_ms)
            is_last = segment.marker.kind == pb.Marker.KIND_END_OF_STREAM
            if is_last:
                whole = segment.marker == END_OF_STREAM
                record.state = StreamRecord.STATE_ENDED if whole else StreamRecord.STATE_CUT_SHORT
            next_sequence = stream.next_sequence if sequence is None else sequence + 1
            # From the clock, so that numbers are not used again after a power cut has undone the last rows.
            number = max(self._number + 1, _now_us())
            row = (number, record.stream, segment.time_ms, is_last, record.reached_ms, value)
            is_durable = sequence is not None or is_last
            # A live camera's usual segment is one statement: each waits for the GIL, behind every camera.
            is_usual = not (is_durable or is_first or is_kept) and record.stream in self._streams
            with self._file.guarded() if is_usual else self._file.transaction(is_durable):
                self._db.execute("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)", row)
                if not is_usual:
                    self._save(record, next_sequence)
                if is_kept:
                    copy = Copy(number, stream.record.reached_ms, file or SourceFile(), segment)
                    self.unkept.add(record, copy, value)
            self._number, self.used_bytes = number, self.used_bytes + len(value)
            stream.record, stream.next_sequence = record, next_sequence
            self._streams[record.stream] = stream
            if segment.packets:
                stream.heard_s = time.monotonic()
                _TAKEN.inc(len(value))
        self._grown.set()

    def _expire(self) -> None:
        """It also cuts off the free pages, which hold video. Zeroing each would double what is written."""
        self._expire_at = time.monotonic() + _EXPIRE_EVERY_S
        self.unkept.expire(oldest_us := int(max(_now_us() - self._keep_s * 1e6, 0)))
        with self._file.transaction(durable=False) as db:
            query = "DELETE FROM segments WHERE number < ? AND NOT is_last RETURNING length(value)"
            gone = db.execute(query, (oldest_us,)).fetchall()
        self.used_bytes -= sum(size for (size,) in gone)
        with self._file.guarded():
            self._db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def _open(self) -> list[_Stream]:
        return [s for s in self._streams.values() if s.record.state == StreamRecord.STATE_OPEN]

    def _feed(self, stream: _Stream | None, new: StreamRecord) -> "Feed":
        """A new stream exists once it has a segment."""
        new.stream, new.state, new.opened_ms = uuid.uuid4().hex, StreamRecord.STATE_OPEN, _now_us() // 1000
        return Feed(self, stream or _Stream(new, 0, time.monotonic()))

    def _save(self, record: StreamRecord, next_sequence: int) -> None:
        self._db.execute(
            "INSERT INTO streams VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET record = excluded.record, next_sequence = excluded.next_sequence",
            (record.stream, record.SerializeToString(), next_sequence, record.reached_ms),
        )
        if record.content and not record.recordings:
            row = (record.camera, record.content, next_sequence, record.opened_ms)
            self._db.execute("INSERT OR REPLACE INTO senders VALUES (?, ?, ?, ?)", row)


@dataclass(frozen=True)
class Feed:
    """Writes one stream to the spool. A camera should have one live feed at a time."""

    _spool: Spool
    _stream: _Stream

    @property
    def stream(self) -> str:
        return self._stream.record.stream

    @property
    def reached_ms(self) -> int:
        """The latest event time so far, or 0. What is added next must be later."""
        return self._stream.record.reached_ms

    @property
    def next_sequence(self) -> int:
        return self._stream.next_sequence

    def add(
        self, segment: pb.SegmentRecord, sequence: int | None = None, file: SourceFile | None = None
    ) -> None:
        """With the sender's rising `sequence`, a repeat is ignored, and the segment is on disk on return."""
        self._spool.append(self._stream, segment, sequence, file)

    def heartbeat(self, time_ms: int) -> None:
        """Says that there is no video up to this time, which is a gap. Go on with a key frame."""
        if self.reached_ms and self._stream.record.state == StreamRecord.STATE_OPEN:
            self.add(SEGMENTS.marker(max(time_ms, self.reached_ms + 1), HEARTBEAT).value)

    def end(self, time_ms: int = 0, cut_short: bool = False) -> None:
        if self.reached_ms and self._stream.record.state == StreamRecord.STATE_OPEN:
            marker = CUT_SHORT if cut_short else END_OF_STREAM
            self.add(SEGMENTS.marker(max(time_ms, self.reached_ms), marker).value)


def lineage_of(stream: StreamRecord) -> str:
    return digest("ingest", 1, stream.content)


def _now_us() -> int:
    return time.time_ns() // 1000
