"""One connection's packets as segments."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, pairwise
from typing import NamedTuple

from roadmesh.ingest.live.clock import StreamClock
from roadmesh.ingest.segments import cut
from roadmesh.v1 import records_pb2 as pb

# Packets queue up while a connection opens, and some servers begin with old ones. By then they are current.
_SETTLE_US = 400_000
_USUAL_INTERVAL_US = 40_000

Coded = tuple[bytes, float | None, bool]
"""A packet's data, its own timestamp in microseconds, and whether it is a key frame."""


class Video(NamedTuple):
    template: pb.SegmentRecord
    """What its segments share."""
    packets: Iterator[Coded]
    """From a key frame. They end, and do not raise, when the connection fails, so that none is lost."""


Opener = Callable[[], AbstractContextManager[Video]]
"""Raises UnavailableError or InputError, on leaving too, to say why there is no more video."""


def segments_of(
    video: Video, after_ms: int, note_drift: Callable[[float], None] = lambda _: None
) -> Iterator[pb.SegmentRecord]:
    """With times later than `after_ms`, and no origin or positions yet. Drift is in seconds."""
    for packets in cut(_timed(video.packets, after_ms, note_drift)):
        segment = pb.SegmentRecord(packets=packets, time_ms=packets[0].time_us // 1000)
        segment.MergeFrom(video.template)
        yield segment


def _timed(
    packets: Iterator[Coded], after_ms: int, note_drift: Callable[[float], None]
) -> Iterator[pb.Packet]:
    held: list[Coded] = []
    offsets_us: list[float] = []
    settled_us = time.time() * 1e6 + _SETTLE_US
    for packet in packets:
        held.append(packet)
        now_us = time.time() * 1e6
        if packet[1] is not None:
            offsets_us.append(now_us - packet[1])
        if now_us >= settled_us and (offsets_us or now_us >= settled_us + 10 * _SETTLE_US):
            break
    if not offsets_us:
        return
    held = _filled(held)
    first_us = held[0][1] or 0
    clock = StreamClock(first_us, max(first_us + min(offsets_us), (after_ms + 1) * 1000))
    for data, stamp_us, is_key in chain(held, packets):
        yield pb.Packet(
            data=data, time_us=clock.time_us(stamp_us, is_key, time.time() * 1e6), key_frame=is_key
        )
        if is_key:
            note_drift(clock.drift_s)


def _filled(held: list[Coded]) -> list[Coded]:
    """FFmpeg gives the first packets of RTSP no timestamps, and most cameras begin with their key frame."""
    stamps_us = sorted(stamp_us for _, stamp_us, _ in held if stamp_us is not None)
    count = next(i for i, packet in enumerate(held) if packet[1] is not None)
    intervals_us = (after - before for before, after in pairwise(stamps_us) if after > before)
    interval_us = min(intervals_us, default=_USUAL_INTERVAL_US)
    first_us = stamps_us[0] - count * interval_us
    return [(p[0], first_us + i * interval_us, p[2]) for i, p in enumerate(held[:count])] + held[count:]
