"""The stored results, as the runtime reads and writes them."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from roadmesh.runtime import wire
from roadmesh.runtime.disk import Disk
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.topics import DEAD_LETTERS, Record, Topic
from roadmesh.store.results import Results, Writer
from roadmesh.v1.stored_results_pb2 import StoredChunk, StoredOutput

_FETCHED = 500


def stored_types(outputs: Mapping[str, Topic[Any]]) -> dict[Topic[Any], str]:
    """Frames are never stored."""
    return {topic: type for type, topic in outputs.items() if not topic.bulky}


def check_room(results: Results) -> None:
    if not results.config.cassandra:
        Disk.of(results.config).check()


def records_on(
    topic: Topic[Any], type: str, items: Iterable[tuple[int, StoredChunk.Item]]
) -> Iterator[Record[Any]]:
    for offset, item in items:
        if item.type == type:
            yield Record(topic, item.key, topic.schema.FromString(item.value), offset=offset)


def reasons(letters: Iterable[Record[Any]]) -> list[str]:
    """One for each moment that failed."""
    return list({letter.time_ms: letter.value.reason for letter in letters}.values())


@dataclass
class NodeLog:
    """The Log of a group that is one node. Reading its checkpoint displaces any other writer."""

    results: Results
    camera: str
    stream: str
    lineage: str
    outputs: Mapping[str, Topic[Any]]
    recordings: Sequence[str] = ()
    _writer: Writer | None = field(default=None, init=False)

    def checkpoint(self, run: Run, group: str) -> Checkpoint | None:
        types = stored_types(self.outputs).values()
        new = StoredOutput(camera=self.camera, recordings=self.recordings, types=types)
        self._writer = writer = self.results.writer(self.stream, self.lineage, new)
        if not (head := writer.head).commits:
            return None
        snapshots = writer.snapshots()
        replay = {} if snapshots is None else dict(head.replay)
        return Checkpoint(dict(head.offsets), replay, snapshots or {}, head.finished)

    def commit(self, run: Run, group: str, entries: Sequence[Entry], checkpoint: Checkpoint) -> None:
        assert self._writer, "a writer must first read where it is to go on from"
        check_room(self.results)
        types = stored_types(self.outputs)
        self._writer.commit(
            [(types[e.topic], e.key, wire.decode(e).value) for e in entries if e.topic in types],
            checkpoint.offsets,
            checkpoint.replay,
            checkpoint.snapshots,
            checkpoint.finished,
            reasons(wire.decode(entry) for entry in entries if entry.topic is DEAD_LETTERS),
        )

    def fetch(self, run: Run, topic: Topic[Any], offset: int) -> list[Entry]:
        head, type = self.results.about(self.stream, self.lineage), stored_types(self.outputs)[topic]
        own = records_on(topic, type, self.results.items(head, offset) if head else ())
        return [wire.encode(record) for record in islice(own, _FETCHED)]


@dataclass(frozen=True)
class StoredSource:
    """Follows one type of a node's output, as it is committed."""

    results: Results
    stream: str
    lineage: str
    type: str
    topic: Topic[Any]

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        while True:
            head = self.results.about(self.stream, self.lineage)
            if head and offset < (end := self.results.end_of(head)):
                yield from records_on(self.topic, self.type, self.results.items(head, offset))
                offset = end
            else:
                yield None
