"""All the packets that can be read of a video, and when each is shown."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

_JUMP_US = 1_000_000
_DEFAULT_FPS = 25
_LOOKED_AHEAD = 250
# The most B-frames that follow a frame that is shown after them, and the longest that they take.
_REORDERED, _REORDERED_US = 16, 60_000_000
_CHECKED_BYTES = 1_000_000


def readable(container: InputContainer, stream: VideoStream) -> Iterator["av.Packet[VideoStream]"]:
    """Up to damage that the container cannot get past. Raises OSError if it is the disk that has failed."""
    position = 0
    with suppress(av.FFmpegError, IndexError):  # PyAV's IndexError is for a stream that began in mid-file.
        for packet in container.demux(stream):
            if packet.size:
                position = packet.pos or position
                yield packet
    # FFmpeg reports damage as EIO or ENOMEM, and a failed read as the end of the file, so ask the disk.
    with Path(container.name).open("rb") as file:
        file.seek(position)
        file.read(_CHECKED_BYTES)


def has_no_presentation_times(container: InputContainer, stream: VideoStream) -> bool:
    """AVI stores none, and FFmpeg's guesses at them are wrong for B-frames."""
    return container.format.name == "avi" or stream.start_time is None


def timed(
    container: InputContainer, stream: VideoStream
) -> Iterator[tuple["av.Packet[VideoStream]", int, bool]]:
    """Each packet, its microseconds from the first frame, and whether it is to be decoded but not shown."""
    in_decoding_order = has_no_presentation_times(container, stream)
    to_us = float(stream.time_base or 0) * 1e6
    step_us = 1e6 / float(stream.guessed_rate or stream.average_rate or _DEFAULT_FPS)
    zero_us = None if in_decoding_order else (stream.start_time or 0) * to_us
    latest_us = -step_us

    def stamp_us(packet: "av.Packet[VideoStream]") -> float | None:
        stamp = packet.dts if in_decoding_order or packet.pts is None else packet.pts
        return None if stamp is None else stamp * to_us

    packets = readable(container, stream)
    ahead: deque[av.Packet[VideoStream]] = deque()
    while (packet := ahead.popleft() if ahead else next(packets, None)) is not None:
        if packet.is_corrupt:
            ahead.extend(islice(packets, 0 if ahead else 1))
            if not ahead:
                return  # It is cut off. A threaded decoder would lose the frames that it still holds with it.
        time_us, hidden = latest_us + step_us, packet.is_discard
        if (own_us := stamp_us(packet)) is not None:
            zero_us = own_us - time_us if zero_us is None else zero_us
            jump_us = own_us - zero_us - latest_us
            # Only a key frame's step back is suspect: a B-frame may be shown long before the latest frame.
            if hidden or abs(jump_us) <= _JUMP_US or (jump_us < 0 and not packet.is_keyframe):
                time_us = own_us - zero_us
            else:
                ahead.extend(islice(packets, _LOOKED_AHEAD - len(ahead)))
                if _is_undone(jump_us, [us - own_us for us in map(stamp_us, ahead) if us is not None]):
                    # A damaged timestamp. If it were believed, all that follows would seem to be old.
                    time_us, hidden = latest_us + 1, True
                elif jump_us < 0 and latest_us >= 0:
                    # Files that were joined byte by byte start their timestamps again at a key frame.
                    zero_us = own_us - time_us
                else:
                    time_us = own_us - zero_us
        latest_us = max(latest_us, time_us)
        yield packet, round(time_us), hidden


def _is_undone(jump_us: float, later_us: Sequence[float]) -> bool:
    """Whether the clock soon returns to where it was. `later_us` count from the packet that jumped."""
    if jump_us > 0:
        beyond_b_frames = later_us[_REORDERED if jump_us < _REORDERED_US else 0 :]
        return any(-jump_us - _JUMP_US < us < -_JUMP_US for us in beyond_b_frames)
    return any(after - before > -0.9 * jump_us for before, after in pairwise([0, *later_us]))
