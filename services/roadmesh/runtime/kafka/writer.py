"""Writes messages in transactions."""

import asyncio
import threading
from collections.abc import Sequence
from typing import Any, Self

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.messages import Message


class Writer:
    """The only one with its name: opening it fences the last. Any thread may call it.

    A commit that fails may still have happened, so it takes no more. Open another, and read what stands.
    """

    def __init__(self, cluster: Cluster, name: str) -> None:
        self._cluster = cluster
        self._producer = cluster.producer(f"{cluster.config.domain}.{name}")
        self._lock = threading.Lock()
        self.failure: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cluster.close(self._producer)

    def commit(self, messages: Sequence[Message]) -> None:
        with self._lock:
            if self.failure:
                raise UnavailableError(self.failure)
            try:
                self._cluster.call(self._commit(messages))
            except Exception as error:
                # A fenced producer raises AssertionError as well as Kafka's own errors.
                known = isinstance(error, UnavailableError)
                self.failure = str(error) if known else f"{self._cluster.name}: {error!r}"
                raise UnavailableError(self.failure) from error

    async def _commit(self, messages: Sequence[Message]) -> None:
        await self._producer.begin_transaction()
        # aiokafka would commit a transaction of which the broker has refused a part.
        await send(self._producer, messages)
        await self._producer.commit_transaction()


async def send(producer: Any, messages: Sequence[Message]) -> None:
    """Returns once the brokers have every part of each."""
    sent = []
    for part in (part for message in messages for part in message.parts()):
        headers = [(name, value.encode()) for name, value in part.headers.items()]
        sent.append(
            await producer.send(
                part.topic, part.value, part.key.encode(), part.partition, part.timestamp_ms, headers
            )
        )
    await asyncio.gather(*sent)
