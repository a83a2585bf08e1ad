"""What the worker reads: ingest's video and the built-in pipeline's topics, embedded or on Kafka."""

from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import takewhile
from typing import Any, NamedTuple, Protocol

from roadmesh.domain.times import now_ms
from roadmesh.runtime import wire
from roadmesh.runtime.log import Entry
from roadmesh.runtime.topics import CUT_SHORT, SEGMENTS, Record, Topic
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import StreamRecord

_FIRST_LOOK_BACK_MS = 4000


class Stream(NamedTuple):
    id: str
    """Offsets hold for as long as this stays the same."""
    record: StreamRecord
    """Ingest's."""

    @property
    def is_open(self) -> bool:
        return self.record.state == StreamRecord.STATE_OPEN


class Upstream(Protocol):
    """Reading never holds up a writer. Only one thread lists and releases; any may read."""

    def streams(self) -> Sequence[Stream]:
        """Oldest first."""

    def entries(self, stream: Stream, topic: Topic[Any], offset: int) -> Generator[Entry | None, None, None]:
        """Those that are left from `offset` on. None means none yet. It ends when no more can come."""

    def offset_at(self, stream: Stream, topic: Topic[Any], written_ms: int) -> int:
        """Of the first entry that was written at or after that time by the wall clock, or a later one."""

    def release(self, stream: Stream, before_ms: int | None) -> None:
        """No frame before that time in the video will be needed. None says so of all of them."""


def records(
    upstream: Upstream, stream: Stream, topic: Topic[Any], offset: int
) -> Generator[Record[Any] | None, None, None]:
    """To the end of the stream, which is made up if the real one has expired."""
    time_ms = stream.record.reached_ms
    with closing(upstream.entries(stream, topic, offset)) as entries:
        for entry in entries:
            yield (record := wire.decode(entry) if entry else None)
            if record:
                offset, time_ms = record.offset + 1, max(time_ms, record.time_ms)
                if is_last(record):
                    return
    last = topic.marker(time_ms, CUT_SHORT)
    yield Record(topic, last.key, last.value, offset=offset)


def is_last(record: Record[Any]) -> bool:
    return record.marker is not None and record.marker.kind == pb.Marker.KIND_END_OF_STREAM


def is_key(segment: pb.SegmentRecord) -> bool:
    return any(packet.key_frame for packet in segment.packets)


def first_since(upstream: Upstream, stream: Stream, topic: Topic[Any], written_ms: int) -> Record[Any] | None:
    """The first record that was written at or after that time. Of video, the first key frame."""
    with closing(records(upstream, stream, topic, upstream.offset_at(stream, topic, written_ms))) as found:
        own = (record for record in takewhile(bool, found) if record and record.topic is topic)
        return next((record for record in own if topic is not SEGMENTS or is_key(record.value)), None)


def offset_before(upstream: Upstream, stream: Stream, topic: Topic[Any], time_ms: int) -> int:
    """A topic has no index by the video's time, so this looks further and further back by the wall clock."""
    back_ms = _FIRST_LOOK_BACK_MS
    while not stream.record.recordings and (written_ms := now_ms() - back_ms) > stream.record.opened_ms:
        first = first_since(upstream, stream, topic, written_ms)
        if first and first.time_ms < time_ms:
            return first.offset
        back_ms *= 4
    return 0
