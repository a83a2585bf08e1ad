"""The topics, and the records that travel on them."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from roadmesh.domain.boxes import Image
from roadmesh.v1 import records_pb2 as pb

M = TypeVar("M", bound=Message)


@dataclass(frozen=True)
class Topic(Generic[M]):
    data_name: str
    schema: type[M]
    framed: bool = False
    """Its records come in groups, one for each sampled frame, each closed by an end of frame."""
    bulky: bool = False
    """It carries video, so it is published only for a stage in another process."""

    def name(self, domain: str, group: str) -> str:
        return f"{domain}.cam.{group}.{self.data_name}.{self.schema.__name__}.proto"

    def end_of_frame(self, time_ms: int, status: pb.FrameStatus, **fields: Any) -> "Record[M]":
        if self.schema is pb.ObjectDetectionRecord:
            fields["end_of_frame"] = True
        return self.marker(time_ms, pb.Marker(kind=pb.Marker.KIND_END_OF_FRAME, status=status), **fields)

    def marker(self, time_ms: int, marker: pb.Marker, **fields: Any) -> "Record[M]":
        fields |= {"time_ms": time_ms, "marker": marker}
        return Record(self, str(time_ms), self.schema(**fields))


@dataclass(frozen=True, slots=True)
class Record(Generic[M]):
    topic: Topic[M]
    key: str
    value: M
    pixels: Image | None = None
    """A frame's picture, (H, W, 3) BGR. It is shared between stages, so it must not be written to."""
    offset: int = -1
    """Its place in the log or source that it was read from. Offsets rise, with holes."""

    @property
    def time_ms(self) -> int:
        value: Any = self.value
        return int(value.time_ms)

    @property
    def marker(self) -> pb.Marker | None:
        value: Any = self.value
        return value.marker if value.HasField("marker") else None


HEARTBEAT = pb.Marker(kind=pb.Marker.KIND_HEARTBEAT)
PROGRESS = pb.Marker(kind=pb.Marker.KIND_PROGRESS)
END_OF_STREAM = pb.Marker(kind=pb.Marker.KIND_END_OF_STREAM)
CUT_SHORT = pb.Marker(kind=pb.Marker.KIND_END_OF_STREAM, status=pb.FRAME_STATUS_GAP)

SEGMENTS = Topic("segments", pb.SegmentRecord, bulky=True)
FRAMES = Topic("frames", pb.FrameRecord, framed=True, bulky=True)
FRAME_INFO = Topic("frameinfo", pb.FrameInfoRecord, framed=True)
DETECTIONS = Topic("dets", pb.ObjectDetectionRecord, framed=True)
TRACKS = Topic("tracks", pb.TrackChangeRecord, framed=True)
SIGHTINGS = Topic("sightings", pb.SightingRecord)
OBJECTS = Topic("objects", pb.ObjectsRecord, framed=True)
PASSES = Topic("passes", pb.PassDetectionRecord)
DEAD_LETTERS = Topic("dead", pb.DeadLetterRecord)
ALL_TOPICS: tuple[Topic[Any], ...] = (
    SEGMENTS,
    FRAMES,
    FRAME_INFO,
    DETECTIONS,
    TRACKS,
    SIGHTINGS,
    OBJECTS,
    PASSES,
    DEAD_LETTERS,
)
