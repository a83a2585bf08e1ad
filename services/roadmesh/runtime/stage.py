"""What a stage is: plain synchronous code, records in and records out, for one stream."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from roadmesh.domain.digest import digest
from roadmesh.runtime.topics import M, Record, Topic
from roadmesh.v1 import records_pb2 as pb


@dataclass(frozen=True)
class Moment:
    """All that a stage's inputs hold for one instant: a frame, one unframed record, or only a marker."""

    time_ms: int
    records: Sequence[Record[Any]]
    """Markers included."""
    marker: pb.Marker | None = None
    """None for an unframed record. A frame is a gap if it is one, or is missing, on any input."""

    @property
    def is_frame(self) -> bool:
        return self.marker is not None and self.marker.kind == pb.Marker.KIND_END_OF_FRAME

    @property
    def is_last(self) -> bool:
        return self.marker is not None and self.marker.kind == pb.Marker.KIND_END_OF_STREAM

    @property
    def is_signal(self) -> bool:
        """A heartbeat, or the end of the stream."""
        return self.is_last or (self.marker is not None and self.marker.kind == pb.Marker.KIND_HEARTBEAT)

    @property
    def status(self) -> pb.FrameStatus:
        return pb.FRAME_STATUS_UNSPECIFIED if self.marker is None else self.marker.status

    def data(self, topic: Topic[M]) -> list[Record[M]]:
        """The topic's records that are not markers."""
        return [r for r in self.records if r.topic is topic and r.marker is None]

    def end_of_frame(self, topic: Topic[M]) -> Record[M]:
        """The record that closes this frame on the topic."""
        return next(r for r in self.records if r.topic is topic and r.marker is not None)


class Stage(ABC):
    """One instance serves one stream, and is called from one thread at a time.

    A stage with a framed input closes each frame on its framed outputs before `process` returns, gaps
    included. The runtime passes heartbeats and the end of the stream on, after the stage has seen them.
    """

    name: ClassVar[str]
    version: ClassVar[int]
    """Raise it when results or the snapshot's format change. It is part of the lineage."""
    inputs: ClassVar[tuple[Topic[Any], ...]]
    outputs: ClassVar[tuple[Topic[Any], ...]]

    batch_size = 1
    """Above 1, `process` must leave the state alone if it raises: the moments are then tried one by one."""
    logs_video = True
    """Whether a dead letter may hold the segment or the frame that failed."""

    @property
    def key(self) -> str:
        """Names its snapshots and dead letters. Two stages of one name in a group need different keys."""
        return self.name

    @abstractmethod
    def process(self, moments: Sequence[Moment]) -> Iterable[Record[Any]]:
        """Called with 1 to `batch_size` moments, in order. Results must not depend on the batching.

        Raise UnavailableError to stop the run. Any other fault makes the moment a dead letter.
        """

    def parameters(self) -> Mapping[str, object]:
        """The settings that affect results, as JSON values. They are part of the lineage."""
        return {}

    def snapshot(self) -> bytes:
        """Called between batches. It is committed together with all output so far."""
        return b""

    def snapshot_format(self) -> str:
        """A live stream can outlast an upgrade or a new setting. A snapshot of another format is dropped."""
        return digest(self.version, dict(self.parameters()))

    def restore(self, snapshot: bytes) -> None:  # noqa: B027
        """Called once, before any moment, when a stream resumes."""

    def replay_from(self) -> int | None:
        """The offset of an input record that must be delivered again after `restore`, with all after it.

        It serves state that cannot be saved, such as a decoder's. Only a group's first stage may use it.
        """
        return None
