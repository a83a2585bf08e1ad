"""Tiny videos whose frames show their own numbers, and the way from them to sampled frames."""

import re
from fractions import Fraction

import av
import numpy as np

from roadmesh.decode.stage import DecodeStage
from roadmesh.ingest.places import FixedPlace
from roadmesh.ingest.probe import probe
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.topics import FRAMES
from roadmesh.runtime.worker import Worker
from roadmesh.v1 import records_pb2 as pb
from tests.ingest.footage import NOON_MS

FPS = 25
SIZE = (96, 64)
CORNER_BGR = (30, 60, 220)

_X264 = {"x264-params": "keyint=12:scenecut=0:bframes=3:b-adapt=0"}
_OPEN_GOP = {"x264-params": _X264["x264-params"] + ":open-gop=1"}
_X265 = {"x265-params": "keyint=12:scenecut=0:bframes=3:b-adapt=0:log-level=none:pools=none"}
_MPEG = {"g": "12", "bf": "2", "sc_threshold": "1000000000"}
_VPX = {"g": "12", "cpu-used": "8"}
KINDS = {
    "h264.mp4": {"options": _X264},
    "h264.mov": {"options": _X264},
    "h264.mkv": {"options": _X264},
    "h264.avi": {"options": _X264},
    "h264.ts": {"options": _X264},
    "h264.flv": {"options": _X264},
    "raw.h264": {"options": _X264},
    "open-gop.mp4": {"options": _OPEN_GOP},
    "open-gop.h264": {"options": _OPEN_GOP},
    "intra-refresh.ts": {"options": {"x264-params": "keyint=12:intra-refresh=1:bframes=0:scenecut=0"}},
    "fragmented.mp4": {"options": _X264, "muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "hevc.mp4": {"codec": "libx265", "options": _X265},
    "raw.hevc": {"codec": "libx265", "options": _X265},
    "10-bit.mkv": {"options": _X264, "pixel_format": "yuv420p10le"},
    "b-frames.avi": {"codec": "mpeg4", "options": _MPEG},
    "mjpeg.avi": {"codec": "mjpeg", "pixel_format": "yuvj420p"},
    "uncompressed.avi": {"codec": "rawvideo", "pixel_format": "bgr24"},
    "mpeg2.ts": {"codec": "mpeg2video", "options": _MPEG},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": _MPEG},
    "wmv2.wmv": {"codec": "wmv2"},
    "vp8.webm": {"codec": "libvpx", "options": _VPX},
    "vp9.webm": {"codec": "libvpx-vp9", "options": _VPX},
    "prores.mov": {"codec": "prores", "pixel_format": "yuv422p10le"},
    "odd-size.webm": {"codec": "libvpx-vp9", "options": _VPX, "size": (97, 63)},
    "odd-size.mp4": {"options": _X264, "pixel_format": "yuv444p", "size": (97, 63)},
    "sound-first.mp4": {"options": _X264, "sound": True},
    "sound-first.ts": {"options": _X264, "sound": True},
}


def numbered(number, size=SIZE):
    """Eight bars, one for each bit, under a red top left corner."""
    columns, rows = size
    image = np.full((rows, columns, 3), 128, np.uint8)
    image[rows // 2 :] = (40 + 170 * (number >> (np.arange(columns) * 8 // columns) & 1))[:, None]
    image[: rows // 2, : columns // 2] = CORNER_BGR
    return image


def number_of(image):
    rows, columns = image.shape[:2]
    return sum(int(image[rows * 3 // 4, (2 * bit + 1) * columns // 16, 1] > 125) << bit for bit in range(8))


def film(
    path,
    pictures,
    times_ms=None,
    codec="libx264",
    options=_X264,
    pixel_format="yuv420p",
    muxing=None,
    sound=False,
    rotation_deg=0,
    fps=FPS,
    mirrored=False,
    pixel_aspect=None,
):
    with av.open(str(path), "w", options=muxing or {}) as container:
        audio = container.add_stream("aac", rate=8000) if sound else None
        stream = container.add_stream(codec, rate=fps, options=options)
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt, stream.thread_count = pixel_format, 1
        if times_ms:
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation_deg or mirrored:
            stream.set_display_rotation(rotation_deg, hflip=mirrored)
        if pixel_aspect:
            stream.codec_context.sample_aspect_ratio = pixel_aspect
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((2, 24_000), np.float32), "fltp", "stereo")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux(audio.encode(silence) + audio.encode())
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "bgr24")
            frame.pts = times_ms[index] if times_ms else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def counting(path, count=50, first=0, size=SIZE, **how):
    return film(path, [numbered(first + index, size) for index in range(count)], **how)


def of_kind(folder, kind, count=50):
    return counting(folder / kind, count, **{"options": {}} | KINDS[kind])


def packets_of(path):
    """The bytes of each packet, in decoding order."""
    with av.open(str(path)) as container:
        return [bytes(packet) for packet in container.demux(video=0) if packet.size]


def spoil(path, first, count):
    """Overwrites some packets where they lie, and leaves the container whole."""
    data, at = bytearray(path.read_bytes()), 0
    for index, packet in enumerate(packets_of(path)):
        at = data.index(packet, at) + len(packet)
        if first <= index < first + count:
            data[at - len(packet) : at] = b"\x7f" * len(packet)
    path.write_bytes(data)
    return path


def restamp(path, first, by_s, stop=None):
    """Moves the timestamps of some of an MPEG-TS's packets, as no muxer would."""
    data = bytearray(path.read_bytes())
    heads = [found.start() for found in re.finditer(b"\x00\x00\x01\xe0", data)]
    for head in heads[first:stop]:
        for at in range(head + 9, head + 9 + 5 * data[head + 7].bit_count(), 5):
            old = int.from_bytes(data[at : at + 5])
            stamp = (old >> 33 & 7) << 30 | (old >> 17 & 0x7FFF) << 15 | old >> 1 & 0x7FFF
            stamp += round(by_s * 90_000)
            new = (stamp >> 30 & 7) << 33 | (stamp >> 15 & 0x7FFF) << 17 | (stamp & 0x7FFF) << 1
            data[at : at + 5] = (old & 0xF100010001 | new).to_bytes(5)
    path.write_bytes(data)
    return path


def recording(path, after_ms=0, place=None):
    video = probe(path)
    return Recording(
        path=path,
        id=video.content_hash,
        camera="gate",
        start_ms=NOON_MS + after_ms,
        start_from="--start",
        duration_ms=video.duration_ms,
        columns=video.columns,
        rows=video.rows,
        place=place or FixedPlace(50, 8),
        place_from="--at",
    )


def decoded(*recordings, sample_fps=FPS):
    """All that the decode stage makes of them."""
    batches = Worker(DecodeStage(sample_fps)).feed(list(RecordingSource(recordings).read(0)))
    return [record for batch in batches for record in batch]


def frames(records, topic=FRAMES):
    return [r for r in records if r.topic is topic and r.marker.kind == pb.Marker.KIND_END_OF_FRAME]


def shown(records):
    """(milliseconds after noon, the number in the picture) of each analysed frame."""
    return [(r.time_ms - NOON_MS, number_of(r.pixels[:])) for r in frames(records) if r.pixels is not None]


def gaps(records):
    return [r.time_ms - NOON_MS for r in frames(records) if r.marker.status == pb.FRAME_STATUS_GAP]
