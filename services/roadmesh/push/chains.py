"""Puts recordings into a spool as they come, consecutive ones in one stream."""

import logging
import math
import os
import threading
import time
import uuid
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.ingest.checks import check_segment
from roadmesh.ingest.joining import JOIN_MS, join
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource
from roadmesh.ingest.spool import Spool, SpoolFullError
from roadmesh.push.arrivals import Version
from roadmesh.push.ledger import Entry, Ledger
from roadmesh.runtime.threads import StoppedError
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import StreamRecord

_SEQUENCES_PER_FILE = 2**32
_ROOM_POLL_S = 0.1
# The next file takes about as long to film as the last. A mesh ends a stream after an hour of silence.
_PATIENCE, _MOST_PATIENCE_S = 1.5, 3000

logger = logging.getLogger(__name__)


class Chains:
    def __init__(
        self, spool: Spool, ledger: Ledger, given_start_ms: int | None, stop: threading.Event
    ) -> None:
        self._spool, self._ledger, self._given_start_ms, self._stop = spool, ledger, given_start_ms, stop
        chains = (s.content for s in spool.streams() if s.state == StreamRecord.STATE_OPEN)
        # The last file of each open stream, and when it was taken.
        self._tails = {
            entry.chain: (entry, time.monotonic()) for entry in map(ledger.last_of_chain, chains) if entry
        }

    def take(self, recordings: Sequence[Recording], versions: Mapping[Path, Version]) -> dict[Path, str]:
        """Of one camera. It waits for room in the spool. Returns why any could not be read."""
        faults, by_id = {}, {recording.id: recording for recording in recordings}
        for entry in self._entries(recordings, versions):
            recording = by_id[entry.id]
            for tail, _ in list(self._tails.values()):
                is_past = tail.recording.end_ms + JOIN_MS < entry.start_ms
                if is_past and tail.camera == entry.camera and tail.chain != entry.chain:
                    self._end(tail)
            self._ledger.save(entry)
            self._tails[entry.chain] = (entry, time.monotonic())
            try:
                self._spool_file(replace(recording, start_ms=entry.start_ms), entry)
            except (InputError, UnavailableError) as error:
                faults[recording.path] = str(error).removeprefix(f"{recording.path} ")
                # If the disk comes back, the rest of the file is a stream of its own.
                from_ms = max(entry.from_ms, self._spool.sender(entry.camera, entry.chain).reached_ms + 1)
                rest = replace(entry, chain=uuid.uuid4().hex, number=0, from_ms=from_ms)
                self._end(entry)
                self._ledger.save(replace(rest, is_done=isinstance(error, InputError)))
            else:
                self._ledger.save(replace(entry, is_done=True))
                self._tails[entry.chain] = (entry, time.monotonic())
                logger.info("Took %s, of camera %s", recording.path, recording.camera)
        return faults

    def end_idle(self, filming: Container[str], least_s: float) -> None:
        """Ends the streams that no file has followed. The cameras in `filming` have one on its way."""
        for tail, taken_s in list(self._tails.values()):
            patience_s = least_s + _PATIENCE * tail.duration_ms / 1000
            if time.monotonic() - taken_s > min(
                _MOST_PATIENCE_S, math.inf if tail.camera in filming else patience_s
            ):
                self._end(tail)

    def _entries(self, recordings: Sequence[Recording], versions: Mapping[Path, Version]) -> Iterator[Entry]:
        """Those that were begun before, and then the others by time."""
        fresh = []
        for recording in recordings:
            version, own = versions[recording.path], _unsnapped(recording)
            if known := self._ledger.of_recording(recording.id):
                if not known.is_done:
                    yield known
            elif (shorter := self._ledger.of_file(recording.path)) and self._has_grown(shorter, own, version):
                grown = replace(own, start_ms=shorter.start_ms, snapped_ms=shorter.snapped_ms)
                before = shorter if self._tails.get(shorter.chain, [shorter])[0].id == shorter.id else None
                yield self._entry(grown, version, before, shorter.recording.end_ms)
            else:
                fresh.append(own)
        tails = {tail.id: tail for tail, _ in self._tails.values() if tail.camera == recordings[0].camera}
        entries = []
        for stream in join([tail.recording for tail in tails.values()] + fresh):
            before = None
            for recording in stream:
                if recording.id in tails:
                    before = tails[recording.id]
                else:
                    entries.append(before := self._entry(recording, versions[recording.path], before))
        yield from sorted(entries, key=lambda entry: entry.start_ms)

    def _has_grown(self, entry: Entry, recording: Recording, version: Version) -> bool:
        """A copy that stalled is taken for a whole file, if its format can be read in part."""
        same_start = (
            self._given_start_ms is not None or recording.start_ms == entry.start_ms - entry.snapped_ms
        )
        return same_start and version.size > entry.size

    def _entry(self, recording: Recording, version: Version, before: Entry | None, from_ms: int = 0) -> Entry:
        return Entry(
            *(recording.id, os.fsencode(recording.path), version.size, version.modified_ns, recording.camera),
            *(
                recording.start_ms,
                recording.snapped_ms,
                recording.duration_ms,
                recording.columns,
                recording.rows,
            ),
            given_start_ms=self._given_start_ms,
            chain=before.chain if before else uuid.uuid4().hex,
            number=before.number + 1 if before else 0,
            from_ms=from_ms,
            is_done=False,
        )

    def _spool_file(self, recording: Recording, entry: Entry) -> None:
        """The feed passes over what it had of the file before a restart."""
        feed = self._spool.sender(entry.camera, entry.chain)
        for sequence, segment in enumerate(
            _segments(recording, entry.from_ms), entry.number * _SEQUENCES_PER_FILE
        ):
            check_segment(segment)
            while True:
                if self._stop.is_set():
                    raise StoppedError
                try:
                    feed.add(segment, sequence)
                    break
                except SpoolFullError:
                    self._stop.wait(_ROOM_POLL_S)

    def _end(self, tail: Entry) -> None:
        self._spool.sender(tail.camera, tail.chain).end()
        del self._tails[tail.chain]


def _unsnapped(recording: Recording) -> Recording:
    return replace(recording, start_ms=recording.start_ms - recording.snapped_ms, snapped_ms=0)


def _segments(recording: Recording, from_ms: int) -> Iterator[pb.SegmentRecord]:
    """What is before `from_ms` is left out, or hidden where later frames depend on it."""
    held: list[pb.SegmentRecord] = []
    for record in RecordingSource([recording]).read(0):
        if record and (packets := record.value.packets):
            for packet in packets:
                packet.hidden |= packet.time_us < from_ms * 1000
            held = [record.value] if packets[0].key_frame else [*held, record.value]
            if max(packet.time_us for packet in packets) >= from_ms * 1000:
                yield from held
                held = []
