"""One recording's segments to pictures, with PyAV."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple, cast

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from roadmesh.domain.boxes import Image
from roadmesh.v1 import records_pb2 as pb

# Far more than a decoder holds back. It bounds memory where nothing decodes.
_MOST_WAITING = 256


@dataclass(frozen=True)
class Picture:
    """A decoded frame that has not been converted yet, which is half the cost."""

    frame: VideoFrame
    time_ms: int
    position: pb.Position
    origin: pb.Origin
    rotation_deg: int
    lost_ms: int | None = None
    """The time of the first frame since the previous picture that could not be decoded."""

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


class _Sent(NamedTuple):
    position: pb.Position
    key_frame: bool
    hidden: bool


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
        self._waiting: dict[int, _Sent] = {}
        self._lost_us: int | None = None

    def continues_with(self, segment: pb.SegmentRecord) -> bool:
        first = self._first
        same_codec = (segment.codec, segment.extradata) == (first.codec, first.extradata)
        return same_codec and segment.origin.recording == first.origin.recording

    def decode(self, segment: pb.SegmentRecord) -> Iterator[Picture]:
        """The pictures that are ready, in the order shown. The last few come with later segments."""
        for packet in segment.packets:
            self._waiting[packet.time_us] = _Sent(packet.position, packet.key_frame, packet.hidden)
            if len(self._waiting) > _MOST_WAITING:
                self._give_up_before(min(self._waiting) + 1)
            # FFmpeg reads past the end, so it must own the padded buffer.
            data: av.Packet[Any] = av.Packet(len(packet.data))
            data.update(packet.data)
            data.pts, data.is_keyframe = packet.time_us, packet.key_frame
            yield from self._pictures(data)

    def flush(self) -> Iterator[Picture]:
        return self._pictures(None)

    def _pictures(self, packet: "av.Packet[Any] | None") -> Iterator[Picture]:
        try:
            frames = self._codec.decode(packet)
        except av.BlockingIOError:
            # After two faults in one packet, FFmpeg takes no more until it is read, which PyAV cannot do.
            self._codec.flush_buffers()
            return
        except av.FFmpegError:
            return  # Damage comes with any error code. The frames that it costs show as a gap.
        first = self._first
        for frame in frames:
            time_us = frame.pts
            if time_us is not None and first.times_in_decoding_order:
                time_us = self._next_in_turn_us(time_us)
            if time_us is None or (sent := self._waiting.pop(time_us, None)) is None or sent.hidden:
                continue
            self._give_up_before(time_us)
            lost_ms, self._lost_us = None if self._lost_us is None else self._lost_us // 1000, None
            time_ms = time_us // 1000
            origin = pb.Origin(
                recording=first.origin.recording,
                name=first.origin.name,
                offset_ms=first.origin.offset_ms + time_ms - first.time_ms,
            )
            yield Picture(frame, time_ms, sent.position, origin, first.rotation_deg, lost_ms)

    def _next_in_turn_us(self, packet_us: int) -> int | None:
        """Frames take the packets' times in turn, but must not take those of frames that were lost.

        None is shown more than the reorder depth before its own packet, nor before its key frame's packet.
        """
        times_us = sorted(self._waiting)
        keys_us = (us for us in times_us if us <= packet_us and self._waiting[us].key_frame)
        turn = max(
            bisect_left(times_us, packet_us) - self._codec.reorder_depth,
            bisect_left(times_us, max(keys_us, default=-inf)),
        )
        return times_us[turn] if turn < len(times_us) else None

    def _give_up_before(self, time_us: int) -> None:
        for earlier_us in sorted(us for us in self._waiting if us < time_us):
            if not self._waiting.pop(earlier_us).hidden and self._lost_us is None:
                self._lost_us = earlier_us
