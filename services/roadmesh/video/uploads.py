"""Keeps whole files: what the sender sends, and what the keeper does with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from roadmesh.domain.cameras import check_id
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import now_ms
from roadmesh.ingest.checks import check_file, check_name, check_segment, check_time
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource, described
from roadmesh.ingest.service import MAX_RECORDINGS
from roadmesh.rpc.uploads import upload
from roadmesh.runtime.topics import END_OF_STREAM
from roadmesh.v1.records_pb2 import SegmentRecord
from roadmesh.v1.stored_video_pb2 import Tape
from roadmesh.v1.video_pb2 import KeepVideoRequest
from roadmesh.video.pieces import Gathered, conclude
from roadmesh.video.reader import Reader, is_whole
from roadmesh.video.sources import lineage_of
from roadmesh.video.vault import Vault

if TYPE_CHECKING:
    from roadmesh.v1.video_pb2_grpc import VideoServiceStub

_MAX_NAME_CHARS = 255

Header = KeepVideoRequest.Header
Progress = Callable[[float], None]
"""It is told how many seconds of the stream are done."""


def send(
    service: "VideoServiceStub",
    recordings: Sequence[Recording],
    private: bool = False,
    progress: Progress = lambda _: None,
) -> list[str]:
    """Has one planned stream kept, and gives its recordings' ids. What is kept already is not sent again."""
    first = KeepVideoRequest(header=header_of(recordings, private))
    if missing := upload(service.KeepVideo, [first]).missing:
        rest = (KeepVideoRequest(segment=one) for one in segments_of(recordings, missing, progress))
        upload(service.KeepVideo, chain([first], rest))
    return [one.id for one in recordings]


def header_of(recordings: Sequence[Recording], private: bool = False) -> Header:
    header = Header(camera=recordings[0].camera, private=private)
    for one in recordings:
        name = one.path.name.encode(errors="replace").decode()
        header.recordings.add(id=one.id, name=name, start_ms=one.start_ms, file=described(one))
    return header


def segments_of(
    recordings: Sequence[Recording], ids: Iterable[str], progress: Progress = lambda _: None
) -> Iterator[SegmentRecord]:
    wanted = set(ids)
    for recording in (one for one in recordings if one.id in wanted):
        for record in filter(None, RecordingSource([recording]).read(0)):
            yield record.value
            progress((record.time_ms - recordings[0].start_ms) / 1000)


def check_header(header: Header) -> None:
    check_id(header.camera)
    if not 0 < len(header.recordings) <= MAX_RECORDINGS:
        raise InputError(f"the first request needs a header with 1 to {MAX_RECORDINGS:,} recordings")
    if len({one.id for one in header.recordings}) < len(header.recordings):
        raise InputError("the header names a recording twice")
    for one in header.recordings:
        check_name(one.id, "a recording's id")
        check_file(one.file)
        check_time(one.start_ms, "start_ms")
        if not 0 < len(one.name) <= _MAX_NAME_CHARS:
            raise InputError(f"a recording's name should have 1 to {_MAX_NAME_CHARS} characters")


class Upload:
    """Making it renews the files that are kept already."""

    def __init__(
        self, vault: Vault, header: Header, keep_ms: int, spend: Callable[[int], None] = lambda _: None
    ) -> None:
        """`spend` is given each piece's size before it is written, and may refuse it."""
        self._vault, self._keep_ms, self._spend = vault, keep_ms, spend
        tapes = [
            Tape(camera=header.camera, recording=one.id, name=one.name, start_ms=one.start_ms, file=one.file)
            for one in header.recordings
        ]
        ids, lineage = digest([tape.recording for tape in tapes]), lineage_of(tapes)
        reader = Reader(vault)
        kept = {tape.recording: tape for tape in reader.tapes(header.camera)}
        self.missing: dict[str, Tape] = {}
        for index, tape in enumerate(tapes):
            tape.stream, tape.lineage, tape.joined, tape.index = ids, lineage, ids, index
            tape.take = digest(tape.start_ms, tape.file.place, vault.config.video.piece_s)
            old = kept.get(tape.recording, Tape())
            if (old.start_ms, old.file) == (tape.start_ms, tape.file) and _is_sound(reader, old):
                vault.edit(old, partial(self._renew, tape))
            else:
                self.missing[tape.recording] = tape

    def take(self, segments: Iterable[SegmentRecord]) -> None:
        remaining = iter(segments)
        for first in remaining:
            check_segment(first)
            if first.packets:
                if first.origin.recording not in self.missing:
                    raise InputError("a segment's origin.recording should be one of those that are missing")
                self._take_file(self.missing[first.origin.recording], chain([first], remaining))

    def _take_file(self, tape: Tape, segments: Iterator[SegmentRecord]) -> None:
        vault, piece_s = self._vault, self._vault.config.video.piece_s
        gathered = Gathered(0, 0, piece_s)
        for position, segment in enumerate(segments):
            check_segment(segment)
            if segment.marker == END_OF_STREAM:
                self._write(tape, gathered)
                conclude(vault, tape, gathered.piece.reached_ms)
                if vault.pieces(tape):
                    vault.edit(tape, partial(self._renew, tape))
                del self.missing[tape.recording]
                return
            if segment.origin.recording != tape.recording or not segment.packets:
                raise InputError("a recording's segments should come together, and then an end of stream")
            if gathered.ends_before(segment):
                self._write(tape, gathered)
                gathered = Gathered(position, gathered.piece.reached_ms, piece_s)
            gathered.add(segment)

    def _write(self, tape: Tape, gathered: Gathered) -> None:
        self._spend(gathered.size_bytes)
        gathered.write(self._vault, tape, self._keep_ms)

    def _renew(self, new: Tape, stored: Tape) -> None:
        """One that was pushed in the same company keeps the ids under which it was analysed."""
        stored.due_ms = stored.expires_ms = max(stored.expires_ms, now_ms() + self._keep_ms)
        if stored.joined != new.joined or stored.stream == stored.joined:
            stored.stream, stored.lineage = new.stream, new.lineage
            stored.joined, stored.index = new.joined, new.index


def _is_sound(reader: Reader, tape: Tape) -> bool:
    pieces = reader.pieces(tape)
    return is_whole(tape, pieces) and reader.vault.has_objects(tape, pieces)
