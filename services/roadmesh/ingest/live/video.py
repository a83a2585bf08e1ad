"""One connection's packets as segments."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, pairwise
from typing import NamedTuple

from roadmesh.ingest.live.clock import StreamClock
from roadmesh.ingest.live.drift import Drift
from roadmesh.ingest.segments import cut
from roadmesh.v1 import records_pb2 as pb

# Packets queue up while a connection opens, and some servers begin with old ones. By then they are current.
_SETTLE_US = 400_000
_USUAL_INTERVAL_US = 40_000
_JUMP_US = 2_000_000

Coded = tuple[bytes, float | None, bool]
"""A packet's data, its own timestamp in microseconds, and whether it is a key frame."""


class Video(NamedTuple):
    template: pb.SegmentRecord
    """What its segments share."""
    packets: Iterator[Coded]
    """From a key frame. They end, and do not raise, when the connection fails, so that none is lost."""
    date_us: Callable[[], int | None] = lambda: None
    """The camera's own date at timestamp 0, once it has said."""


Opener = Callable[[], AbstractContextManager[Video]]
"""Raises UnavailableError or InputError, on leaving too, to say why there is no more video."""


def segments_of(video: Video, after_ms: int, drift: Drift) -> Iterator[pb.SegmentRecord]:
    """With times later than `after_ms`, and no origin or positions yet."""
    for packets in cut(_timed(video, after_ms, drift)):
        segment = pb.SegmentRecord(packets=packets, time_ms=packets[0].time_us // 1000)
        segment.MergeFrom(video.template)
        yield segment


def _timed(video: Video, after_ms: int, drift: Drift) -> Iterator[pb.Packet]:
    if (settled := _settled(video.packets)) is None:
        return
    held, offset_us = settled
    first_us = held[0][1] or 0
    clock = StreamClock(first_us, max(first_us + offset_us, (after_ms + 1) * 1000))
    for data, stamp_us, is_key in chain(held, video.packets):
        time_us = clock.time_us(stamp_us, is_key, now_us := time.time() * 1e6)
        if is_key:
            drift.of_timestamps(clock.drift_s)
            if stamp_us is not None and (date_us := video.date_us()) is not None:
                drift.of_date((date_us + stamp_us - now_us) / 1e6)
        yield pb.Packet(data=data, time_us=time_us, key_frame=is_key)


def _settled(packets: Iterator[Coded]) -> tuple[list[Coded], float] | None:
    """The first packets, and the least by which this machine's clock was ahead of their timestamps."""
    held: list[Coded] = []
    jumped: list[Coded] = []
    offsets_us: list[float] = []
    settled_us, before_us = time.time() * 1e6 + _SETTLE_US, None
    for packet in packets:
        stamp_us, now_us = packet[1], time.time() * 1e6
        if stamp_us is not None:
            if before_us is not None and abs(stamp_us - before_us) > _JUMP_US:
                jumped.append(packet)
                break
            offsets_us.append(now_us - (before_us := stamp_us))
        held.append(packet)
        if now_us >= settled_us and (offsets_us or now_us >= settled_us + 10 * _SETTLE_US):
            break
    return (_filled(held) + jumped, min(offsets_us)) if offsets_us else None


def _filled(held: list[Coded]) -> list[Coded]:
    """FFmpeg gives the first packets of RTSP no timestamps, and most cameras begin with their key frame."""
    stamps_us = sorted(stamp_us for _, stamp_us, _ in held if stamp_us is not None)
    count = next(i for i, packet in enumerate(held) if packet[1] is not None)
    intervals_us = (after - before for before, after in pairwise(stamps_us) if after > before)
    interval_us = min(intervals_us, default=_USUAL_INTERVAL_US)
    first_us = stamps_us[0] - count * interval_us
    return [(p[0], first_us + i * interval_us, p[2]) for i, p in enumerate(held[:count])] + held[count:]
