"""One recording's segments to pictures, with PyAV."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from roadmesh.domain.boxes import Image
from roadmesh.v1 import records_pb2 as pb


@dataclass(frozen=True)
class Picture:
    """A decoded frame that has not been converted yet, which is half the cost."""

    frame: VideoFrame
    time_ms: int
    position: pb.Position
    origin: pb.Origin
    rotation_deg: int

    @property
    def size(self) -> tuple[int, int]:
        """(columns, rows), upright."""
        size = self.frame.width, self.frame.height
        return size[::-1] if self.rotation_deg % 180 else size


class Converter:
    """Pictures to upright arrays of one kind. It keeps FFmpeg's scaler, which is slow to set up."""

    def __init__(self, pixel_format: str, longest_side: int | None = None) -> None:
        self._format = pixel_format
        self._longest_side = longest_side
        self._scaler = VideoReformatter()

    def __call__(self, picture: Picture) -> Image:
        frame = picture.frame
        scale = self._longest_side / max(picture.size) if self._longest_side else 1
        width, height = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
        converted = self._scaler.reformat(frame, width, height, self._format, interpolation="AREA")
        return np.ascontiguousarray(np.rot90(converted.to_ndarray(), picture.rotation_deg // 90))


class Decoder:
    def __init__(self, first: pb.SegmentRecord) -> None:
        self._first = first
        self._codec = cast(VideoCodecContext, av.CodecContext.create(first.codec, "r"))
        self._codec.extradata = first.extradata or None
        self._codec.width, self._codec.height = first.columns, first.rows
        self._codec.bits_per_coded_sample = first.bits_per_coded_sample
        if first.pixel_format:
            self._codec.pix_fmt = first.pixel_format
        if len(first.codec_tag) == 4:
            self._codec.codec_tag = first.codec_tag
        self._codec.thread_type = "AUTO"
        self._waiting: dict[int, tuple[pb.Position, bool]] = {}

    def continues_with(self, segment: pb.SegmentRecord) -> bool:
        first = self._first
        same_codec = (segment.codec, segment.extradata) == (first.codec, first.extradata)
        return same_codec and segment.origin.recording == first.origin.recording

    def decode(self, segment: pb.SegmentRecord) -> Iterator[Picture]:
        """The pictures that are ready, in the order shown. The last few come with later segments."""
        for packet in segment.packets:
            self._waiting[packet.time_us] = packet.position, packet.hidden
            data = av.Packet(len(packet.data))  # FFmpeg reads past the end, so it must own the padded buffer.
            data.update(packet.data)
            data.pts, data.is_keyframe = packet.time_us, packet.key_frame
            yield from self._pictures(data)

    def flush(self) -> Iterator[Picture]:
        return self._pictures(None)

    def _pictures(self, packet: "av.Packet[av.VideoStream] | None") -> Iterator[Picture]:
        frames = []
        with suppress(av.InvalidDataError):  # The frames that a damaged packet costs show as a gap.
            frames = self._codec.decode(packet)
        for frame in frames:
            time_us = min(self._waiting, default=None) if self._first.times_in_decoding_order else frame.pts
            if time_us is None or time_us not in self._waiting:
                continue
            position, hidden = self._waiting[time_us]
            self._waiting = {later: rest for later, rest in self._waiting.items() if later > time_us}
            if not hidden:
                first, time_ms = self._first, time_us // 1000
                origin = pb.Origin(
                    recording=first.origin.recording,
                    name=first.origin.name,
                    offset_ms=first.origin.offset_ms + time_ms - first.time_ms,
                )
                yield Picture(frame, time_ms, position, origin, first.rotation_deg)
