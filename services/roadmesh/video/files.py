"""A clip as a video file, with its packets as they are."""

import io
from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import av

from roadmesh.decode.remux import copying_stream
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time
from roadmesh.v1.records_pb2 import SegmentRecord
from roadmesh.video.clips import Clip

_TICKS_PER_S = 90_000
_USUAL_TICKS = _TICKS_PER_S // 25
_MP4_CODECS = ("h264", "hevc", "av1", "mpeg4")


class Container(NamedTuple):
    format: str
    suffix: str
    media_type: str


MP4, WEBM = Container("mp4", "mp4", "video/mp4"), Container("webm", "webm", "video/webm")
_MATROSKA, _AVI = Container("matroska", "mkv", "video/x-matroska"), Container("avi", "avi", "video/x-msvideo")


class VideoFile(NamedTuple):
    container: Container
    content: bytes


def codec_of(clip: Clip) -> str:
    """A segment names its decoder, such as libdav1d."""
    with suppress(ValueError):  # A sender may name any codec.
        return av.Codec(clip.form.codec).canonical_name
    return clip.form.codec


def plays_in(clip: Clip, playable: Collection[str]) -> bool:
    """Whether a browser that has these codecs can play it as it is."""
    return codec_of(clip) in playable and _containers(clip)[0] in (MP4, WEBM)


def muxed(clip: Clip) -> VideoFile:
    for container in _containers(clip):
        with suppress(av.FFmpegError, ValueError):
            return VideoFile(container, _mux(clip, container))
    raise InputError(f"its {clip.form.codec!r} video fits no file format without being re-encoded")


def _containers(clip: Clip) -> Sequence[Container]:
    if clip.form.times_in_decoding_order:  # Only AVI does without the times at which frames are shown.
        return _AVI, _MATROSKA
    codec = codec_of(clip)
    return (
        (WEBM,)
        if codec in ("vp8", "vp9")
        else (MP4, _MATROSKA)
        if codec in _MP4_CODECS
        else (_MATROSKA, _AVI)
    )


def _mux(clip: Clip, container: Container) -> bytes:
    zero_us, form = clip.packets[0].time_us, SegmentRecord()
    form.CopyFrom(clip.form)
    form.codec = codec_of(clip)
    shown = [round((one.time_us - zero_us) * _TICKS_PER_S / 1e6) for one in clip.packets]
    # Decoding times were not kept. The times of showing, in order and early enough, serve as well.
    in_order = list(accumulate(sorted(shown), lambda before, ticks: max(ticks, before + 1)))
    delay = max(decoded - ticks for decoded, ticks in zip(in_order, shown, strict=True))
    steps = sorted(after - before for before, after in pairwise(in_order))
    step = steps[len(steps) // 2] if steps else _USUAL_TICKS
    file = io.BytesIO()
    with av.open(file, "w", container.format) as out:
        out.metadata["creation_time"] = format_time(clip.from_ms)
        stream = copying_stream(out, form)
        stream.time_base = Fraction(step if container is _AVI else 1, _TICKS_PER_S)
        if form.rotation_deg or form.mirrored:
            stream.set_display_rotation(form.rotation_deg, hflip=form.mirrored)
        for packet, ticks, decoded in zip(clip.packets, shown, in_order, strict=True):
            data: av.Packet[Any] = av.Packet(len(packet.data))
            data.update(packet.data)
            data.stream, data.time_base, data.is_keyframe = (
                stream,
                Fraction(1, _TICKS_PER_S),
                packet.key_frame,
            )
            data.pts, data.dts, data.duration = ticks, decoded - delay, step
            out.mux(data)
    return file.getvalue()
