"""Segments in, sampled frames out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from roadmesh.decode.decoder import Converter, Decoder, Picture
from roadmesh.decode.motion import THUMBNAIL_SIDE, has_changed, view_change
from roadmesh.domain.boxes import Image
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.state import State
from roadmesh.runtime.topics import FRAME_INFO, FRAMES, SEGMENTS, Record
from roadmesh.v1 import records_pb2 as pb

_ANALYSE_EVERY_MS = 3000
_FIRST_FRAMES = 3
_GAP_MS = 3000
# A frame up to this share of an interval early still fills it, so jitter does not skip a sample.
_EARLY = 0.1
# How much of the judgement that the view moves rests on the latest frame.
_VIEW_WEIGHT = 0.25


class _Progress(State):
    first_ms: int | None = None
    decoded_ms: int | None = None
    slot: int = -1
    analysed_ms: int = 0
    thumbnail: bytes = b""
    """Of the last analysed frame."""
    size: tuple[int, int] = (0, 0)
    view_moving: float | None = None
    """The recent share of frames in which the background moved."""


class DecodeStage(Stage):
    name = "decode"
    version = 1
    inputs = (SEGMENTS,)
    outputs = (FRAME_INFO, FRAMES)

    def __init__(self, sample_fps: float) -> None:
        self._sample_fps = float(sample_fps)
        self._state = _Progress()
        self._decoder: Decoder | None = None
        self._key_frames: list[tuple[int, int]] = []  # The time and offset of segments to resume from.
        self._to_bgr, self._to_thumbnail = Converter("bgr24"), Converter("gray", THUMBNAIL_SIDE)

    def parameters(self) -> Mapping[str, object]:
        return {"sample_fps": self._sample_fps}

    def process(self, moments: Sequence[Moment]) -> Iterator[Record[Any]]:
        for moment in moments:
            for record in moment.data(SEGMENTS):
                yield from self._sample(self._decode(record))
            if moment.is_last and self._decoder:
                yield from self._sample(self._decoder.flush())
                yield from self._gap(moment.time_ms)

    def snapshot(self) -> bytes:
        return self._state.dump()

    def restore(self, snapshot: bytes) -> None:
        self._state = _Progress.load(snapshot)

    def replay_from(self) -> int | None:
        return self._key_frames[0][1] if self._key_frames else None

    def _decode(self, record: Record[pb.SegmentRecord]) -> Iterator[Picture]:
        segment = record.value
        if self._decoder is None or not self._decoder.continues_with(segment):
            previous, self._decoder = self._decoder, Decoder(segment)
            self._key_frames = [(segment.time_ms, record.offset)]
            yield from previous.flush() if previous else ()
        elif segment.packets[0].key_frame:
            self._key_frames.append((segment.time_ms, record.offset))
        yield from self._decoder.decode(segment)
        decoded_ms = self._state.decoded_ms
        # One key frame is not always enough: after it, an open GOP or intra refresh needs earlier frames.
        while decoded_ms is not None and len(self._key_frames) > 2 and self._key_frames[2][0] <= decoded_ms:
            del self._key_frames[0]

    def _sample(self, pictures: Iterable[Picture]) -> Iterator[Record[Any]]:
        state = self._state
        for picture in pictures:
            if state.decoded_ms is not None and picture.time_ms <= state.decoded_ms:
                continue  # Replayed after a restart, or repeated where two files overlap.
            yield from self._gap(picture.time_ms, picture.lost_ms)
            state.decoded_ms = picture.time_ms
            state.first_ms = picture.time_ms if state.first_ms is None else state.first_ms
            slot = int((picture.time_ms - state.first_ms) * self._sample_fps / 1000 + _EARLY)
            if slot > state.slot:
                state.slot = slot
                yield from self._frame(picture)

    def _gap(self, until_ms: int, lost_ms: int | None = None) -> Iterator[Record[Any]]:
        """For a long silence, or for damage that lasts a sampling interval."""
        before_ms, interval_ms = self._state.decoded_ms, 1000 / self._sample_fps
        if before_ms is not None and until_ms - before_ms > max(_GAP_MS, 2 * interval_ms):
            from_ms = before_ms + 1
        elif lost_ms is not None:
            from_ms = lost_ms if before_ms is None else max(lost_ms, before_ms + 1)
            if until_ms - from_ms < interval_ms:
                return
        else:
            return
        for topic in self.outputs:
            yield topic.end_of_frame(from_ms, pb.FRAME_STATUS_GAP)

    def _frame(self, picture: Picture) -> Iterator[Record[Any]]:
        state, thumbnail = self._state, self._to_thumbnail(picture)
        status, motion = pb.FRAME_STATUS_ANALYSED, []
        if picture.size == state.size:
            before = np.frombuffer(state.thumbnail, np.uint8).reshape(thumbnail.shape)
            if has_changed(before, thumbnail):
                motion = self._follow_view(before, thumbnail, max(picture.size) / THUMBNAIL_SIDE)
            else:
                self._note_view(moved=False)
                # It takes more than one look to be sure of a car that is parked from the start.
                if state.slot >= _FIRST_FRAMES and picture.time_ms - state.analysed_ms < _ANALYSE_EVERY_MS:
                    status = pb.FRAME_STATUS_UNCHANGED
        yield FRAME_INFO.end_of_frame(
            picture.time_ms,
            status,
            columns=picture.size[0],
            rows=picture.size[1],
            position=picture.position,
            origin=picture.origin,
            view_motion=motion,
            view_moving=(state.view_moving or 0) > 0.5,
        )
        frame = FRAMES.end_of_frame(picture.time_ms, status)
        if status == pb.FRAME_STATUS_ANALYSED:
            state.thumbnail, state.size = thumbnail.tobytes(), picture.size
            state.analysed_ms = picture.time_ms
            frame = replace(frame, pixels=self._to_bgr(picture))
        yield frame

    def _follow_view(self, before: Image, after: Image, scale: float) -> list[float]:
        moved, matrix = view_change(before, after)
        self._note_view(moved)
        return [] if matrix is None else (matrix * [1, 1, scale]).ravel().tolist()

    def _note_view(self, moved: bool) -> None:
        share = self._state.view_moving
        self._state.view_moving = float(moved) if share is None else share + _VIEW_WEIGHT * (moved - share)
