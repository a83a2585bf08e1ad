"""A real ingest on loopback, and ways to see what lands in its spool."""

import re
import socket
import struct
import threading
import time
import uuid
from contextlib import ExitStack, closing, suppress
from itertools import pairwise

from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.config import rpc as config
from roadmesh.config.ingest import Ingest as Settings
from roadmesh.decode.stage import DecodeStage
from roadmesh.ingest.live.cameras import LiveCameras
from roadmesh.ingest.service import IngestServicer
from roadmesh.ingest.spool import Spool
from roadmesh.rpc.server import Server
from roadmesh.runtime.health import Health
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.runtime.topics import SEGMENTS, Record
from roadmesh.runtime.worker import Worker
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord
from tests.decode.clips import frames, number_of

PLENTY = 10**9
PLACE = pb.Position(lat=50, lon=8, bearing_deg=90)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.05)
    return result


def fresh(prefix="cam"):
    return f"{prefix}{uuid.uuid4().hex}"


def spooled(spool, stream=None):
    return [pb.SegmentRecord.FromString(row.value) for row in spool.read(0, PLENTY, stream)]


def fixed(url, name="gate", **fields):
    return CameraRecord(id=name, url=url, **{"position": PLACE} | fields)


def reading(spool, *cameras, health=None, **settings):
    live = LiveCameras(spool, health or Health(), Settings(**settings))
    live.set({camera.id: camera for camera in cameras})
    return closing(live)


def of_camera(spool, name):
    return [s for stream in spool.streams() if stream.camera == name for s in spooled(spool, stream.stream)]


def packets(segments):
    return [packet for segment in segments for packet in segment.packets]


def story(segments):
    """A letter for each run of video (v), heartbeats (h) and ends (e)."""
    letters = {pb.Marker.KIND_HEARTBEAT: "h", pb.Marker.KIND_END_OF_STREAM: "e"}
    text = [letters.get(segment.marker.kind, "v") for segment in segments]
    return "".join(letter for before, letter in pairwise(["", *text]) if letter != before)


def decode(segments):
    """Every frame and gap that the decode stage makes of one stream."""
    records = [Record(SEGMENTS, str(s.time_ms), s, offset=offset) for offset, s in enumerate(segments)]
    output = [record for batch in Worker(DecodeStage(1000)).feed(records) for record in batch]
    assert not [record.value.reason for record in output if record.topic.data_name == "dead"]
    return frames(output)


def numbers(segments):
    """The number in each picture, and None for a gap."""
    return [None if record.pixels is None else number_of(record.pixels) for record in decode(segments)]


def runs(segments, period):
    """The lengths of the runs between gaps, in each of which no picture is missing or out of order."""
    lengths, before = [], None
    for number in numbers(segments):
        if number is not None and before is None:
            lengths.append(1)
        elif number is not None:
            assert number == (before + 1) % period
            lengths[-1] += 1
        before = number
    return lengths


def assert_in_order(segments):
    """Nothing follows a marker that is not later, and a run of video begins at a key frame."""
    closed_ms, is_after_gap = 0, True
    for segment in segments:
        if segment.packets:
            times_us = [packet.time_us for packet in segment.packets if not packet.hidden]
            assert min(times_us) // 1000 > closed_ms
            assert max(times_us) - min(times_us) <= 500_000
            assert segment.packets[0].key_frame or not is_after_gap
        else:
            assert segment.time_ms >= closed_ms
            closed_ms = segment.time_ms
        is_after_gap = not segment.packets


class Ingest:
    """It can be stopped, and started again on the same port and spool."""

    def __init__(self, folder, limit_bytes=PLENTY):
        folder.mkdir()
        self._folder, self._limit_bytes, self.address = folder, limit_bytes, "127.0.0.1:0"
        self.registry = SqliteRegistry(folder)

    def __enter__(self):
        self._stack, stop = ExitStack(), threading.Event()
        self.spool = self._stack.enter_context(Spool(self._folder, self._limit_bytes))
        gate = Gate(self._stack.enter_context(SqliteStore(self._folder)), Config())
        servicer = IngestServicer(self.spool, self.registry, stop, gate)
        server = Server(config.Serve(listen=self.address, drain_s=0.1), Health(), ["ingest"], [servicer])
        self.address = self._stack.enter_context(server).address
        self._stack.callback(stop.set)
        self.server = config.Server(address=self.address)
        return self

    def __exit__(self, *_):
        self._stack.close()

    def by_stream(self):
        return [spooled(self.spool, stream.stream) for stream in self.spool.streams()]


def messages(chunks):
    """What an RTSP server sends over TCP, as whole answers and whole packets of RTP and RTCP."""
    data = b""
    for chunk in chunks:
        data += chunk
        while len(data) >= 4:
            if data.startswith(b"$"):
                size = 4 + int.from_bytes(data[2:4])
            else:
                head = data.partition(b"\r\n\r\n")[0]
                body = re.search(rb"Content-Length: (\d+)", head)
                size = len(head) + 4 + int(body[1] if body else 0)
            if size > len(data):
                break
            yield data[:size]
            data = data[size:]


def is_video(message):
    return message.startswith(b"$\0")


def report(date_s, ticks):
    """RTCP's sender report, which says what the camera's date was at a timestamp."""
    return struct.pack(
        ">cBH BBHI QI 8x", b"$", 1, 28, 0x80, 200, 6, 1, int((date_s + 2_208_988_800) * 2**32), ticks
    )


class Nmea:
    """A GPS receiver's TCP feed. It sends what `line` gives, four times a second."""

    def __init__(self, line):
        self.line, self._over = line, threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._serve, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._over.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self):
        """A line of None drops the connection."""
        while not self._over.is_set():
            with suppress(OSError), self._listener.accept()[0] as link:
                while not self._over.is_set() and (line := self.line()) is not None:
                    link.sendall(line.encode("latin-1"))
                    self._over.wait(0.25)
