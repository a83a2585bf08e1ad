"""Tiny videos and GPS files for the tests of planning."""

import zlib
from datetime import UTC, datetime, timedelta
from functools import reduce
from operator import xor

import av
import numpy as np

from roadmesh.v1 import records_pb2 as pb

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
NOON_MS = int(NOON.timestamp()) * 1000


def video(path, seconds=10, fps=5, size=(32, 32), codec="mpeg4", tags=None, format=None, options=None):
    """Its pictures depend on its name and folder, so that no two files are copies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(zlib.crc32(bytes(path)))
    with av.open(str(path), "w", format=format, options=options or {}) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(codec, rate=fps)
        stream.width, stream.height = size
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.thread_count = 1
        picture = noise.integers(0, 255, (size[1], size[0], 3), dtype=np.uint8)
        for i in range(round(seconds * fps)):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(picture, i, 1), "rgb24")))
        container.mux(stream.encode())
    return path


def made_at(seconds):
    """Metadata for a video that began so long after noon."""
    return {"creation_time": (NOON + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def gpx(points):
    """From (seconds after noon, lat, lon)."""
    body = "".join(
        f'<trkpt lat="{lat}" lon="{lon}"><time>{(NOON + timedelta(seconds=s)).isoformat()}</time></trkpt>\n'
        for s, lat, lon in points
    )
    head = '<?xml version="1.0"?>\n<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">'
    return f"{head}<trk><trkseg>\n{body}</trkseg></trk></gpx>\n"


def northwards(first_s, last_s):
    """A drive at 11 m/s that passes 50,8 at noon."""
    return gpx((s, round(50 + s / 10_000, 6), 8) for s in range(first_s, last_s + 1))


def sentence(body):
    return f"${body}*{reduce(xor, body.encode()):02X}\r\n"


def rmc(time, date="010326", position="5000.000,N,00800.000,E", status="A"):
    return sentence(f"GPRMC,{time},{status},{position},0.0,,{date},,,A")


def gga(time, position="5000.000,N,00800.000,E", quality=1):
    return sentence(f"GPGGA,{time},{position},{quality},08,1.0,100.0,M,40.0,M,,")


def srt(*bodies):
    """One cue a second, for less than a minute."""
    return "".join(
        f"{i + 1}\n00:00:{i:02},000 --> 00:00:{i + 1:02},000\n{body}\n\n" for i, body in enumerate(bodies)
    )


def segment(time_ms, size=10):
    """One packet that does not decode."""
    return pb.SegmentRecord(time_ms=time_ms, packets=[pb.Packet(data=bytes(size), time_us=time_ms * 1000)])
