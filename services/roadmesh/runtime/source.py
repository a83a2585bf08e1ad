"""Where a group of stages gets its input."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from roadmesh.runtime import wire
from roadmesh.runtime.log import Log, Run
from roadmesh.runtime.topics import M, Record, Topic


class Source(Protocol):
    @property
    def topic(self) -> Topic[Any]: ...

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        """The records from `offset` to the end of the stream, always the same. None means none yet.

        One that cannot seek may begin earlier. The runner passes over those, and can be stopped meanwhile.
        """
        ...


@dataclass(frozen=True)
class LogSource:
    log: Log
    run: Run
    topic: Topic[Any]

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        while True:
            entries = self.log.fetch(self.run, self.topic, offset)
            if not entries:
                yield None
            for entry in entries:
                offset = entry.offset + 1
                yield wire.decode(entry)


def committed(log: Log, run: Run, topic: Topic[M]) -> Iterator[Record[M]]:
    """What the topic holds now."""
    for record in LogSource(log, run, topic).read(0):
        if record is None:
            return
        if record.topic is topic:
            yield record
