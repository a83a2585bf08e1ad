"""Follows a mesh's topics from outside, with none of the runtime that is being tested."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError

from roadmesh.client.topics import Topics
from roadmesh.config import Config
from roadmesh.runtime.topics import Topic


class Tapped(NamedTuple):
    topic: Topic[Any]
    camera: str
    stream: str
    key: str
    value: Any
    sent_ms: int
    """By the wall clock."""


@contextmanager
def tap(config: Config, topics: Sequence[Topic[Any]], take: Callable[[Tapped], None]) -> Iterator[None]:
    """`take` gets every committed record of the cameras that are registered by now, on another thread."""
    assert config.kafka
    servers, stop = config.kafka.servers, Event()
    with Topics(config) as domain:
        partitions = domain.names()
    wanted = {name: topic for name in partitions for topic in topics if f".{topic.data_name}." in name}

    async def follow() -> None:
        options = {"isolation_level": "read_committed", "auto_offset_reset": "earliest"}
        async with AIOKafkaConsumer(bootstrap_servers=servers, **options) as consumer:
            consumer.assign([TopicPartition(name, n) for name in wanted for n in range(partitions[name])])
            while not stop.is_set():
                with suppress(KafkaError):  # The broker may be down on purpose.
                    for place, records in (await consumer.getmany(timeout_ms=200)).items():
                        for record in records:
                            take(_tapped(wanted[place.topic], record))

    thread = Thread(target=asyncio.run, args=[follow()], daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(10)


def _tapped(topic: Topic[Any], record: Any) -> Tapped:
    headers = {name: value.decode() for name, value in record.headers}
    value = topic.schema.FromString(record.value)
    return Tapped(topic, headers["camera"], headers["stream"], record.key.decode(), value, record.timestamp)
