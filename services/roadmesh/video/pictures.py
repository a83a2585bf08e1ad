"""What needs a clip decoded: its full frames, and a copy for a browser that lacks its codec."""

import io
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import av
import cv2

from roadmesh.decode.decoder import Decoder
from roadmesh.decode.picture import Converter, CorruptSegmentError, Picture
from roadmesh.domain.errors import InputError
from roadmesh.v1.records_pb2 import SegmentRecord
from roadmesh.video.clips import Clip
from roadmesh.video.files import MP4, WEBM, VideoFile

_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95]
_LONGEST_SIDE = 1280
_MS = Fraction(1, 1000)
_H264 = {"preset": "ultrafast", "crf": "23", "g": "25"}
_VP8 = {"deadline": "realtime", "cpu-used": "8", "crf": "10", "b": "4M", "g": "25"}


def frames_at(clip: Clip, times_ms: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """The first frame from each time on, with its own time: a JPEG, upright and at full size."""
    to_bgr, wanted_ms = Converter("bgr24"), sorted(ms for ms in times_ms if clip.from_ms <= ms < clip.to_ms)
    for picture in _pictures(clip, wanted_ms[0]) if wanted_ms else ():
        if picture.time_ms >= wanted_ms[0]:
            yield picture.time_ms, cv2.imencode(".jpg", to_bgr(picture), _JPEG)[1].tobytes()
            if not (wanted_ms := [ms for ms in wanted_ms if ms > picture.time_ms]):
                return


def viewing_copy(clip: Clip, playable: Collection[str]) -> VideoFile:
    """Its frames keep their times. Every browser has H.264 or VP8."""
    container, encoder, options = (MP4, "libx264", _H264) if "h264" in playable else (WEBM, "libvpx", _VP8)
    to_bgr = Converter("bgr24", min(max(clip.form.columns, clip.form.rows) or _LONGEST_SIDE, _LONGEST_SIDE))
    file, latest_ms = io.BytesIO(), -1
    with av.open(file, "w", container.format) as out:
        stream: Any = out.add_stream(encoder, 25, options)
        stream.codec_context.time_base = _MS
        for picture in _pictures(clip, clip.from_ms):
            if picture.time_ms - clip.from_ms > latest_ms:
                frame = av.VideoFrame.from_ndarray(to_bgr(picture), "bgr24")
                if latest_ms < 0:
                    stream.width, stream.height = max(frame.width & ~1, 2), max(frame.height & ~1, 2)
                frame.pts = latest_ms = picture.time_ms - clip.from_ms
                frame.time_base = _MS
                out.mux(stream.encode(frame))
        if latest_ms < 0:
            raise InputError("the video is kept, but none of it can be decoded")
        out.mux(stream.encode())
    return VideoFile(container, file.getvalue())


def _pictures(clip: Clip, from_ms: int) -> Iterator[Picture]:
    """From the key frame but one before that time, which an open GOP may need."""
    keys = [i for i, one in enumerate(clip.packets) if one.key_frame and one.time_us // 1000 <= from_ms]
    try:
        decoder = Decoder(clip.form)
    except (ValueError, av.FFmpegError):
        return
    for packet in clip.packets[keys[-2] if keys[1:] else 0 :]:
        with suppress(CorruptSegmentError):
            yield from decoder.decode(SegmentRecord(packets=[packet]))
    yield from decoder.flush()
