"""Opens a camera by RTSP. No message here holds its address, which may have a password or a token."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from math import inf

import av
from av.container import InputContainer

from roadmesh.domain.cameras import for_ffmpeg
from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.live.video import Coded, Video
from roadmesh.v1 import records_pb2 as pb

REFUSED = "it refuses the user name or password (in which % is written as %25)"
NO_STREAM = "the server has no such stream, or nothing is publishing to it"
_STALLED = "it has stopped answering"
_LEAST_OPEN_S = 10
_KEY_FRAME_S = 120  # A camera that saves bandwidth on a quiet scene may take a minute.
_OPTIONS = {
    "rtsp_transport": "tcp",
    "protocol_whitelist": "tcp,tls",
    # Sound would keep a connection alive whose video has stalled.
    "allowed_media_types": "video",
    # FFmpeg would otherwise decode the first seconds, to learn what is not needed.
    "probesize": "32",
    "fpsprobesize": "0",
    # RTP's reader unwraps timestamps itself. This would make a jump back a leap of up to 13 hours.
    "correct_ts_overflow": "0",
}
_REASONS = {
    av.error.ExitError: _STALLED,
    av.error.HTTPUnauthorizedError: REFUSED,
    av.error.HTTPNotFoundError: NO_STREAM,
}


@contextmanager
def open_rtsp(url: str, stall_s: float) -> Iterator[Video]:
    url = for_ffmpeg(url)
    open_s, began_s = max(stall_s, _LEAST_OPEN_S), time.monotonic()
    try:
        container = av.open(
            url,
            format="rtsp",
            container_options=_OPTIONS,
            timeout=(open_s, stall_s),
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        raise UnavailableError(reason_for(error, began_s + open_s)) from None
    with container, copied(container) as video:
        yield video


@contextmanager
def copied(container: InputContainer) -> Iterator[Video]:
    """Its first video stream, as it is coded."""
    stream = next(iter(container.streams.video), None)
    if stream is None or stream.codec_context is None:
        raise UnavailableError("it sends no video in a codec that is known")
    codec, to_us, reason = stream.codec_context, float(stream.time_base or 0) * 1e6, "it has ended its stream"

    def read() -> Iterator[Coded]:
        """From the first key frame."""
        nonlocal reason
        began_s = asked_s = time.monotonic()
        has_begun = False
        try:
            for packet in container.demux(stream):
                if packet.size and (has_begun := has_begun or packet.is_keyframe):
                    stamp = packet.pts
                    yield bytes(packet), None if stamp is None else stamp * to_us, packet.is_keyframe
                asked_s = time.monotonic()
                if not has_begun and asked_s - began_s > _KEY_FRAME_S:
                    reason = f"it has sent no key frame in {_KEY_FRAME_S} s"
                    return
        except av.FFmpegError as error:
            reason = reason_for(error, asked_s + (container.read_timeout or inf))

    packets = read()
    if first := next(packets, None):
        if not codec.width:
            with suppress(av.FFmpegError):  # Its parameters come only with its key frames.
                codec.parse(first[0])
                codec.parse()
        template = pb.SegmentRecord(
            codec=codec.name, extradata=codec.extradata or b"", columns=codec.width, rows=codec.height
        )
        yield Video(template, chain([first], packets), lambda: container.start_time_realtime)
    raise UnavailableError(reason)


def reason_for(error: av.FFmpegError, deadline_s: float = inf) -> str:
    """The error's own text ends with the address. A time-out has any code, by where it finds FFmpeg."""
    return _STALLED if time.monotonic() >= deadline_s else _REASONS.get(type(error), str(error.strerror))
