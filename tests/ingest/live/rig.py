"""A real ingest on loopback, and ways to see what lands in its spool."""

import socket
import threading
import time
import uuid
from contextlib import ExitStack, suppress
from itertools import pairwise

from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.config import rpc as config
from roadmesh.decode.stage import DecodeStage
from roadmesh.ingest.service import IngestServicer
from roadmesh.ingest.spool import Spool
from roadmesh.rpc.server import Server
from roadmesh.runtime.health import Health
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.runtime.topics import SEGMENTS, Record
from roadmesh.runtime.worker import Worker
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1 import records_pb2 as pb
from tests.decode.clips import frames, number_of

PLENTY = 10**9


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
    output = [record for batch in Worker(DecodeStage(60)).feed(records) for record in batch]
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


class Link:
    """A TCP link to a server of the test's own, which can stall, lose its answers or break."""

    def __init__(self, address):
        host, _, port = address.rpartition(":")
        self._target, self._sockets = (host, int(port)), []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_up = self.carries_answers = True
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.cut()

    def cut(self):
        self.is_up = False
        while self._sockets:
            with self._sockets.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self.is_up = self.carries_answers = True

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.is_up:
                    near.close()
                    continue
                far = socket.create_connection(self._target)
                self._sockets += [near, far]
                for ends in ((near, far, False), (far, near, True)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink, is_answer):
        with suppress(OSError):
            while data := source.recv(65536):
                if self.carries_answers or not is_answer:
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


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
