"""The durable log: what the runtime needs of SQLite or Kafka."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from roadmesh.domain.digest import digest
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import Topic


def lineage_of(stage: Stage, inputs: Sequence[str]) -> str:
    """That of its outputs, from those of its inputs."""
    return digest(stage.name, stage.version, dict(stage.parameters()), list(inputs))


@dataclass(frozen=True)
class Run:
    """One stream, processed in one way. Order, state and offsets are all per run."""

    camera: str
    stream: str
    lineages: Mapping[str, str]
    """For each topic's data name, a hash of the stages, versions and parameters that made its records."""

    @property
    def id(self) -> str:
        return digest(self.stream, dict(self.lineages))

    @classmethod
    def of(
        cls, camera: str, stream: str, sources: Mapping[Topic[Any], str], stages: Iterable[Stage]
    ) -> "Run":
        """`sources` gives the lineage of the topics that no stage makes. Stages come in data-flow order."""
        lineages = {topic.data_name: lineage for topic, lineage in sources.items()}
        for stage in stages:
            inputs = [lineages[topic.data_name] for topic in stage.inputs]
            lineage = lineage_of(stage, inputs)
            lineages |= {topic.data_name: lineage for topic in stage.outputs}
        return cls(camera, stream, lineages)


@dataclass(frozen=True)
class Entry:
    """A record as bytes."""

    topic: Topic[Any]
    key: str
    value: bytes
    offset: int = -1


@dataclass(frozen=True)
class Checkpoint:
    """Where a group of stages stood. Offsets are by data name."""

    offsets: dict[str, int] = field(default_factory=dict)
    """The first input not yet processed."""
    replay: dict[str, int] = field(default_factory=dict)
    """Where reading resumes, if that is earlier."""
    snapshots: dict[str, bytes] = field(default_factory=dict)
    finished: bool = False
    formats: dict[str, str] = field(default_factory=dict, compare=False)
    """Of the snapshots. Only a log that lets a stream outlive its settings needs to keep them."""


class Log(Protocol):
    """Safe to call from several threads. Failures are UnavailableError."""

    def commit(self, run: Run, group: str, entries: Sequence[Entry], checkpoint: Checkpoint) -> None:
        """Appends the entries and replaces the group's checkpoint, both or neither."""
        ...

    def checkpoint(self, run: Run, group: str) -> Checkpoint | None: ...

    def fetch(self, run: Run, topic: Topic[Any], offset: int) -> list[Entry]:
        """The next few committed entries from `offset` on, or none if there are none yet."""
        ...
