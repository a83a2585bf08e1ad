"""How long a video is: from its first shown frame to the end of its last."""

from fractions import Fraction
from itertools import islice, pairwise
from statistics import median

import av
from av.container import InputContainer
from av.format import Flags
from av.video.stream import VideoStream

from roadmesh.ingest.packets import MPEG_STREAMS, readable, timed

_USUAL_FPS = 25
_TAIL_S, _JUMP_S = 3, 3
# The first frame to be shown is among this many.
_REORDERED_PACKETS = 16
# Up to this size, reading every packet costs little more than opening the file.
_SMALL_FILE_BYTES = 8_000_000
# Equal parts of a file differ in length with the bit rate. More than this may be a leap of the clock.
_PARTS, _LONGEST_PART = 16, 5


def worth_seeking(container: InputContainer) -> bool:
    has_timestamps = Flags.no_timestamps not in Flags(container.format.flags)
    return has_timestamps and bool(container.duration) and (container.size or 0) > _SMALL_FILE_BYTES


def duration_by_tail_ms(container: InputContainer, stream: VideoStream) -> int:
    """From the timestamps of the last packets. 0 if they do not tell.

    The header's own figure is not enough: it may be that of the sound, or of a file since cut short.
    """
    head = _span_s(container, stream, most=_REORDERED_PACKETS)
    if not head or not container.duration or not stream.time_base:
        return 0
    near_end_s = head[0] + max(Fraction(container.duration, av.time_base) - _TAIL_S, Fraction(0))
    try:
        if container.format.name in MPEG_STREAMS and not _runs_evenly(container, stream):
            return 0
        container.seek(int(near_end_s / stream.time_base), stream=stream)
    except av.FFmpegError:
        return 0
    tail = _span_s(container, stream)
    return max(0, round((tail[1] - head[0]) * 1000)) if tail else 0


def duration_by_count_ms(container: InputContainer, stream: VideoStream) -> int:
    """Reads every packet of a container that has just been opened. 0 if there is none."""
    usual_s = _usual_s(stream)
    ends_ms = (
        time_us / 1000 + 1000 * ((packet.duration or 0) * (stream.time_base or 0) or usual_s)
        for packet, time_us, hidden in timed(container, stream)
        if not hidden
    )
    return round(max(ends_ms, default=0))


def _runs_evenly(container: InputContainer, stream: VideoStream) -> bool:
    """Whether the clock rises through the file, as it does not where several were joined byte by byte."""
    stamps = [stream.start_time or 0]
    for part in range(1, _PARTS):
        container.seek((container.size or 0) * part // _PARTS, unsupported_byte_offset=True)
        stamps += islice((p.pts for p in readable(container, stream) if p.pts is not None), 1)
    stamps.append(stamps[0] + (stream.duration or 0))
    steps = [after - before for before, after in pairwise(stamps)]
    return min(steps) > 0 and max(steps) < _LONGEST_PART * median(steps)


def _span_s(
    container: InputContainer, stream: VideoStream, most: int | None = None
) -> tuple[Fraction, Fraction] | None:
    """When the next packets begin and end. None if their clock jumps, since it may be damaged."""
    time_base = stream.time_base or Fraction(1, av.time_base)
    spans = [
        (packet.pts * time_base, (packet.duration or 0) * time_base or _usual_s(stream))
        for packet in islice((p for p in readable(container, stream) if not p.is_discard), most)
        if packet.pts is not None
    ]
    if len(spans) < 2 or any(abs(after[0] - before[0]) > _JUMP_S for before, after in pairwise(spans)):
        return None
    return min(spans)[0], sum(max(spans), Fraction(0))


def _usual_s(stream: VideoStream) -> Fraction:
    return 1 / (stream.guessed_rate or stream.average_rate or Fraction(_USUAL_FPS))
