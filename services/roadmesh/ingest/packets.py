"""All the packets that can be read of a video, and when each is shown."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from roadmesh.ingest.flaws import Flaws

MPEG_STREAMS = ("mpegts", "mpeg")
"""The formats whose clock wraps, and may start again anywhere."""
_MPEG_WRAP_US = 2**33 / 90_000 * 1e6
_JUMP_US = 1_000_000
# A recorder that waits for motion leaves hours out of one file. A longer leap is a clock being set.
_LONGEST_PAUSE_US = 86_400 * 1_000_000
_DEFAULT_FPS = 25
_LOOKED_AHEAD = 250
# The most B-frames that follow a frame that is shown after them, and the longest that they take.
_REORDERED, _REORDERED_US = 16, 60_000_000
_CHECKED_BYTES = 1_000_000
_AVI_CHUNK_HEAD_BYTES = 8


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
    """AVI stores none, MPEG-PS need not for every frame, and FFmpeg's guesses are wrong for B-frames."""
    codec = stream.codec_context
    are_sparse = container.format.name == "mpeg" and codec.name in ("h264", "hevc") and codec.has_b_frames
    return container.format.name == "avi" or stream.start_time is None or are_sparse


def timed(
    container: InputContainer, stream: VideoStream, flaws: Flaws | None = None
) -> Iterator[tuple["av.Packet[VideoStream]", int, bool]]:
    """Each packet, its microseconds from the first frame, and whether it is to be decoded but not shown.

    Time runs on where the file's clock was reset. What is wrong with the file is noted in `flaws`.
    """
    flaws = flaws or Flaws()
    in_decoding_order = has_no_presentation_times(container, stream)
    to_us = float(stream.time_base or 0) * 1e6
    step_us = 1e6 / float(stream.guessed_rate or stream.average_rate or _DEFAULT_FPS)
    zero_us = None if in_decoding_order else (stream.start_time or 0) * to_us
    wrap_us = _MPEG_WRAP_US if container.format.name in MPEG_STREAMS else math.inf
    latest_us = -step_us
    recent_us = deque([-math.inf], _REORDERED + 1)

    def stamp_us(packet: "av.Packet[VideoStream]") -> float | None:
        stamp = packet.dts if in_decoding_order or packet.pts is None else packet.pts
        return None if stamp is None else stamp * to_us

    packets = readable(container, stream)
    packets = _as_indexed(packets, stream) if container.format.name == "avi" else packets
    ahead: deque[av.Packet[VideoStream]] = deque()
    while (packet := ahead.popleft() if ahead else next(packets, None)) is not None:
        if packet.is_corrupt:
            ahead.extend(islice(packets, 0 if ahead else 1))
            if not ahead:
                # It is cut off. A threaded decoder would lose the frames that it still holds with it.
                flaws.is_cut_off = True
                return
        time_us, hidden = latest_us + step_us, packet.is_discard
        if (own_us := stamp_us(packet)) is not None:
            zero_us = own_us - time_us if zero_us is None else zero_us
            # The shorter way round, since FFmpeg takes any time well before the first for a wrap.
            jump_us = math.remainder(own_us - zero_us - latest_us, wrap_us)
            # A B-frame may be shown long before the latest frame, but not before all the recent ones.
            is_b_frame = jump_us < 0 and not packet.is_keyframe and latest_us + jump_us > min(recent_us)
            if hidden or abs(jump_us) <= _JUMP_US or is_b_frame:
                time_us = latest_us + jump_us
            else:
                ahead.extend(islice(packets, _LOOKED_AHEAD - len(ahead)))
                stamps_us = (us for us in map(stamp_us, ahead) if us is not None)
                later_us = [math.remainder(us - own_us, wrap_us) for us in stamps_us]
                if _is_undone(jump_us, later_us):
                    # A damaged timestamp. If it were believed, all that follows would seem to be old.
                    time_us, hidden = latest_us + 1, True
                elif (jump_us < 0 and latest_us >= 0) or jump_us > _LONGEST_PAUSE_US:
                    # The camera's clock was set, or files were joined byte by byte.
                    leading_us = min([0, *(us for us in later_us[:_REORDERED] if us > -_JUMP_US)])
                    flaws.resets_us.append((time_us, jump_us + leading_us - step_us))
                    time_us -= leading_us
                    zero_us = own_us - time_us
                else:
                    time_us = latest_us + jump_us
        latest_us = max(latest_us, time_us)
        recent_us.append(time_us)
        if not hidden:
            flaws.note(packet, time_us)
        yield packet, round(time_us), hidden


def _as_indexed(
    packets: Iterator["av.Packet[VideoStream]"], stream: VideoStream
) -> Iterator["av.Packet[VideoStream]"]:
    """FFmpeg times an AVI's frames by counting them, so after damage only the index knows their places."""
    stamps = {entry.pos + _AVI_CHUNK_HEAD_BYTES: entry.timestamp for entry in stream.index_entries}
    lost = 0
    for packet in packets:
        if packet.dts is not None:
            lost = max(lost, stamps.get(packet.pos or 0, 0) - packet.dts)
            packet.dts += lost
        yield packet


def _is_undone(jump_us: float, later_us: Sequence[float]) -> bool:
    """Whether the clock soon returns to where it was. `later_us` count from the packet that jumped."""
    if jump_us > 0:
        beyond_b_frames = later_us[_REORDERED if jump_us < _REORDERED_US else 0 :]
        return any(-jump_us - _JUMP_US < us < -_JUMP_US for us in beyond_b_frames)
    return any(after - before > -0.9 * jump_us for before, after in pairwise([0, *later_us]))
