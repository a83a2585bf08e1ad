"""The gRPC service that takes pushed video."""

import threading
from collections.abc import Iterator
from functools import cache

import grpc

from roadmesh.access.gate import Gate
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.ingest.admission import Admission
from roadmesh.ingest.checks import check_file, check_name, check_place, check_segment
from roadmesh.ingest.frames import Frames, segment_of
from roadmesh.ingest.live.drift import Drift
from roadmesh.ingest.spool import Feed, Spool, SpoolFullError
from roadmesh.runtime.registry import Registry
from roadmesh.v1 import ingest_pb2 as api
from roadmesh.v1 import ingest_pb2_grpc
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord

MAX_RECORDINGS = 20_000  # Their ids go in the stream's record, which must fit one Kafka message.
_ROOM_POLL_S = 0.1
_SET_BACK_MS = 60_000

_Header = api.PushVideoRequest.Header


class IngestServicer(ingest_pb2_grpc.IngestServiceServicer):
    def __init__(self, spool: Spool, registry: Registry, stop: threading.Event, gate: Gate) -> None:
        """Once `stop` is set, senders are told to call again, so that a drain need not wait for them."""
        self._spool = spool
        self._registry = registry
        self._stop = stop
        self._gate = gate
        self._frames = Frames(spool)
        self._beginning = threading.Lock()
        self._drift = cache(Drift)

    def PushVideo(
        self, request_iterator: Iterator[api.PushVideoRequest], context: grpc.ServicerContext
    ) -> Iterator[api.PushVideoResponse]:
        first = next(request_iterator, api.PushVideoRequest())
        header = _header_of(first)
        self._spool.check_room()
        is_registered = header.camera in self._registry.cameras()
        admission = Admission(self._gate, header.camera, is_registered, header.recordings, header.private)
        camera = self._admit(header.camera, header.position if header.HasField("position") else None)
        feed = self._open(header)
        if first.sent_ms and not header.recordings:
            request_iterator = _clocked(first, request_iterator, self._drift(camera.id))
            context.add_callback(self._drift(camera.id).close)
        yield _receipt(feed, self._spool.unkept.wanted(header.camera))
        # A stream that begins in the middle of a sender's video needs the key frame before it.
        lead_in_below = 0 if feed.reached_ms else feed.next_sequence
        for request in request_iterator:
            segment = request.segment
            for packet in segment.packets:
                if not packet.HasField("position"):
                    packet.position.CopyFrom(_fixed(header, camera))
                packet.hidden |= request.sequence < lead_in_below
            check_segment(segment)
            check_file(request.file)
            admission.take(segment)
            if request.sequence < 0:
                raise InputError("sequence should not be negative")
            sequence = None if segment.packets and request.sequence < lead_in_below else request.sequence
            if not header.recordings and _is_set_back(request, feed):
                self._drift(camera.id).of_jump((segment.time_ms - feed.reached_ms) / 1000)
                feed.end()
                feed = self._open(header)
            while True:
                if self._stop.is_set() or not context.is_active():
                    raise UnavailableError("the server is shutting down")
                _refuse_if_paused(self._registry.cameras().get(camera.id), camera.id)
                try:
                    feed = self._add(header, feed, request, sequence)
                    break
                except SpoolFullError:
                    self._stop.wait(_ROOM_POLL_S)
            yield _receipt(feed)

    def PushFrame(
        self, request: api.PushFrameRequest, context: grpc.ServicerContext
    ) -> api.PushFrameResponse:
        check_id(request.camera)
        self._spool.check_room()
        cameras = self._registry.cameras()
        known = cameras.get(request.camera, CameraRecord(id=request.camera))
        if request.camera in cameras:
            Admission(self._gate, request.camera, registered=True)
        if known.url:
            raise InputError(f"camera {known.id!r} is read by RTSP; push frames under another name")
        time_ms = request.time.seconds * 1000 + request.time.nanos // 1_000_000
        position = request.position if request.HasField("position") else _fixed(known)
        segment = segment_of(request.jpeg, time_ms if request.HasField("time") else None, position)
        if request.camera not in cameras:  # A picture that is refused claims no name.
            Admission(self._gate, request.camera, registered=False)
        self._admit(request.camera, None)
        self._drift(request.camera).of_frame((segment.time_ms - now_ms()) / 1000)
        return api.PushFrameResponse(stream=self._frames.add(request.camera, segment))

    def _admit(self, name: str, position: pb.Position | None) -> CameraRecord:
        def register(cameras: dict[str, CameraRecord]) -> None:
            cameras.setdefault(name, CameraRecord(id=name, position=position))

        camera = self._registry.cameras().get(name) or self._registry.change(register)[name]
        _refuse_if_paused(camera, name)
        return camera

    def _open(self, header: _Header) -> Feed:
        if header.recordings:
            return self._spool.recordings(header.camera, header.recordings, header.content)
        return self._spool.sender(header.camera, header.content)

    def _add(self, header: _Header, feed: Feed, request: api.PushVideoRequest, sequence: int | None) -> Feed:
        if feed.reached_ms:
            feed.add(request.segment, sequence, request.file)
            return feed
        # A call that its sender has given up may race the next, and only one of them must make the stream.
        with self._beginning:
            feed = self._open(header)
            feed.add(request.segment, sequence, request.file)
            return feed


def _header_of(first: api.PushVideoRequest) -> _Header:
    header = first.header
    if not first.HasField("header") or first.HasField("segment"):
        raise InputError("the first request should have a header, and nothing else")
    check_id(header.camera)
    check_name(header.content, "content")
    check_place(header.position)
    if len(header.recordings) > MAX_RECORDINGS:
        raise InputError(f"a stream may have at most {MAX_RECORDINGS:,} recordings; push them in parts")
    for recording in header.recordings:
        check_name(recording, "each of recordings")
    return header


def _clocked(
    first: api.PushVideoRequest, requests: Iterator[api.PushVideoRequest], drift: Drift
) -> Iterator[api.PushVideoRequest]:
    """A request that has waited makes its sender's clock seem slow, so the one that waited least counts."""
    ahead_ms = first.sent_ms - now_ms()
    drift.of_sender(ahead_ms / 1000)
    for request in requests:
        ahead_ms = max(ahead_ms, request.sent_ms - now_ms())
        drift.of_sender(ahead_ms / 1000)
        yield request


def _is_set_back(request: api.PushVideoRequest, feed: Feed) -> bool:
    """Decode would pass over all that follows, until its times had caught up."""
    packets, is_new = request.segment.packets, request.sequence >= feed.next_sequence
    is_old = request.segment.time_ms < feed.reached_ms - _SET_BACK_MS
    return bool(is_new and is_old and packets and packets[0].key_frame and not packets[0].hidden)


def _fixed(*sources: _Header | CameraRecord) -> pb.Position:
    for source in sources:
        if source.HasField("position"):
            return source.position
    raise InputError("no position: send one with the video, or register the camera with one")


def _refuse_if_paused(camera: CameraRecord | None, name: str) -> None:
    if camera is None:
        raise InputError(f"camera {name!r} has been removed")
    if camera.paused:
        raise InputError(f"camera {name!r} is paused; resume it with `roadmesh cameras resume`")


def _receipt(feed: Feed, kept: bool = False) -> api.PushVideoResponse:
    return api.PushVideoResponse(
        next_sequence=feed.next_sequence, stream=feed.stream if feed.reached_ms else "", kept=kept
    )
