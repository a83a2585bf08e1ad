"""The log of one place on Kafka."""

import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Self

from roadmesh.domain.times import now_ms
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.directory import Directory, Listing, Place, listed
from roadmesh.runtime.kafka.messages import Assembler, Message
from roadmesh.runtime.kafka.mirror import mirrored
from roadmesh.runtime.kafka.owner import Owner
from roadmesh.runtime.kafka.pages import Pages
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.topics import Topic
from roadmesh.v1.mesh_pb2 import StreamRecord

# A reader that has just had records waits only a moment, because an empty answer is its cue to commit.
_BUSY_WAIT_S, _IDLE_WAIT_S, _BEHIND_WAIT_S = 0.01, 0.5, 3.0
_RELIST_MS = 600_000
_STILL_IDLE_S = 3.0


@dataclass
class _Reader:
    """One thread's way through a topic. `position` runs ahead of `asked` over other streams' records."""

    asked: int
    position: int
    written: int
    """The partition's end when it began."""
    wait_s: float = _IDLE_WAIT_S
    assembler: Assembler = field(default_factory=Assembler)


@dataclass
class _Reading:
    """What a stream's reader has had, for other threads to see."""

    given: dict[str, int] = field(default_factory=dict)
    """The offset after its last record, by data name."""
    idle_until_s: float = 0


class _Readers(threading.local):
    def __init__(self) -> None:
        self.of: dict[tuple[str, str], _Reader] = {}


class KafkaLog:
    """A checkpoint belongs to a stream, whatever its lineage, so a live one outlasts a change of settings.

    The first use of a group's name takes that group's work here from whoever had it.
    """

    def __init__(self, admin: Admin, place: Place) -> None:
        self._admin, self.place = admin, place
        self._open = ExitStack()
        self.directory = self._open.enter_context(Directory(admin, place))
        self._owners: dict[str, Owner] = {}
        self._pages: dict[str, Pages] = {}
        self._listed: dict[tuple[str, str], StreamRecord] = {}
        self._mirrors: set[str] = set()
        self._readers = _Readers()
        self._readings: dict[str, _Reading] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @property
    def failure(self) -> str | None:
        """Once a commit has failed, the log must be opened again."""
        return next(filter(None, (owner.writer.failure for owner in list(self._owners.values()))), None)

    def own(self, group: str) -> Owner:
        with self._lock:
            if group not in self._owners:
                self._admin.create_state(self.place.group, group)
                topic = self._admin.state_topic(self.place.group, group)
                self._owners[group] = Owner(self._admin, f"{self.place}.{group}", topic, self.place.partition)
                self._open.callback(self._owners[group].close)
            return self._owners[group]

    def announce(self, run: Run, stages: Sequence[str], outputs: Collection[Topic[Any]]) -> None:
        """Lists these outputs of the stream, unless they are listed. Commits then keep the listing fresh."""
        key = run.stream, stages[0]
        if key in self._listed:
            return
        record = StreamRecord(camera=run.camera, stream=run.stream, state=StreamRecord.STATE_OPEN)
        if known := self._listing(run).records.get(stages[0]):
            record.CopyFrom(known)
        else:
            record.stages.extend(stages)
            ends = self._admin.end_offsets([self.name_of(topic) for topic in outputs], self.place.partition)
            for topic in outputs:
                record.outputs[topic.data_name].lineage = run.lineages[topic.data_name]
                record.outputs[topic.data_name].first_offset = ends[self.name_of(topic)]
            self.own(stages[0]).writer.commit([listed(self._admin, self.place, record)])
        self._listed[key] = record

    def commit(self, run: Run, group: str, entries: Sequence[Entry], checkpoint: Checkpoint) -> None:
        messages = [message for entry in entries for message in self.messages(run, entry)]
        record = self._listed.get((run.stream, group))
        if record and (checkpoint.finished or now_ms() - record.written_ms > _RELIST_MS):
            record.state = StreamRecord.STATE_ENDED if checkpoint.finished else StreamRecord.STATE_OPEN
            messages.append(listed(self._admin, self.place, record))
        self.own(group).commit(run.stream, checkpoint, messages)
        if checkpoint.finished:
            self._listed.pop((run.stream, group), None)
            self._readings.pop(run.stream, None)

    def checkpoint(self, run: Run, group: str) -> Checkpoint | None:
        return self.own(group).checkpoint(run.stream)

    def fetch(self, run: Run, topic: Topic[Any], offset: int) -> list[Entry]:
        reader, pages, began = self._reader(run, topic, offset), self.pages(topic), time.monotonic()
        reading = self._readings.get(run.stream) or self._readings.setdefault(run.stream, _Reading())
        while True:
            page, reader.position = pages.read(reader.position, min(reader.wait_s, _IDLE_WAIT_S))
            own = reader.assembler.whole(m for m in page if m.headers.get("stream") == run.stream)
            if entries := [Entry(topic, m.key, m.value or b"", m.offset) for m in own]:
                reader.asked, reader.wait_s = entries[-1].offset + 1, _BUSY_WAIT_S
                reading.given[topic.data_name], reading.idle_until_s = reader.asked, 0
                return entries
            is_behind = reader.position < reader.written
            if time.monotonic() - began >= (_BEHIND_WAIT_S if is_behind else reader.wait_s):
                reader.wait_s = _IDLE_WAIT_S
                reading.idle_until_s = 0 if is_behind else time.monotonic() + _STILL_IDLE_S
                return []

    def is_idle(self, stream: str, topic: Topic[Any], committed: int) -> bool:
        """Its reader has just found nothing new, and all that it had of the topic is below `committed`."""
        reading = self._readings.get(stream, _Reading())
        return time.monotonic() < reading.idle_until_s and reading.given.get(topic.data_name, 0) <= committed

    def name_of(self, topic: Topic[Any]) -> str:
        return topic.name(self._admin.domain, self.place.group)

    def pages(self, topic: Topic[Any]) -> Pages:
        name = self.name_of(topic)
        if name not in self._pages:
            pages = Pages(self._admin.cluster, name, self.place.partition)
            self._open.callback(pages.close)
            self._pages.setdefault(name, pages)
        return self._pages[name]

    def messages(self, run: Run, entry: Entry) -> Iterator[Message]:
        """The entry, and its mirror if the topic has one."""
        topic = entry.topic
        headers = headers_of(run.camera, run.stream, run.lineages.get(topic.data_name, ""))
        yield (message := Message(self.name_of(topic), self.place.partition, entry.key, entry.value, headers))
        if topic.data_name in self._admin.cluster.config.mirror_json and (mirror := mirrored(message, topic)):
            if mirror.topic not in self._mirrors:
                self._admin.create_beside(self.place.group, mirror.topic, self._admin.retention())
                self._mirrors.add(mirror.topic)
            yield mirror

    def _listing(self, run: Run) -> Listing:
        return self.directory.listings.get(run.stream, Listing())

    def _reader(self, run: Run, topic: Topic[Any], offset: int) -> _Reader:
        name = self.name_of(topic)
        reader = self._readers.of.get((run.stream, name))
        if reader is None or reader.asked != offset:
            output = self._listing(run).output(topic.data_name)
            written = self._admin.end_offsets([name], self.place.partition)[name]
            reader = _Reader(offset, max(offset, output.first_offset if output else 0), written)
            self._readers.of[run.stream, name] = reader
        return reader


def headers_of(camera: str, stream: str, lineage: str) -> dict[str, str]:
    return {"camera": camera, "stream": stream, "lineage": lineage}
