"""One recording's segments to pictures, with PyAV."""

import os
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from math import inf
from typing import Any, NamedTuple, cast

import av
from av.codec import Capabilities
from av.video.codeccontext import VideoCodecContext

from roadmesh.decode.picture import CorruptSegmentError, Picture, continues, origin_at
from roadmesh.v1 import records_pb2 as pb

# Far more than a decoder holds back. It bounds memory where nothing decodes.
_MOST_WAITING = 256
# Each further thread holds back a frame, so a live camera, whose origin has no name, gets one if it can.
_MOST_THREADS, _ONE_THREAD_PIXELS = 4, 1920 * 1200


class _Sent(NamedTuple):
    position: pb.Position
    key_frame: bool
    hidden: bool


class Decoder:
    def __init__(self, first: pb.SegmentRecord, headers_only: bool = False) -> None:
        """With `headers_only`, it serves just to find corrupt segments."""
        self._first = first
        self._codec = cast(VideoCodecContext, av.CodecContext.create(first.codec, "r"))
        self._codec.extradata = first.extradata or None
        self._codec.width, self._codec.height = first.columns, first.rows
        self._codec.bits_per_coded_sample = first.bits_per_coded_sample
        if first.pixel_format:
            self._codec.pix_fmt = first.pixel_format
        if len(first.codec_tag) == 4:
            self._codec.codec_tag = first.codec_tag
        alone = not first.origin.name and first.columns * first.rows <= _ONE_THREAD_PIXELS
        threads = 1 if alone or headers_only else min((os.cpu_count() or 1) + 1, _MOST_THREADS)
        self._codec.thread_type, self._codec.thread_count = "AUTO", threads
        if headers_only:
            self._codec.skip_frame = "ALL"
        # How many packets later the codec tells of a fault.
        self._delay = threads - 1 if self._codec.codec.capabilities & Capabilities.frame_threads else 0
        self._sent, self._refused = 0, False
        self._ready: list[Picture] = []
        self._waiting: dict[int, _Sent] = {}
        self._lost_us: int | None = None
        self._faulted = False
        # By size, since the codec is some frames ahead of those that it gives.
        self._pixel_aspects: dict[tuple[int, int], float] = {}

    def continues_with(self, segment: pb.SegmentRecord) -> bool:
        return continues(self._first, segment)

    def decode(self, segment: pb.SegmentRecord) -> Iterator[Picture]:
        """The pictures that are ready, in the order shown. The last few come with later segments.

        If the codec takes none of the packets, this call raises, and earlier pictures wait for `flush`.
        """
        packets, before = iter(segment.packets), self._sent
        for packet in packets:
            self._ready += self._send(packet)
            if self._sent - before > self._delay and not self._refused:
                break
        else:
            if self._sent - before > self._delay:
                raise CorruptSegmentError(f"none of its packets is {segment.codec} video")
        ready, self._ready = self._ready, []
        return chain(ready, chain.from_iterable(map(self._send, packets)))

    def flush(self) -> Iterator[Picture]:
        return chain(self._ready, self._pictures(None))

    def _send(self, packet: pb.Packet) -> Iterator[Picture]:
        self._waiting[packet.time_us] = _Sent(packet.position, packet.key_frame, packet.hidden)
        if len(self._waiting) > _MOST_WAITING:
            self._give_up_before(min(self._waiting) + 1)
        if self._sent or packet.key_frame:
            self._sent += 1
            # FFmpeg reads past the end, so it must own the padded buffer.
            data: av.Packet[Any] = av.Packet(len(packet.data))
            data.update(packet.data)
            data.pts, data.is_keyframe = packet.time_us, packet.key_frame
            yield from self._pictures(data)

    def _pictures(self, packet: "av.Packet[Any] | None") -> Iterator[Picture]:
        self._refused = True
        try:
            frames = self._codec.decode(packet)
        except av.BlockingIOError:
            # After two faults in one packet, FFmpeg takes no more until it is read, which PyAV cannot do.
            self._codec.flush_buffers()
            return
        except av.FFmpegError:
            self._faulted = True
            return  # Damage comes with any error code. The frames that it costs show as a gap.
        self._refused = False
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
            origin = origin_at(first, time_ms)
            damaged = frame.is_corrupt or (self._faulted and lost_ms is not None)
            self._faulted &= not damaged
            aspect = float(self._codec.sample_aspect_ratio or 1)
            aspect = self._pixel_aspects.setdefault((frame.width, frame.height), aspect)
            yield Picture(
                frame,
                time_ms,
                sent.position,
                origin,
                first.rotation_deg,
                lost_ms,
                first.mirrored,
                aspect,
                damaged,
            )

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
