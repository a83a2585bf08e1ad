"""A stand-in for a camera: it replays an encoded file in real time to a media server, without decoding it."""

import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

import av
from av.container import OutputContainer

SRT_SENDER = "srt-live-transmit"
"""From Debian's srt-tools. PyAV's FFmpeg is built without SRT."""
_RETRY_S = 0.1
_TIMEOUT_S = 5
_TICK = Fraction(1, 90_000)


class _Frame(NamedTuple):
    data: bytes
    dts: int
    pts: int
    is_key: bool


class Publisher:
    """Publishes inside a `with` block, to an rtsp://, rtmp:// or srt:// address.

    It keeps to its own clock, as a camera does: second t of the file goes out at `began_s` + t, and what
    falls due while the server is away is never sent. It then goes on at a key frame.
    """

    def __init__(self, path: Path, url: str, loop: bool = False, began_s: float | None = None) -> None:
        """`began_s` is by `time.time()`, and by default now. Until then nothing is connected."""
        self._path, self._url, self._loop = path, url, loop
        self._frames, self._length = _load(path)
        self.length_s = float(self._length * _TICK)
        self.began_s = time.time() if began_s is None else began_s
        self.sent = 0
        """Frames so far."""
        self.last_error: Exception | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="publisher", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def wait(self) -> None:
        """For the end of a file that does not loop."""
        self._thread.join()

    def _run(self) -> None:
        # A reader can join only once the path is published, so that is done before the first frame is due.
        self._stop.wait(self.began_s - time.time() - 1)
        while not self._stop.is_set() and (self._loop or time.time() < self.began_s + self.length_s):
            try:
                self._publish()
                return
            except (av.FFmpegError, OSError) as error:
                self.last_error = error
                self._stop.wait(_RETRY_S)

    def _publish(self) -> None:
        with _output(self._url) as output:
            with av.open(str(self._path)) as source:
                stream = output.add_stream_from_template(source.streams.video[0])
            output.start_encoding()
            zero = None
            for frame in self._due():
                zero = frame.dts if zero is None else zero
                packet = av.Packet(frame.data)
                packet.stream, packet.time_base, packet.is_keyframe = stream, _TICK, frame.is_key
                packet.dts, packet.pts = frame.dts - zero, frame.pts - zero
                output.mux_one(packet)
                self.sent += 1

    def _due(self) -> Iterator[_Frame]:
        """Each frame at its time, from the next key frame."""
        # The first is still sent if connecting has made it a little late.
        now = max((time.time() - self.began_s - _RETRY_S) / _TICK, 0)
        has_begun, due = False, 0
        for lap in count(int(now // self._length)) if self._loop else [0]:
            shift = lap * self._length
            for data, dts, pts, is_key in self._frames:
                due = max(due, pts + shift)  # B-frames wait for the later frame that is sent before them.
                if has_begun := has_begun or (is_key and due >= now):
                    if self._stop.wait(self.began_s + due / _TICK.denominator - time.time()):
                        return
                    yield _Frame(data, dts + shift, pts + shift, is_key)


@cache
def _load(path: Path) -> tuple[list[_Frame], int]:
    """Its frames from time 0, and its length, in ticks."""
    with av.open(str(path)) as source:
        stream = source.streams.video[0]
        scale = (stream.time_base or _TICK) / _TICK
        packets = [packet for packet in source.demux(stream) if packet.size]
        zero = packets[0].pts or 0
        frames = [
            _Frame(
                bytes(p),
                round(((p.dts or 0) - zero) * scale),
                round(((p.pts or 0) - zero) * scale),
                p.is_keyframe,
            )
            for p in packets
        ]
    return frames, round((frames[-1].dts - frames[0].dts) * len(frames) / (len(frames) - 1))


@contextmanager
def _output(url: str) -> Iterator[OutputContainer]:
    if not url.startswith("srt:"):
        is_rtsp, timeout_us = url.startswith("rtsp"), str(_TIMEOUT_S * 10**6)
        options = {"rtsp_transport": "tcp", "timeout": timeout_us} if is_rtsp else {"rw_timeout": timeout_us}
        with av.open(
            url, "w", "rtsp" if is_rtsp else "flv", options=options | {"flush_packets": "1"}
        ) as output:
            yield output
        return
    command = [SRT_SENDER, "-quiet", "-autoreconnect:no", "-chunk:1316", "file://con", url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0) as sender:
        try:
            with av.open(sender.stdin, "w", "mpegts", options={"flush_packets": "1"}) as output:
                yield output
        finally:
            with suppress(ProcessLookupError):
                sender.kill()
