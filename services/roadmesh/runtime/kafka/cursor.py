"""Reads one partition forwards."""

from typing import Any, Self

from aiokafka import TopicPartition

from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.messages import Message


class Cursor:
    """For one thread at a time. It begins at `offset`, or at the earliest message that has not expired."""

    def __init__(self, cluster: Cluster, topic: str, partition: int, offset: int = 0) -> None:
        self._cluster = cluster
        self._place = TopicPartition(topic, partition)
        self.position = offset
        """All before it has been read."""
        self._consumer = cluster.consumer(fetch_max_wait_ms=2000)
        cluster.call(self._assign())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cluster.close(self._consumer)

    def read(self, wait_s: float) -> list[Message]:
        """The next messages, with large ones still in parts. A broker that is down gives none."""
        return [Message.received(record) for record in self._cluster.call(self._read(wait_s))]

    async def _assign(self) -> None:
        self._consumer.assign([self._place])
        self._consumer.seek(self._place, self.position)

    async def _read(self, wait_s: float) -> list[Any]:
        await self._consumer.position(self._place)  # The only wait that can fail is before records are taken.
        records = await self._consumer.getmany(timeout_ms=wait_s * 1000)
        self.position = await self._consumer.position(self._place)
        return list(records.get(self._place, ()))
