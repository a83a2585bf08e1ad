"""Reads a topic from outside the mesh."""

import time
from collections.abc import Iterable
from typing import Any

from aiokafka import TopicPartition

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.messages import Assembler, Message

_SILENCE_S = 5


class Reader:
    """For one thread at a time. Unless it follows, it ends with what had been written when it was made."""

    def __init__(
        self, admin: Admin, topic: str, partitions: Iterable[int], from_start: bool, follow: bool
    ) -> None:
        self._admin, self._topic, self._follow = admin, topic, follow
        self._places = [TopicPartition(topic, partition) for partition in partitions]
        self._ends = (
            {} if follow else {p: admin.end_offsets([topic], p.partition)[topic] for p in self._places}
        )
        self._assembler = Assembler()
        self._health = Health()
        self._heard_s = time.monotonic()
        self._consumer: Any = admin.cluster.consumer()
        try:
            admin.cluster.call(self._assign(from_start))
        except BaseException:
            self.close()
            raise

    @property
    def finished(self) -> bool:
        return not (self._follow or self._ends)

    def close(self) -> None:
        if self._consumer is not None:
            self._admin.cluster.close(self._consumer)
            self._consumer = None

    def read(self, wait_s: float) -> list[Message]:
        """The next whole messages, if there are any yet. One that follows waits out an outage."""
        try:
            records = self._admin.cluster.call(self._fetch(wait_s))
            if records:
                self._heard_s = time.monotonic()
            elif time.monotonic() - self._heard_s > _SILENCE_S:
                # To aiokafka a broker that is down, or a topic that is gone, is only silence.
                self._heard_s = time.monotonic()
                if self._topic not in self._admin.topics():
                    raise InputError(f"the topic {self._topic} has been deleted")
                self._health.clear(self._topic)
        except UnavailableError as error:
            if not self._follow:
                raise
            self._health.fault(self._topic, str(error))
            time.sleep(wait_s)
            return []
        return list(self._assembler.whole(map(Message.received, records)))

    async def _assign(self, from_start: bool) -> None:
        self._consumer.assign(self._places)
        await (self._consumer.seek_to_beginning if from_start else self._consumer.seek_to_end)(*self._places)

    async def _fetch(self, wait_s: float) -> list[Any]:
        for place, end in list(self._ends.items()):
            if await self._consumer.position(place) >= end:
                self._consumer.pause(place)
                del self._ends[place]
        if self.finished:
            return []
        batches = await self._consumer.getmany(timeout_ms=wait_s * 1000)
        return [r for p, batch in batches.items() for r in batch if self._follow or r.offset < self._ends[p]]
