"""The streams of one partition: which there are, where their records begin, and who has finished them."""

import logging
import time
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from google.protobuf.message import DecodeError

from roadmesh.domain.times import now_ms
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.table import Table
from roadmesh.v1.mesh_pb2 import CameraRecord, StreamRecord

INGEST = "ingest"
_PRUNE_S = 600

logger = logging.getLogger(__name__)


class Place(NamedTuple):
    """The same partition of each of a group's topics. Replicas share out the work in these."""

    group: str
    partition: int

    @classmethod
    def of(cls, camera: CameraRecord) -> "Place":
        return cls(camera.group, camera.partition)

    def __str__(self) -> str:
        return f"{self.group}.{self.partition}"


@dataclass(frozen=True)
class Listing:
    """What each group of stages has said of one stream, by its first stage."""

    records: dict[str, StreamRecord] = field(default_factory=dict)

    def maker(self, data_name: str) -> StreamRecord | None:
        return next((record for record in self.records.values() if data_name in record.outputs), None)

    def output(self, data_name: str) -> StreamRecord.Output | None:
        return maker.outputs[data_name] if (maker := self.maker(data_name)) else None

    def is_finished_by(self, stage: str) -> bool:
        return stage in self.records and self.records[stage].state != StreamRecord.STATE_OPEN


class Directory:
    """One thread follows it. Any may look a stream up in `listings`, whose values never change."""

    def __init__(self, admin: Admin, place: Place) -> None:
        self._kept_ms = admin.streams_ms
        self._table = Table(admin, admin.streams_topic(place.group), place.partition)
        self._prune_at = 0.0
        self.listings: dict[str, Listing] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._table.close()

    def follow(self, wait_s: float) -> bool:
        """Returns whether anything changed."""
        return self._take(self._table.follow(wait_s))

    def catch_up(self) -> bool:
        return self._take(self._table.catch_up())

    def _take(self, keys: set[str]) -> bool:
        for key in keys:
            stream, _, stage = key.partition("/")
            try:
                record = StreamRecord.FromString(self._table.values.pop(key, b""))
            except DecodeError:
                record = StreamRecord()
            if record.stream == stream and stage in record.stages[:1]:
                self.listings[stream] = Listing(
                    self.listings.get(stream, Listing()).records | {stage: record}
                )
            else:
                logger.warning("Passed over %r in the list of streams: it is not a StreamRecord", key)
        if time.monotonic() >= self._prune_at:
            self._prune_at, oldest_ms = time.monotonic() + _PRUNE_S, now_ms() - self._kept_ms
            self.listings = {
                stream: listing
                for stream, listing in self.listings.items()
                if any(record.written_ms > oldest_ms for record in listing.records.values())
            }
        return bool(keys)


def listed(admin: Admin, place: Place, record: StreamRecord) -> Message:
    """Stamps the record with the time, and gives the message that lists it."""
    record.written_ms = now_ms()
    key = f"{record.stream}/{record.stages[0]}"
    return Message(admin.streams_topic(place.group), place.partition, key, record.SerializeToString())
