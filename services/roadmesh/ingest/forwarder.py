"""Moves the spool's segments to Kafka, each exactly once."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing

from roadmesh.domain.times import now_ms
from roadmesh.ingest.spool import Spool, Spooled, lineage_of
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.directory import INGEST, Directory, Listing, Place, listed
from roadmesh.runtime.kafka.log import headers_of
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.owner import Owner
from roadmesh.runtime.log import Checkpoint
from roadmesh.runtime.registry import Registry
from roadmesh.runtime.topics import SEGMENTS
from roadmesh.v1.mesh_pb2 import StreamRecord

_BATCH_BYTES = 8 * 2**20
# Many cameras share a transaction by pausing between them. A few do not have to wait for one another.
_PAUSE_S, _PAUSE_PER_SEGMENT_S = 0.1, 0.02

logger = logging.getLogger(__name__)


def writer_name(spool: str) -> str:
    return f"spool.{spool}"


def segment_message(admin: Admin, place: Place, record: StreamRecord, time_ms: int, value: bytes) -> Message:
    headers = headers_of(record.camera, record.stream, record.outputs[SEGMENTS.data_name].lineage)
    return Message(SEGMENTS.name(admin.domain, place.group), place.partition, str(time_ms), value, headers)


class Forwarder:
    """One transaction carries every camera's new segments, and how far the spool has been sent."""

    def __init__(self, spool: Spool, admin: Admin, registry: Registry, silence_s: float) -> None:
        self._spool, self._admin, self._registry = spool, admin, registry
        self._relist_ms = silence_s * 1000 / 4  # Or another ingest would take the stream for an orphan.
        self._listed: dict[str, tuple[Place, StreamRecord]] = {}
        self._dropped: set[str] = set()

    def run(self, stop: threading.Event, working: Callable[[], None]) -> None:
        """After `stop`, it still sends one batch."""
        topic, spool = self._admin.spools_topic, self._spool
        self._admin.create_own(topic)
        with closing(Owner(self._admin, writer_name(spool.id), topic, 0)) as owner:
            sent = (owner.checkpoint(spool.id) or Checkpoint()).offsets.get(SEGMENTS.data_name, 0)
            spool.trim(sent)
            self._resume()
            while True:
                is_last = stop.is_set()
                rows = spool.read(sent, _BATCH_BYTES)
                sent = rows[-1].number if rows else sent
                if messages := list(self._messages(rows)):
                    owner.commit(spool.id, Checkpoint({SEGMENTS.data_name: sent}), messages)
                if rows:
                    spool.trim(sent)
                working()
                if is_last:
                    return
                if not rows:
                    spool.wait(_PAUSE_S)
                elif sum(len(row.value) for row in rows) < _BATCH_BYTES:
                    stop.wait(min(len(rows) * _PAUSE_PER_SEGMENT_S, _PAUSE_S))

    def _resume(self) -> None:
        """A stream that another ingest has ended in this one's absence cannot go on under its name."""
        cameras, self._listed = self._registry.cameras(), {}
        places = {s.stream: Place.of(cameras[s.camera]) for s in self._spool.streams() if s.camera in cameras}
        for place in set(places.values()):
            with Directory(self._admin, place) as directory:
                directory.catch_up()
            for stream in (stream for stream, its in places.items() if its == place):
                listing = directory.listings.get(stream, Listing())
                if listing.is_finished_by(INGEST):
                    self._spool.rename([stream])
                elif INGEST in listing.records:
                    self._listed[stream] = place, listing.records[INGEST]

    def _messages(self, rows: Sequence[Spooled]) -> Iterator[Message]:
        streams = {stream.stream: stream for stream in self._spool.streams()}
        self._listed = {name: known for name, known in self._listed.items() if name in streams}
        self._list_new({row.stream: streams[row.stream] for row in rows if row.stream not in self._listed})
        for row in rows:
            if row.stream in self._listed:
                place, record = self._listed[row.stream]
                if row.is_last:
                    record.state, record.written_ms = streams[row.stream].state, 0
                yield segment_message(self._admin, place, record, row.time_ms, row.value)
        for name, (place, record) in self._listed.items():
            if now_ms() - record.written_ms >= self._relist_ms:
                record.reached_ms = streams[name].reached_ms
                yield listed(self._admin, place, record)

    def _list_new(self, streams: Mapping[str, StreamRecord]) -> None:
        cameras = self._registry.cameras() if streams else {}
        ends: dict[Place, int] = {}
        for name, record in streams.items():
            if record.camera not in cameras:
                if name not in self._dropped:
                    logger.warning("Camera %r was removed, so its unsent video is dropped", record.camera)
                self._dropped.add(name)
                continue
            place = Place.of(cameras[record.camera])
            topic = SEGMENTS.name(self._admin.domain, place.group)
            if place not in ends:
                ends[place] = self._admin.end_offsets([topic], place.partition)[topic]
            own = StreamRecord(stages=[INGEST], spool=self._spool.id)
            own.MergeFrom(record)
            own.state = StreamRecord.STATE_OPEN
            own.outputs[SEGMENTS.data_name].lineage = lineage_of(record)
            own.outputs[SEGMENTS.data_name].first_offset = ends[place]
            self._listed[name] = place, own
