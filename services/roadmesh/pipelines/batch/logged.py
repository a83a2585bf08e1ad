"""What the built-in pipeline has left in the log, on SQLite or Kafka."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from roadmesh.config import Config
from roadmesh.runtime import wire
from roadmesh.runtime.log import Entry
from roadmesh.runtime.sqlite_log import FILE_NAME, SqliteLog
from roadmesh.runtime.topics import END_OF_STREAM, Record, Topic

if TYPE_CHECKING:
    from roadmesh.runtime.kafka.admin import Admin
    from roadmesh.runtime.kafka.directory import Listing, Place

Logged = Callable[[Topic[Any], str], Iterator[Record[Any]]]
"""A topic's records of one lineage. Reading them raises IncompleteError unless they are all there."""
_Entries = Callable[[Topic[Any], str], Iterator[Entry]]
_WAIT_S, _EMPTY_READS = 1.0, 10


class IncompleteError(Exception):
    """The log has not had all of it yet, or no longer has its beginning."""


@contextmanager
def open_logged(config: Config, camera: str, stream: str) -> Iterator[Logged]:
    with ExitStack() as stack:
        entries: _Entries = _none
        if config.kafka:
            entries = _on_kafka(stack, config, camera, stream)
        elif (config.data / FILE_NAME).exists():
            entries = partial(_from_sqlite, stack.enter_context(SqliteLog(config.data)), stream)
        yield lambda topic, lineage: _whole(topic, entries(topic, lineage))


def _whole(topic: Topic[Any], entries: Iterator[Entry]) -> Iterator[Record[Any]]:
    for record in map(wire.decode, entries):
        if record.topic is not topic:
            break
        yield record
        if record.marker is not None and record.marker.kind == END_OF_STREAM.kind:
            return
    raise IncompleteError


def _none(topic: Topic[Any], lineage: str) -> Iterator[Entry]:
    return iter(())


def _from_sqlite(log: SqliteLog, stream: str, topic: Topic[Any], lineage: str) -> Iterator[Entry]:
    run, offset = log.find(stream, topic, lineage), 0
    while run and (entries := log.fetch_at(run, topic, offset)):
        # Only sightings have holes, where they were erased. Any other is records expiring meanwhile.
        if entries[0].offset != offset and (topic.framed or not offset):
            return
        yield from entries
        offset = entries[-1].offset + 1


def _on_kafka(stack: ExitStack, config: Config, camera: str, stream: str) -> _Entries:
    from roadmesh.runtime.kafka.admin import Admin
    from roadmesh.runtime.kafka.cluster import Cluster
    from roadmesh.runtime.kafka.directory import Directory, Place
    from roadmesh.runtime.kafka.registry import KafkaRegistry

    assert config.kafka
    admin = stack.enter_context(Admin(stack.enter_context(Cluster(config.kafka)), config.log_retention_days))
    with KafkaRegistry(admin) as registry:
        known = registry.cameras().get(camera)
    if known is None:
        return _none
    with Directory(admin, Place.of(known)) as directory:
        directory.catch_up()
    listing = directory.listings.get(stream)
    return partial(_from_kafka, admin, Place.of(known), listing) if listing else _none


def _from_kafka(
    admin: "Admin", place: "Place", listing: "Listing", topic: Topic[Any], lineage: str
) -> Iterator[Entry]:
    from aiokafka import TopicPartition

    from roadmesh.runtime.kafka.cursor import Cursor
    from roadmesh.runtime.kafka.messages import Assembler

    maker, output = listing.maker(topic.data_name), listing.output(topic.data_name)
    if not (maker and output and output.lineage == lineage and listing.is_finished_by(maker.stages[0])):
        return
    own = TopicPartition(topic.name(admin.domain, place.group), place.partition)
    if admin.ask(lambda _, consumer: consumer.beginning_offsets([own]))[own] > output.first_offset:
        return
    assembler, empty = Assembler(), 0
    with Cursor(admin.cluster, own.topic, own.partition, output.first_offset) as cursor:
        while empty < _EMPTY_READS:
            empty = 0 if (page := cursor.read(_WAIT_S)) else empty + 1
            for message in assembler.whole(m for m in page if m.headers.get("stream") == maker.stream):
                if message.headers.get("lineage") != lineage:  # Its settings were changed part way.
                    return
                yield Entry(topic, message.key, message.value or b"", message.offset)
