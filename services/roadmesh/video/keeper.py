"""Moves the copies that wait in ingest's spool to storage."""

import threading
from collections.abc import Iterator

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.ingest.spool import lineage_of
from roadmesh.ingest.unkept import Copy, Unkept, Waiting
from roadmesh.runtime.disk import DiskFullError
from roadmesh.runtime.health import Health
from roadmesh.runtime.topics import END_OF_STREAM
from roadmesh.v1.mesh_pb2 import StreamRecord
from roadmesh.v1.stored_video_pb2 import Tape
from roadmesh.video.pieces import PIECE_BYTES, Gathered, conclude
from roadmesh.video.policy import keep_ms
from roadmesh.video.vault import Vault, check_room

_SUBJECT = "kept video"
_DAY_US = 86_400_000_000
_ABANDONED_S = 7200  # The spool ends a silent push after an hour.


class Keeper:
    """A copy leaves the spool only once its piece is written, and writing a piece again replaces it."""

    def __init__(self, unkept: Unkept, vault: Vault, stop: threading.Event) -> None:
        self._unkept, self._vault, self._stop = unkept, vault, stop
        self._piece_s = vault.config.video.piece_s

    def tend(self, health: Health) -> None:
        """For a service, every second or so. It stays ready, since analysis and searches go on."""
        try:
            self.keep_up()
        except UnavailableError as error:
            health.notice(_SUBJECT, f"Video is not being kept: {error}")
        else:
            health.notice(_SUBJECT, None)

    def keep_up(self) -> None:
        """Raises UnavailableError while the store or the storage is down, or a disk is short of room."""
        try:
            check_room(self._vault.config, self._vault.config.data)
        except DiskFullError:
            self._unkept.has_room = False
            raise
        self._unkept.has_room = True
        for waiting in self._unkept.waiting():
            silent_s = now_ms() / 1000 - waiting.last_number / 1e6
            if self._may_fill_a_piece(waiting) or silent_s >= self._piece_s:
                stream = self._unkept.stream(waiting.stream)
                is_over = silent_s >= (_ABANDONED_S if stream.recordings else self._piece_s)
                while not self._stop.is_set() and self._keep_next(stream, is_over, waiting.last_number):
                    pass

    def _may_fill_a_piece(self, waiting: Waiting) -> bool:
        is_long = waiting.span_ms >= self._piece_s * 1000 or waiting.size_bytes >= PIECE_BYTES
        return is_long or waiting.has_marker or self._unkept.is_crowded

    def _keep_next(self, stream: StreamRecord, is_over: bool, latest: int) -> bool:
        """Whether there was a piece or a marker to take."""
        copies = self._copies(stream.stream)
        if (first := next(copies, None)) is None:
            return False
        last, days_ms = first, keep_ms(self._vault.config, stream.camera)
        if first.segment.packets and first.number // 1000 + days_ms > now_ms():
            gathered, following = Gathered(first.number, first.after_ms, self._piece_s), None
            gathered.add(first.segment)
            for copy in copies:
                # There may be no room for the rest of the piece. The latest stays, to show where a file ends.
                is_cut = copy.number == latest and self._unkept.is_crowded
                if is_cut or not _continues(copy, first, gathered) or gathered.ends_before(copy.segment):
                    following = copy
                    break
                gathered.add(copy.segment)
                last = copy
            if not (following or is_over):
                return False
            gathered.write(self._vault, tape := _tape(stream, first), days_ms, first.number // 1000)
            if stream.recordings and following and _ends_file(following, tape):
                conclude(self._vault, tape, following.after_ms)
        self._unkept.trim(stream.stream, last.number)
        return True

    def _copies(self, stream: str) -> Iterator[Copy]:
        number = 0
        while copy := self._unkept.after(stream, number):
            number = copy.number
            yield copy


def _continues(copy: Copy, first: Copy, gathered: Gathered) -> bool:
    is_same = copy.segment.origin.recording == first.segment.origin.recording
    return bool(copy.segment.packets) and is_same and copy.after_ms == gathered.piece.reached_ms


def _ends_file(copy: Copy, tape: Tape) -> bool:
    segment = copy.segment
    return segment.origin.recording != tape.recording if segment.packets else segment.marker == END_OF_STREAM


def _tape(stream: StreamRecord, first: Copy) -> Tape:
    origin, ids = first.segment.origin, list(stream.recordings)
    tape = Tape(camera=stream.camera, recording=origin.recording, stream=stream.stream)
    tape.start_ms, tape.lineage = first.segment.time_ms - origin.offset_ms, lineage_of(stream)
    if origin.recording in ids:
        tape.name, tape.take = origin.name[:255], stream.stream
        tape.joined, tape.index = digest(ids), ids.index(origin.recording)
        tape.file.SetInParent()
        tape.file.MergeFrom(first.file)
    else:
        tape.take = f"{stream.stream}-{first.number // _DAY_US}"
    return tape
