"""Kept video as streams of segments, for tasks."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from roadmesh.config import Config
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.times import format_time
from roadmesh.ingest.segments import lineage_of_files
from roadmesh.runtime.topics import END_OF_STREAM, HEARTBEAT, SEGMENTS, Record
from roadmesh.store import Store
from roadmesh.store.search import Hidden
from roadmesh.v1.records_pb2 import Marker
from roadmesh.v1.stored_video_pb2 import Tape
from roadmesh.video.policy import concealment
from roadmesh.video.reader import Found, Reader, is_file, is_whole
from roadmesh.video.vault import LostError, Vault

# An offset is the piece's index times this, plus the segment's, so a resumed run reads no earlier piece.
_OFFSETS_PER_PIECE = 2**32
_NOTHING_HIDDEN = Hidden()


@dataclass(frozen=True)
class KeptSource:
    """A runtime Source. The same `stream` always has the same records, on any machine."""

    vault: Vault
    found: Sequence[Found]
    camera: str
    stream: str
    lineage: str
    shown: Period = ALWAYS
    topic = SEGMENTS

    @property
    def recordings(self) -> list[str]:
        """The ids of its files. Live video has none."""
        return list(dict.fromkeys(one.tape.recording for one in self.found if is_file(one.tape)))

    @property
    def start_ms(self) -> int:
        return max(min(one.piece.from_ms for one in self.found), self.shown.from_ms)

    @property
    def end_ms(self) -> int:
        ends_ms = (
            max(p.to_ms, t.start_ms + t.file.duration_ms if self._ends(t) else 0) for t, p in self.found
        )
        return min(max(ends_ms), self.shown.to_ms)

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        """Raises InputError once a piece has gone."""
        for index, one in enumerate(self.found):
            if index >= offset // _OFFSETS_PER_PIECE:
                first = index * _OFFSETS_PER_PIECE
                if index and self._is_broken(self.found[index - 1], one):
                    yield _marker(self.found[index - 1].piece.to_ms, HEARTBEAT, first)
                yield from self._records(one, first + 1)
        yield _marker(self.end_ms, END_OF_STREAM, len(self.found) * _OFFSETS_PER_PIECE)

    def _records(self, one: Found, first: int) -> Iterator[Record[Any]]:
        try:
            segments = self.vault.segments(*one)
        except LostError as error:
            when = format_time(one.piece.from_ms)
            raise InputError(f"the video of {self.camera!r} at {when} cannot be read: {error}") from None
        for offset, segment in enumerate(segments, first):
            for packet in segment.packets:
                packet.hidden |= not self.shown.from_ms <= packet.time_us // 1000 < self.shown.to_ms
            yield Record(SEGMENTS, str(segment.time_ms), segment, offset=offset)

    def _ends(self, tape: Tape) -> bool:
        return self.shown == ALWAYS and tape.complete

    @staticmethod
    def _is_broken(earlier: Found, later: Found) -> bool:
        """Decode finds the gap between two recordings by itself."""
        return later.tape.recording == earlier.tape.recording and not later.follows(earlier)


def of_recordings(
    store: Store, config: Config, ids: Sequence[str], hidden: Hidden = _NOTHING_HIDDEN
) -> list[KeptSource]:
    """Files that were kept as one stream are one again. Whole, it has the ids that it was analysed under."""
    reader, wanted = Reader(Vault(store.shelves, config), hidden), set(ids)
    tapes = [
        t for c in reader.vault.cameras() for t in reader.tapes(c) if t.recording in wanted and is_file(t)
    ]
    if absent := sorted(wanted - {tape.recording for tape in tapes}):
        raise NotFoundError(
            f"no video of the recording {absent[0]!r} is kept; `roadmesh video list` shows what is"
        )
    for tape in tapes:
        if not tape.complete:
            raise NotFoundError(f"only a part of {tape.name} has been kept; send it again")
    return _sources(reader, tapes, ALWAYS)


def of_period(
    store: Store, config: Config, camera: str, period: Period, hidden: Hidden = _NOTHING_HIDDEN
) -> list[KeptSource]:
    """One for each stream that was taken in. Its `stream` changes if more of the period is kept, or less."""
    if camera not in hidden.cameras and (reason := concealment(config, camera)):
        raise InputError(f"no video is kept: {reason}")
    reader = Reader(Vault(store.shelves, config), hidden)
    return _sources(reader, reader.tapes(camera, period), Period(period.from_ms, period.to_ms), camera)


def _sources(reader: Reader, tapes: list[Tape], period: Period, camera: str = "") -> list[KeptSource]:
    tapes = sorted(tapes, key=lambda tape: (tape.camera, tape.stream, tape.index, tape.from_ms))
    streams = (list(own) for _, own in groupby(tapes, lambda tape: (tape.camera, tape.stream)))
    sources = [source for own in streams if (source := _source(reader, own, period))]
    if not sources:
        what = f"of camera {camera!r} in that period" if camera else "of those recordings"
        raise NotFoundError(f"no video {what} is kept; `roadmesh video list` shows what is")
    return sorted(sources, key=lambda source: (source.start_ms, source.stream))


def _source(reader: Reader, tapes: list[Tape], period: Period) -> KeptSource | None:
    if not (found := list(reader.found(tapes, period))):
        return None
    first, ids = tapes[0], digest([tape.recording for tape in tapes])
    is_cut = any(tape.from_ms < period.from_ms or period.to_ms < tape.to_ms for tape in tapes)
    if not is_cut and all(is_whole(tape, [p for t, p in found if t is tape]) for tape in tapes):
        if first.joined == ids:
            return KeptSource(reader.vault, found, first.camera, first.stream, first.lineage)
        return KeptSource(reader.vault, found, first.camera, ids, lineage_of(tapes))
    from_ms, to_ms = min(p.from_ms for _, p in found), max(p.to_ms for _, p in found)
    shown = Period(max(period.from_ms, from_ms), min(period.to_ms, to_ms))
    stream = digest("kept", first.camera, [piece.sha256 for _, piece in found], shown.from_ms, shown.to_ms)
    return KeptSource(reader.vault, found, first.camera, stream, digest("kept", 1), shown)


def lineage_of(tapes: Sequence[Tape]) -> str:
    return lineage_of_files([(tape.start_ms, tape.file.place) for tape in tapes])


def _marker(time_ms: int, marker: Marker, offset: int) -> Record[Any]:
    record = SEGMENTS.marker(time_ms, marker)
    return Record(SEGMENTS, record.key, record.value, offset=offset)
