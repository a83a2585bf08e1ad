"""Kept pieces as clips: unbroken runs of the camera's own packets, each from a key frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from roadmesh.domain.period import Period
from roadmesh.domain.times import format_time
from roadmesh.v1.records_pb2 import Packet, SegmentRecord
from roadmesh.v1.stored_video_pb2 import Tape
from roadmesh.video.moments import Footage, delay
from roadmesh.video.reader import Found
from roadmesh.video.vault import LostError, Vault

MOST_BYTES = 256 * 2**20
"""A clip is held in memory, so the next key frame after this begins another."""
_SEAM_US = 1_000_000
_WORTH_SAYING_MS = 1000


@dataclass
class Clip:
    form: SegmentRecord
    """Its codec and size, with no packets."""
    packets: list[Packet] = field(default_factory=list)
    """In decoding order."""
    tapes: list[Tape] = field(default_factory=list)
    size_bytes: int = 0
    last_us: int = 0

    @property
    def from_ms(self) -> int:
        return self.packets[0].time_us // 1000

    @property
    def to_ms(self) -> int:
        return self.last_us // 1000 + 1

    def offset_ms(self, time_ms: int) -> int:
        """How far into it that time is, or the nearest that it has."""
        return min(max(time_ms, self.from_ms), self.to_ms) - self.from_ms

    def add(self, packet: Packet, tape: Tape) -> None:
        self.packets.append(packet)
        self.size_bytes += len(packet.data)
        self.last_us = max(self.last_us, packet.time_us)
        if not self.tapes or self.tapes[-1] is not tape:
            self.tapes.append(tape)


class Cutter:
    def __init__(self, vault: Vault, footage: Footage) -> None:
        self._vault, self._footage = vault, footage
        self._lost: list[str] = []
        self._spans: list[tuple[int, int]] = []

    def __iter__(self) -> Iterator[Clip]:
        period = self._footage.period
        for clip in self._runs(period):
            shown = [i for i, one in enumerate(clip.packets) if one.time_us < period.to_ms * 1000]
            del clip.packets[shown[-1] + 1 if shown else 0 :]
            clip.last_us = max((one.time_us for one in clip.packets), default=0)
            if clip.packets and clip.to_ms > period.from_ms:
                clip.tapes = [tape for tape in clip.tapes if tape.from_ms < clip.to_ms]
                self._spans.append((clip.from_ms, clip.to_ms))
                yield clip

    def notes(self) -> list[str]:
        """What the clips so far lack of the period, by the clock of the sighting or the alert."""
        period, ahead_ms = self._footage.period, self._footage.moment.time_ms - self._footage.moment_ms
        tapes = [tape for tape, _ in self._footage.found if tape.complete]
        starts_ms = {tape.start_ms for tape in tapes if not tape.index}
        ends_ms = {tape.start_ms + tape.file.duration_ms for tape in tapes[-1:]}
        notes, reached_ms = list(self._lost), period.from_ms
        for from_ms, to_ms in [*sorted(self._spans), (period.to_ms, period.to_ms)]:
            since, until = format_time(reached_ms + ahead_ms), format_time(from_ms + ahead_ms)
            note = f"No video is kept from {since} to {until}."
            if reached_ms == period.from_ms and from_ms in starts_ms:
                note = f"The recording begins at {until}, and nothing earlier is kept with it."
            elif from_ms == period.to_ms and any(0 <= ms - reached_ms < _WORTH_SAYING_MS for ms in ends_ms):
                note = f"The recording ends at {since}, and nothing later is kept with it."
            elif from_ms == period.to_ms and (reason := delay(self._vault.config, reached_ms)):
                note = f"There is none from {since} on yet: {reason}."
            if from_ms - reached_ms >= _WORTH_SAYING_MS:
                notes.append(note)
            reached_ms = max(reached_ms, to_ms)
        return notes

    def _runs(self, period: Period) -> Iterator[Clip]:
        clip: Clip | None = None
        for tape, form, packet, is_joined in self._packets():
            if clip and not _goes_on(clip, form, packet, is_joined):
                yield clip
                clip = None
            if packet.key_frame and (clip is None or packet.time_us <= period.from_ms * 1000):
                clip = Clip(form)
            # An open GOP's first frames need pictures from before the clip.
            if clip and packet.time_us >= (clip.packets or [packet])[0].time_us:
                clip.add(packet, tape)
        if clip:
            yield clip

    def _packets(self) -> Iterator[tuple[Tape, SegmentRecord, Packet, bool]]:
        """With whether it comes straight after the one before, in one recording."""
        earlier: Found | None = None
        for one in self._footage.found:
            is_joined, earlier = bool(earlier and one.follows(earlier)), one
            try:
                segments = self._vault.segments(*one)
            except LostError as error:
                self._lost.append(f"The video from {format_time(one.piece.from_ms)} is missing: {error}.")
                earlier = None
                continue
            for segment in segments:
                form = _form(segment)
                for packet in segment.packets:
                    yield one.tape, form, packet, is_joined
                    is_joined = True


def _goes_on(clip: Clip, form: SegmentRecord, packet: Packet, is_joined: bool) -> bool:
    if form != clip.form or clip.size_bytes >= MOST_BYTES * (1 if packet.key_frame else 2):
        return False
    return is_joined or (packet.key_frame and 0 < packet.time_us - clip.last_us <= _SEAM_US)


def _form(segment: SegmentRecord) -> SegmentRecord:
    own = ("packets", "origin", "time_ms")
    return SegmentRecord(**{key.name: value for key, value in segment.ListFields() if key.name not in own})
