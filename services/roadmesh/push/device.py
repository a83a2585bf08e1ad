"""A camera that is plugged into this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import av
from av.container import InputContainer
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType

from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.live.rtsp import copied, reason_for
from roadmesh.ingest.live.video import Coded, Video
from roadmesh.v1 import records_pb2 as pb

# Motion JPEG is encoded again too, since it takes some ten times the bandwidth.
_COMPACT = {"h264", "hevc"}
_KEY_FRAME_S = 2
_X264 = {"preset": "veryfast", "tune": "zerolatency", "crf": "21"}


@contextmanager
def open_device(path: str, stall_s: float, driver: str = "v4l2") -> Iterator[Video]:
    try:
        container = av.open(path, format=driver, timeout=(None, stall_s))
    except av.FFmpegError as error:
        raise UnavailableError(f"{path}: {error.strerror}") from None
    is_compact = container.streams.video[0].codec_context.name in _COMPACT
    with container, (copied if is_compact else _encoded)(container) as video:
        yield video


@contextmanager
def _encoded(container: InputContainer) -> Iterator[Video]:
    stream, reason = container.streams.video[0], "it has ended its stream"
    rate = stream.guessed_rate or Fraction(30)
    encoder = av.CodecContext.create("libx264", "w")
    assert isinstance(encoder, VideoCodecContext)
    encoder.width, encoder.height = stream.width // 2 * 2, stream.height // 2 * 2
    encoder.pix_fmt, encoder.options = "yuv420p", dict(_X264)
    encoder.time_base, encoder.framerate = Fraction(1, 1_000_000), rate
    encoder.gop_size = max(round(rate * _KEY_FRAME_S), 1)

    def read() -> Iterator[Coded]:
        nonlocal reason
        try:
            for raw in container.demux(stream):
                try:
                    frames = raw.decode()
                except av.InvalidDataError:
                    continue  # USB cameras often begin with a broken picture.
                for frame in frames:
                    frame.pict_type = PictureType.NONE  # Or every frame would stay a key frame.
                    for packet in encoder.encode(frame):
                        yield bytes(packet), packet.pts, packet.is_keyframe
        except av.FFmpegError as error:
            reason = reason_for(error)

    yield Video(pb.SegmentRecord(codec="h264", columns=encoder.width, rows=encoder.height), read())
    raise UnavailableError(reason)
