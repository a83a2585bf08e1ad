"""The upstream of one place on Kafka."""

import time
from collections.abc import Generator
from typing import Any

from aiokafka import TopicPartition

from roadmesh.domain.digest import digest
from roadmesh.pipelines.live.upstream import Stream
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.directory import INGEST, Listing
from roadmesh.runtime.kafka.log import KafkaLog
from roadmesh.runtime.kafka.messages import Assembler
from roadmesh.runtime.log import Entry
from roadmesh.runtime.topics import Topic
from roadmesh.v1.mesh_pb2 import StreamRecord

_WAIT_S, _BEHIND_WAIT_S = 0.25, 3.0


class KafkaUpstream:
    def __init__(self, admin: Admin, log: KafkaLog) -> None:
        self._admin, self._log = admin, log
        log.directory.catch_up()

    def streams(self) -> list[Stream]:
        self._log.directory.follow(0.01)
        listings = self._log.directory.listings.values()
        found = (listing.records[INGEST] for listing in listings if INGEST in listing.records)
        return [Stream(_id_of(record), record) for record in sorted(found, key=lambda one: one.opened_ms)]

    def entries(self, stream: Stream, topic: Topic[Any], offset: int) -> Generator[Entry | None, None, None]:
        while not (output := self._listing(stream).output(topic.data_name)):
            yield None
        pages, assembler = self._log.pages(topic), Assembler()
        position, written, is_over = max(offset, output.first_offset), self._end(topic), False
        heard_s = time.monotonic()
        while not is_over or position < written:
            page, position = pages.read(position, _WAIT_S)
            own = assembler.whole(m for m in page if m.headers.get("stream") == stream.record.stream)
            entries = [Entry(topic, m.key, m.value or b"", m.offset) for m in own]
            yield from entries
            maker = self._listing(stream).maker(topic.data_name)
            if not is_over and (maker is None or maker.state != StreamRecord.STATE_OPEN):
                written, is_over = self._end(topic), True
            # Other streams' records are no reason to say that there is none yet, but an outage is.
            if not entries and (position >= written or time.monotonic() - heard_s > _BEHIND_WAIT_S):
                yield None
                heard_s = time.monotonic()

    def offset_at(self, stream: Stream, topic: Topic[Any], written_ms: int) -> int:
        end = self._end(topic)
        place = TopicPartition(self._log.name_of(topic), self._log.place.partition)
        found = self._admin.ask(lambda _, consumer: consumer.offsets_for_times({place: max(written_ms, 0)}))
        return int(found[place].offset) if found[place] else end

    def release(self, stream: Stream, before_ms: int | None) -> None:
        """Kafka expires video by its age."""

    def _listing(self, stream: Stream) -> Listing:
        return self._log.directory.listings.get(stream.record.stream, Listing())

    def _end(self, topic: Topic[Any]) -> int:
        name = self._log.name_of(topic)
        return self._admin.end_offsets([name], self._log.place.partition)[name]


def _id_of(record: StreamRecord) -> str:
    """A task stores a kept file's outputs under ingest's id, and neither can go on from the other's."""
    return digest("subscribed", record.stream)
