"""Opens a camera by RTSP. No message here holds its address, which may have a password or a token."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, dropwhile

import av
from av.container import InputContainer

from roadmesh.domain.cameras import parse_stream_url
from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.live.video import Coded, Video
from roadmesh.v1 import records_pb2 as pb

REFUSED = "it refuses the user name or password"
NO_STREAM = "the server has no such stream, or nothing is publishing to it"
_LEAST_OPEN_S = 10
_OPTIONS = {
    "rtsp_transport": "tcp",
    "protocol_whitelist": "tcp,tls",
    # Sound would keep a connection alive whose video has stalled.
    "allowed_media_types": "video",
    # FFmpeg would otherwise decode the first seconds, to learn what is not needed.
    "probesize": "32",
    "fpsprobesize": "0",
}
_REASONS = {
    av.error.ExitError: "it has stopped answering",
    av.error.HTTPUnauthorizedError: REFUSED,
    av.error.HTTPNotFoundError: NO_STREAM,
}


@contextmanager
def open_rtsp(url: str, stall_s: float) -> Iterator[Video]:
    url = parse_stream_url(url)
    timeouts_s = (max(stall_s, _LEAST_OPEN_S), stall_s)
    try:
        container = av.open(
            url, format="rtsp", container_options=_OPTIONS, timeout=timeouts_s, metadata_errors="replace"
        )
    except av.FFmpegError as error:
        raise UnavailableError(reason_for(error)) from None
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
        nonlocal reason
        try:
            for packet in container.demux(stream):
                if packet.size:
                    stamp = packet.pts
                    yield bytes(packet), None if stamp is None else stamp * to_us, packet.is_keyframe
        except av.FFmpegError as error:
            reason = reason_for(error)

    packets = dropwhile(lambda packet: not packet[2], read())
    if first := next(packets, None):
        if not codec.width:
            with suppress(av.FFmpegError):  # Its parameters come only with its key frames.
                codec.parse(first[0])
                codec.parse()
        template = pb.SegmentRecord(
            codec=codec.name, extradata=codec.extradata or b"", columns=codec.width, rows=codec.height
        )
        yield Video(template, chain([first], packets))
    raise UnavailableError(reason)


def reason_for(error: av.FFmpegError) -> str:
    """The error's own text ends with the address."""
    return _REASONS.get(type(error), str(error.strerror))
