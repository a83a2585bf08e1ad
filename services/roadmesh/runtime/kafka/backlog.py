"""Measures a role's lag from its checkpoints and the broker, so that it does not need the stages to run."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from aiokafka import TopicPartition

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.directory import Listing
from roadmesh.runtime.kafka.log import KafkaLog
from roadmesh.runtime.lag import Lag
from roadmesh.runtime.log import Checkpoint
from roadmesh.runtime.topics import ALL_TOPICS, Topic

_LOOK_S = 2.0
# The broker gives one whole batch however small this is.
_FETCH_BYTES = 32 * 1024
_MOST_FETCHES = 20


class Backlog:
    """For one thread."""

    def __init__(self, admin: Admin, group: str, inputs: Sequence[Topic[Any]]) -> None:
        self._admin, self._group = admin, group
        # The input that is made last. What waits on the others may be waiting for that one.
        self._topic = sorted(inputs, key=lambda t: ALL_TOPICS.index(t) if t in ALL_TOPICS else 0)[-1]
        self._consumer: Any = None

    def close(self) -> None:
        consumer, self._consumer = self._consumer, None
        if consumer is not None:
            self._admin.cluster.close(consumer)

    def measure(self, log: KafkaLog, unfinished: Iterable[tuple[str, Listing]]) -> Lag:
        """`unfinished` are the group's streams in the log's place."""
        starts, data_name = {}, self._topic.data_name
        for stream, listing in unfinished:
            saved = log.own(self._group).checkpoint(stream) or Checkpoint()
            if (output := listing.output(data_name)) and not saved.finished:
                start = max(saved.offsets.get(data_name, 0), output.first_offset)
                if not log.is_idle(stream, self._topic, start):
                    starts[stream] = start
        if not starts:
            return Lag()
        name, partition = log.name_of(self._topic), log.place.partition
        end = self._admin.end_offsets([name], partition)[name]
        if self._consumer is None:
            options = {"max_partition_fetch_bytes": _FETCH_BYTES, "fetch_max_wait_ms": 50}
            self._consumer = self._admin.cluster.consumer(**options)
        oldest = self._admin.cluster.call(self._oldest(TopicPartition(name, partition), starts, end))
        return Lag.since(max(end - oldest.offset, 1), oldest.timestamp / 1000) if oldest else Lag()

    async def _oldest(self, place: TopicPartition, starts: Mapping[str, int], end: int) -> Any:
        """The first record that waits. If it is far off, an earlier one of another stream stands for it."""
        consumer, deadline, fetches = self._consumer, time.monotonic() + _LOOK_S, 0
        consumer.assign([place])
        consumer.seek(place, min(starts.values()))
        try:
            while await consumer.position(place) < end:
                records = (await consumer.getmany(timeout_ms=50)).get(place, ())
                for record in records:
                    stream = (dict(record.headers).get("stream") or b"").decode(errors="replace")
                    if stream in starts and record.offset >= starts[stream]:
                        return record
                is_late = time.monotonic() > deadline
                if records and ((fetches := fetches + 1) >= _MOST_FETCHES or is_late):
                    return records[-1]
                if is_late:
                    raise UnavailableError(f"{self._admin.cluster.name}: {place.topic} could not be read")
            return None
        finally:
            consumer.pause(place)
