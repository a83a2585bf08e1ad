"""Tells index what has been analysed, on the same topic as the sightings so that it cannot overtake them."""

from typing import Any

from roadmesh.runtime.stage import Moment
from roadmesh.runtime.state import State
from roadmesh.runtime.topics import FRAME_INFO, PROGRESS, SIGHTINGS, Record
from roadmesh.v1 import records_pb2 as pb

_LIVE_EVERY_MS, _FILE_EVERY_MS = 10_000, 2000
# A vehicle is published within this time. What waits longer is a doubtful detection, such as a bush.
_LONGEST_WAIT_MS = 30_000
_PLACE_DEG = 0.001


class _Span(State):
    from_ms: int
    to_ms: int
    gap: bool
    south: float
    west: float
    north: float
    east: float
    recording: str
    name: str
    start_ms: int


class Account(State):
    """A frame's time lasts until the next moment."""

    spans: list[_Span] = []
    """Not yet reported."""
    last_ms: int | None = None
    analysed: bool = False
    """Of the last moment. It is set once that has been dealt with, so a dead letter is a gap."""
    position: tuple[float, float] | None = None
    recording: str = ""
    name: str = ""
    start_ms: int = 0
    reported_ms: int | None = None

    def begin(self, moment: Moment) -> None:
        info = moment.end_of_frame(FRAME_INFO).value if moment.is_frame else pb.FrameInfoRecord()
        is_first = self.position is None
        if info.columns and is_first:
            self._move_to(info)
        if self.last_ms is None:
            self.last_ms = moment.time_ms
        if self.position:
            # The end of a stream may have the time of its last frame.
            self._close(max(moment.time_ms, self.last_ms + (moment.is_last and self.analysed)))
        if info.columns and not is_first:
            self._move_to(info)
        self.analysed = False

    def report(
        self, moment: Moment, unpublished_ms: int, jpeg: bytes, checkup: pb.Checkup | None
    ) -> list[Record[pb.SightingRecord]]:
        """Call it last. `unpublished_ms` is the start of the oldest visit that index has not been told of."""
        self.analysed = moment.is_frame and moment.status != pb.FRAME_STATUS_GAP
        every_ms = _FILE_EVERY_MS if self.name else _LIVE_EVERY_MS
        is_due = self.reported_ms is None or moment.time_ms - self.reported_ms >= every_ms
        if checkup and self.position:
            checkup.position.lat, checkup.position.lon = self.position
            checkup.recording, checkup.name = self.recording, self.name
        if not (is_due or jpeg or moment.is_last):
            alone = pb.Progress(checkup=checkup)
            return [SIGHTINGS.marker(moment.time_ms, PROGRESS, progress=alone)] if checkup else []
        until_ms = (
            moment.time_ms + 1 if moment.is_last else max(unpublished_ms, moment.time_ms - _LONGEST_WAIT_MS)
        )
        progress = pb.Progress(jpeg=jpeg, checkup=checkup)
        for span in self.spans:
            if span.from_ms < until_ms:
                progress.spans.add(**span.model_dump() | {"to_ms": min(span.to_ms, until_ms)})
                span.from_ms = until_ms
        self.spans = [span for span in self.spans if span.from_ms < span.to_ms]
        if progress.spans:
            self.reported_ms = moment.time_ms
        elif not (jpeg or checkup):
            return []
        origin = moment.end_of_frame(FRAME_INFO).value.origin if jpeg else None
        return [SIGHTINGS.marker(moment.time_ms, PROGRESS, progress=progress, origin=origin)]

    def _move_to(self, info: pb.FrameInfoRecord) -> None:
        self.position = info.position.lat, info.position.lon
        self.recording, self.name = info.origin.recording, info.origin.name
        self.start_ms = info.time_ms - info.origin.offset_ms

    def _close(self, to_ms: int) -> None:
        assert self.position and self.last_ms is not None
        from_ms, self.last_ms, gap = self.last_ms, to_ms, not self.analysed
        if from_ms == to_ms:
            return
        lat, lon = self.position
        if self.spans and ((last := self.spans[-1]).gap, last.recording) == (gap, self.recording):
            box = min(last.south, lat), min(last.west, lon), max(last.north, lat), max(last.east, lon)
            if max(box[2] - box[0], box[3] - box[1]) <= _PLACE_DEG:
                last.to_ms, (last.south, last.west, last.north, last.east) = to_ms, box
                return
        place: dict[str, Any] = {"south": lat, "west": lon, "north": lat, "east": lon}
        file = self.model_dump(include={"recording", "name", "start_ms"})
        self.spans.append(_Span(from_ms=from_ms, to_ms=to_ms, gap=gap, **place, **file))
