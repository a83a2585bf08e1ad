"""What the decoders give, and turning it into arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from roadmesh.domain.arrays import DeviceFrame
from roadmesh.domain.boxes import Image
from roadmesh.v1 import records_pb2 as pb


class CorruptSegmentError(Exception):
    """The runtime makes the segment a dead letter."""


@dataclass(frozen=True)
class Picture:
    frame: VideoFrame | DeviceFrame | None
    """PyAV's has not been converted yet, which is half the cost. DALI gives only those that are sampled."""
    time_ms: int
    position: pb.Position
    origin: pb.Origin
    rotation_deg: int
    """The turn that it still needs."""
    lost_ms: int | None = None
    """The time of the first frame since the previous picture that could not be decoded."""

    @property
    def size(self) -> tuple[int, int]:
        """(columns, rows), upright."""
        frame: Any = self.frame
        rows, columns = frame.shape[:2] if isinstance(frame, DeviceFrame) else (frame.height, frame.width)
        return (rows, columns) if self.rotation_deg % 180 else (columns, rows)


def continues(first: pb.SegmentRecord, segment: pb.SegmentRecord) -> bool:
    """Whether the decoder that began with the first can go on with the other."""
    same_codec = (segment.codec, segment.extradata) == (first.codec, first.extradata)
    return same_codec and segment.origin.recording == first.origin.recording


def origin_at(segment: pb.SegmentRecord, time_ms: int) -> pb.Origin:
    origin = segment.origin
    offset_ms = origin.offset_ms + time_ms - segment.time_ms
    return pb.Origin(recording=origin.recording, name=origin.name, offset_ms=offset_ms)


def fitted(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    scale = longest_side / max(size)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


class Converter:
    """PyAV's pictures to upright arrays of one kind. It keeps FFmpeg's scaler, which is slow to set up."""

    def __init__(self, pixel_format: str, longest_side: int | None = None) -> None:
        self._format = pixel_format
        self._longest_side = longest_side
        self._scaler = VideoReformatter()

    def __call__(self, picture: Picture) -> Image:
        frame = picture.frame
        assert isinstance(frame, VideoFrame)
        width, height = fitted((frame.width, frame.height), self._longest_side or max(picture.size))
        converted = self._scaler.reformat(frame, width, height, self._format, interpolation="AREA")
        return np.ascontiguousarray(np.rot90(converted.to_ndarray(), picture.rotation_deg // 90))
