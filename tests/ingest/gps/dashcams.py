"""Tiny videos with telemetry inside, laid out as dashcams and drones do it."""

import struct
from datetime import timedelta
from fractions import Fraction

import av
import numpy as np

from tests.ingest.footage import NOON, rmc

FPS = 5


def fix_at(second, status="A", hours_ahead=0):
    """The sentence of a drive that passes 50,8 at noon, and goes north by 0.0001 degrees a second."""
    clock, minutes = NOON + timedelta(hours=hours_ahead, seconds=second), 0.006 * second
    return rmc(f"{clock:%H%M%S}.00", f"{clock:%d%m%y}", f"50{minutes:07.4f},N,00800.0000,E", status)


def with_track(path, samples, codec, seconds=10, tags=None, first_s=0):
    """`samples` are (seconds from the first frame, bytes). With no codec they are a data stream."""
    with av.open(str(path), "w") as container:
        container.metadata.update(tags or {})
        film = container.add_stream("mpeg4", rate=FPS, width=32, height=32)
        text = (
            container.add_mux_stream(codec, width=8, height=8)
            if codec
            else container.add_data_stream("bin_data")
        )
        text.time_base = Fraction(1, FPS)
        waiting = list(samples)
        for i in range(seconds * FPS):
            frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), i, np.uint8), "rgb24")
            frame.pts = first_s * FPS + i
            container.mux(film.encode(frame))
            while waiting and waiting[0][0] <= i / FPS:
                time_s, data = waiting.pop(0)
                packet = av.Packet(struct.pack(">H", len(data)) + data if codec == "mov_text" else data)
                packet.stream, packet.time_base, packet.duration = text, Fraction(1, 1000), 1000 // FPS
                packet.pts = packet.dts = round((first_s + time_s) * 1000)
                container.mux(packet)
        container.mux(film.encode())
    return path


def box(kind, body):
    return struct.pack(">I4s", 8 + len(body), kind) + body


def appended(path, *parts):
    """A number stands for so many bytes of frames, which take no room on the disk."""
    with path.open("r+b") as file:
        file.seek(0, 2)
        for part in parts:
            if isinstance(part, int):
                file.write(struct.pack(">I4s", 8 + part, b"mdat"))
                file.truncate(file.seek(part, 1))
            else:
                file.write(part)
    return path
