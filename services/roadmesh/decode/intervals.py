"""Segments to pictures with DALI, which decodes a key-frame interval once it is whole."""

import io
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import av

from roadmesh.decode.decoder import Decoder
from roadmesh.decode.picture import CorruptSegmentError, Picture, continues, origin_at
from roadmesh.decode.remux import remux
from roadmesh.domain.arrays import DeviceFrame
from roadmesh.domain.errors import UnavailableError
from roadmesh.v1 import records_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.decode.dali import Dali

# All the sampled frames of an interval are in memory at once.
MOST_PACKETS = 600
_REORDERING = ("h264", "hevc", "mpeg4")

Sampler = Callable[[Sequence[int]], list[int]]
"""Those of some rising times, in milliseconds, whose frames will be sampled."""


class IntervalDecoder:
    def __init__(self, dali: "Dali", first: pb.SegmentRecord, sampled: Sampler) -> None:
        # DALI would meet a corrupt segment too late to name it, and does not always notice one.
        self._checker = Decoder(first, headers_only=True)
        if first.codec not in dali.codecs:
            only = ", ".join(dali.codecs)
            raise _refusal(f"DALI on {dali.place} cannot decode {first.codec}, but only {only}")
        if first.times_in_decoding_order and first.codec in _REORDERING:
            raise _refusal(
                f"DALI cannot put {first.codec} in order without timestamps, as in an AVI or raw file"
            )
        self._dali, self._first, self._sampled = dali, first, sampled
        self._packets: list[pb.Packet] = []
        self.lost_ms: int | None = None
        """When the video that has been lost since the last picture began."""

    def continues_with(self, segment: pb.SegmentRecord) -> bool:
        resized = (segment.columns, segment.rows) != (self._first.columns, self._first.rows)
        return continues(self._first, segment) and not resized

    def decode(self, segment: pb.SegmentRecord) -> Iterator[Picture]:
        """The pictures of the interval that this segment ends, if it begins with a key frame."""
        deque(self._checker.decode(segment), maxlen=0)
        ends = segment.packets[0].key_frame
        if len(segment.packets) + (0 if ends else len(self._packets)) > MOST_PACKETS:
            raise CorruptSegmentError(f"DALI needs a key frame at least every {MOST_PACKETS} frames")
        whole, self._packets = (self._packets, []) if ends else ([], self._packets)
        for packet in segment.packets:
            if self._packets or packet.key_frame:
                self._packets.append(packet)
            elif self.lost_ms is None and not packet.hidden:
                self.lost_ms = packet.time_us // 1000
        return self._pictures(whole)

    def flush(self) -> Iterator[Picture]:
        return self._pictures(self._packets)

    def _pictures(self, interval: Sequence[pb.Packet]) -> Iterator[Picture]:
        # In an open GOP, the few frames that are shown before the key frame need the previous interval.
        packets = [packet for packet in interval if packet.time_us >= interval[0].time_us]
        in_order = sorted(packets, key=lambda packet: packet.time_us)
        shown = [(number, packet) for number, packet in enumerate(in_order) if not packet.hidden]
        numbers = {packet.time_us // 1000: number for number, packet in reversed(shown)}
        wanted = [numbers[time_ms] for time_ms in self._sampled(sorted(numbers))]
        frames = self._frames(packets, wanted) if wanted else {}
        if frames is None:
            self.lost_ms = self.lost_ms or min(numbers)
            return
        for number, packet in shown:
            time_ms, lost_ms, self.lost_ms = packet.time_us // 1000, self.lost_ms, None
            origin = origin_at(self._first, time_ms)
            yield Picture(frames.get(number), time_ms, packet.position, origin, 0, lost_ms)

    def _frames(self, packets: Sequence[pb.Packet], numbers: list[int]) -> dict[int, DeviceFrame] | None:
        """None if the video is damaged."""
        try:
            video = remux(self._first, packets)
        except (av.FFmpegError, ValueError):
            return None
        try:
            frames = self._dali.decode(video, numbers, self._first.rotation_deg, self._first.mirrored)
            return dict(zip(numbers, frames, strict=True))
        except RuntimeError as error:
            # Its errors do not tell damage from a failing GPU, or from a profile that this one lacks.
            if not _is_sound(video, len(packets)):
                return None
            cause = " ".join(str(error).split())
            raise _refusal(f"DALI on {self._dali.place} failed on sound video ({cause})") from error


def _is_sound(video: bytes, count: int) -> bool:
    try:
        with av.open(io.BytesIO(video), "r") as container:
            container.streams.video[0].codec_context.options = {"err_detect": "explode"}
            return sum(not frame.is_corrupt for frame in container.decode(video=0)) == count
    except av.FFmpegError:
        return False


def _refusal(reason: str) -> UnavailableError:
    """It stops the camera and keeps its video, of which dead letters would leave nothing."""
    return UnavailableError(f"{reason}; set `decoder: pyav`")
