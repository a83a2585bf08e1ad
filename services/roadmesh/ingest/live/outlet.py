"""Writes a live camera's stream: its video, and heartbeats wherever video is missing."""

import threading
import time
import uuid
from contextlib import suppress

from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.spool import Spool, StreamEndedError
from roadmesh.runtime.disk import DiskFullError
from roadmesh.v1 import records_pb2 as pb

MOST_AHEAD_MS = 30_000
_HEARTBEAT_MS = 1000
# Video is a little older than the clock when it comes, and must be later than the last heartbeat.
_HEARTBEAT_LAG_MS = 500


class Outlet:
    """The camera's reader writes through it, and any other thread may `beat` or `close`."""

    def __init__(self, spool: Spool, camera: str) -> None:
        self._spool, self._camera = spool, camera
        self._feed = spool.live(camera)
        self._lock = threading.Lock()
        self._is_connected = self._is_closed = False
        # Of the video since the last gap. None in a gap.
        self._recording: str | None = None
        self._first_ms = 0
        self.refusal: str | None = None
        """Why the spool is not taking the video that comes."""

    def connect(self) -> int:
        """Returns the time that the video must be later than. A stream far ahead of the clock is ended."""
        with self._lock:
            if self._feed.reached_ms > time.time() * 1000 + MOST_AHEAD_MS and not self._is_closed:
                self._feed.end()
                self._feed = self._spool.live(self._camera)
            self._is_connected = True
            return self._feed.reached_ms

    def disconnect(self) -> None:
        with self._lock:
            self._is_connected, self._recording, self.refusal = False, None, None

    def beat(self) -> None:
        """Call it every second. While connected there is none, since late video may be on its way."""
        with self._lock:
            if not self._is_connected:
                self._heartbeat(time.time_ns() // 1_000_000 - _HEARTBEAT_LAG_MS)

    def add(self, segment: pb.SegmentRecord) -> bool:
        """Returns whether it was kept. After a gap, none is until a key frame."""
        with self._lock:
            if self._is_closed:
                return False
            try:
                if self._recording is None:
                    if not segment.packets[0].key_frame:
                        self._skip(segment)
                        return False
                    self._begin(segment)
                self._write(segment)
                self.refusal = None
                return True
            except UnavailableError as error:
                # A disk at its reserve is reported apart, since it must leave the process ready for searches.
                self.refusal = None if isinstance(error, StreamEndedError | DiskFullError) else str(error)
                self._skip(segment)
                return False

    def skip(self, segment: pb.SegmentRecord) -> None:
        with self._lock:
            self._skip(segment)

    def close(self) -> None:
        """A stream that the disk will not end is ended later, for its silence."""
        with self._lock, suppress(UnavailableError):
            self._is_closed = True
            self._feed.end()

    def _begin(self, segment: pb.SegmentRecord) -> None:
        self._feed = self._spool.live(self._camera)  # A long gap ends a stream.
        if segment.time_ms - 1 > self._feed.reached_ms:
            self._feed.heartbeat(segment.time_ms - 1)
        # Sightings' ids are made of this and the offset, so it is never used again.
        self._recording, self._first_ms = uuid.uuid4().hex, segment.time_ms

    def _write(self, segment: pb.SegmentRecord) -> None:
        segment.origin.recording = self._recording or ""
        segment.origin.offset_ms = segment.time_ms - self._first_ms
        if segment.origin.offset_ms <= 0:  # An open GOP's first frames belong to the gap.
            for packet in segment.packets:
                packet.hidden = packet.time_us < self._first_ms * 1000
        self._feed.add(segment)

    def _skip(self, segment: pb.SegmentRecord) -> None:
        if self._recording or segment.time_ms >= self._feed.reached_ms + _HEARTBEAT_MS:
            self._heartbeat(segment.time_ms)
        self._recording = None

    def _heartbeat(self, time_ms: int) -> None:
        with suppress(UnavailableError):  # The next video reports a failing disk.
            if not self._is_closed:
                self._feed.heartbeat(time_ms)
