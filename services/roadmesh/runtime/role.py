"""The stages that one process runs together, for each stream that comes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import Topic
from roadmesh.v1.mesh_pb2 import StreamRecord

_BACKLOG_AT_ONCE = 2

Build = Callable[[StreamRecord, Mapping[str, str]], Sequence[Stage]]
"""Makes the stages for a stream, from ingest's record of it and its inputs' lineages by data name."""


@dataclass(frozen=True)
class Role:
    kinds: Sequence[type[Stage]]
    build: Build
    exported: Collection[Topic[Any]] = ()
    """Bulky outputs that a stage elsewhere reads."""
    waiting: Callable[[], Callable[[Sequence[StreamRecord]], None]] = lambda: lambda _: None
    """Makes a function for each partition, which is often told of the streams that are not finished there."""
    rest_s: float = 0
    """As for a Group."""

    @property
    def names(self) -> list[str]:
        return [kind.name for kind in self.kinds]

    @property
    def inputs(self) -> list[Topic[Any]]:
        made = {topic for kind in self.kinds for topic in kind.outputs}
        return list(dict.fromkeys(t for kind in self.kinds for t in kind.inputs if t not in made))

    @property
    def outputs(self) -> list[Topic[Any]]:
        return [t for kind in self.kinds for t in kind.outputs if not t.bulky or t in self.exported]


def checkpoint_s(stream: StreamRecord) -> float:
    """A sighting is searchable only after a commit, so a live stream commits about every segment."""
    return 2.0 if stream.recordings else 0.4


def due(
    unfinished: Sequence[StreamRecord],
    running: Collection[str],
    is_ready: Callable[[StreamRecord], bool] = lambda _: True,
) -> list[StreamRecord]:
    """Those of the streams that should start now. Live ones never wait for a backlog.

    Two pushes of one recording go in turn, so that the later one's sightings are the ones that stay.
    """
    backlog = sum(s.stream in running and s.state != StreamRecord.STATE_OPEN for s in unfinished)
    taken: set[str] = set()
    chosen = []
    for stream in sorted(unfinished, key=lambda stream: stream.opened_ms):
        is_open = stream.state == StreamRecord.STATE_OPEN
        has_room = backlog < _BACKLOG_AT_ONCE or (is_open and not stream.recordings)
        is_next = stream.stream not in running and has_room and taken.isdisjoint(stream.recordings)
        if is_next and is_ready(stream):
            chosen.append(stream)
            backlog += not is_open
        taken.update(stream.recordings)
    return chosen
