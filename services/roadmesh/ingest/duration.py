"""How long a video is: from its first shown frame to the end of its last."""

from fractions import Fraction
from itertools import islice

import av
from av.container import InputContainer
from av.format import Flags
from av.video.stream import VideoStream

_USUAL_FPS = 25
_TAIL_S = 3
# The first frame to be shown is among this many.
_REORDERED_PACKETS = 16
# Up to this size, reading every packet costs little more than opening the file.
_SMALL_FILE_BYTES = 8_000_000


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
        container.seek(int(near_end_s / stream.time_base), stream=stream)
    except av.FFmpegError:
        return 0
    tail = _span_s(container, stream)
    return max(0, round((tail[1] - head[0]) * 1000)) if tail else 0


def duration_by_count_ms(container: InputContainer, stream: VideoStream) -> int:
    """Reads every packet of a container that has just been opened. 0 if there is none."""
    span = _span_s(container, stream)
    return round((span[1] - span[0]) * 1000) if span else 0


def _span_s(
    container: InputContainer, stream: VideoStream, most: int | None = None
) -> tuple[Fraction, Fraction] | None:
    """When the remaining packets begin and end. Where their clock starts again, time runs on."""
    time_base = stream.time_base or Fraction(1, av.time_base)
    usual = 1 / (stream.guessed_rate or stream.average_rate or Fraction(_USUAL_FPS)) / time_base
    begin: Fraction | int | None = None
    end: Fraction | int = 0
    shift: Fraction | int = 0
    last_dts = None
    try:
        for packet in islice((p for p in container.demux(stream) if p.size and not p.is_discard), most):
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None and packet.dts is not None:
                if last_dts is not None and packet.dts < last_dts - 1 / time_base:
                    shift = end - stamp
                last_dts = packet.dts
            shown = end if stamp is None else stamp + shift
            shown_until = shown + (packet.duration or usual)
            begin, end = (shown, shown_until) if begin is None else (min(begin, shown), max(end, shown_until))
    except av.FFmpegError:
        pass  # A cut-off file is as long as what can be read of it.
    return None if begin is None else (begin * time_base, end * time_base)
