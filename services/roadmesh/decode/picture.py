"""What the decoders give, and turning it into arrays."""

from dataclasses import dataclass
from typing import Any

import cv2
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from roadmesh.domain.arrays import DeviceFrame, namespace
from roadmesh.domain.boxes import Image
from roadmesh.v1 import records_pb2 as pb

# Pixels that are nearer to square, such as those of 704x576, are not worth resampling.
_LEAST_STRETCH, _MOST_STRETCH = 1.15, 3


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
    mirrored: bool = False
    """Left and right are still to be swapped, after the turn."""
    pixel_aspect: float = 1
    """A coded pixel's width over its height."""
    damaged: bool = False
    """The codec has patched it up, or has refused a frame since the previous picture."""

    @property
    def size(self) -> tuple[int, int]:
        """(columns, rows), upright and in square pixels."""
        frame: Any = self.frame
        rows, columns = frame.shape[:2] if isinstance(frame, DeviceFrame) else (frame.height, frame.width)
        if _LEAST_STRETCH < self.pixel_aspect < _MOST_STRETCH:
            columns = round(columns * self.pixel_aspect)
        elif 1 / _MOST_STRETCH < self.pixel_aspect < 1 / _LEAST_STRETCH:
            rows = round(rows / self.pixel_aspect)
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


def upright(image: Image, rotation_deg: int, mirrored: bool) -> Image:
    """NumPy's or CuPy's."""
    xp = namespace(image)
    turned = xp.rot90(image, rotation_deg // 90)
    whole: Image = xp.ascontiguousarray(turned[:, ::-1] if mirrored else turned)
    return whole


class Converter:
    """PyAV's pictures to upright arrays of one kind. It keeps FFmpeg's scaler, which is slow to set up."""

    def __init__(self, pixel_format: str, longest_side: int | None = None) -> None:
        self._format = pixel_format
        self._longest_side = longest_side
        self._scaler = VideoReformatter()

    def __call__(self, picture: Picture) -> Image:
        frame = picture.frame
        assert isinstance(frame, VideoFrame)
        size = fitted(picture.size, self._longest_side or max(picture.size))
        width, height = size[::-1] if picture.rotation_deg % 180 else size
        image = self._scaler.reformat(
            frame, width, height, self._format, interpolation="AREA", threads=1
        ).to_ndarray()
        if frame.interlaced_frame and height == frame.height:
            image = _one_field(image)
        return upright(image, picture.rotation_deg, picture.mirrored)


def _one_field(image: Image) -> Image:
    """The odd rows are of another instant, which combs a moving plate. Where they fit, they add detail."""
    above, odd, below = image[:-2:2], image[1:-1:2], image[2::2]
    if not odd.size:
        return image
    image = image.copy()
    image[1:-1:2] = cv2.max(cv2.min(above, below), cv2.min(cv2.max(above, below), odd))
    return image
