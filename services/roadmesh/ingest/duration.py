"""How long a video is: from its first shown frame to the end of its last."""

from fractions import Fraction

import av
from av.container import InputContainer
from av.format import Flags
from av.video.stream import VideoStream

_USUAL_FPS = 25
_TAIL_S = 3
# Up to this size, reading every packet costs little more than opening the file.
_SMALL_FILE_BYTES = 8_000_000


def stated_duration_ms(container: InputContainer, stream: VideoStream) -> int | None:
    """From the index, or from the timestamps at the end. None where the packets have to be counted."""
    if not stream.time_base or Flags.no_timestamps in Flags(container.format.flags):
        return None
    # A fragmented MP4 states only its first fragment's frames, and may count from before the first.
    if "mp4" in container.format.name and stream.duration and stream.frames and not stream.start_time:
        return round(stream.duration * stream.time_base * 1000)
    if (container.size or 0) <= _SMALL_FILE_BYTES or not container.duration or stream.start_time is None:
        return None
    # The container's own figure is that of its longest stream, which may be the sound.
    near_end_s = Fraction(container.duration, av.time_base) - _TAIL_S
    try:
        container.seek(stream.start_time + max(0, int(near_end_s / stream.time_base)), stream=stream)
    except av.FFmpegError:
        return None
    span = _span_s(container, stream)
    length_s = span[1] - stream.start_time * stream.time_base if span else 0
    return round(length_s * 1000) if length_s > 0 else None


def counted_duration_ms(container: InputContainer, stream: VideoStream) -> int:
    """Reads every packet of a container that has just been opened. 0 if there is none."""
    span = _span_s(container, stream)
    return round((span[1] - span[0]) * 1000) if span else 0


def _span_s(container: InputContainer, stream: VideoStream) -> tuple[Fraction, Fraction] | None:
    """When the remaining packets begin and end. Where their clock starts again, time runs on."""
    time_base = stream.time_base or Fraction(1, av.time_base)
    usual = 1 / (stream.guessed_rate or stream.average_rate or Fraction(_USUAL_FPS)) / time_base
    begin: Fraction | int | None = None
    end: Fraction | int = 0
    shift: Fraction | int = 0
    last_dts = None
    try:
        for packet in container.demux(stream):
            if not packet.size or packet.is_discard:
                continue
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
