"""Frames in, detections out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, runtime_checkable

from roadmesh.domain.boxes import Detection, to_rect
from roadmesh.domain.labels import TYPE_OF_LABEL
from roadmesh.inference.detector import Detector
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.state import State
from roadmesh.runtime.topics import DETECTIONS, FRAMES, Record
from roadmesh.v1 import records_pb2 as pb


@runtime_checkable
class _Remembering(Protocol):
    """A detector whose results depend on the stream's earlier frames."""

    def snapshot(self) -> bytes: ...

    def restore(self, state: bytes) -> None: ...


class _Saved(State):
    latest: list[Detection]
    background: bytes
    """What a _Remembering detector knows."""


class DetectStage(Stage):
    name = "detect"
    version = 1
    inputs = (FRAMES,)
    outputs = (DETECTIONS,)

    def __init__(self, detector: Detector, model: str, **settings: object) -> None:
        """`model` names the detector's weights and precision. It and `settings` are for the lineage."""
        self._detector = detector
        self._parameters = {"model": model, **settings}
        self._latest: list[Detection] = []
        self.batch_size = detector.batch_size

    def parameters(self) -> Mapping[str, object]:
        return self._parameters

    def process(self, moments: Sequence[Moment]) -> Iterator[Record[pb.ObjectDetectionRecord]]:
        frames = [moment.end_of_frame(FRAMES) for moment in moments if moment.is_frame]
        found = iter(self._detector.detect([frame.pixels for frame in frames if frame.pixels is not None]))
        latest = self._latest
        for frame in frames:
            status = frame.value.marker.status
            if frame.pixels is not None:
                latest = next(found)
            for index, detection in enumerate([] if status == pb.FRAME_STATUS_GAP else latest):
                value = pb.ObjectDetectionRecord(
                    type=TYPE_OF_LABEL[detection.label],
                    bounding_box=to_rect(detection.box),
                    detection_confidence=detection.confidence,
                    time_ms=frame.time_ms,
                )
                yield Record(DETECTIONS, f"{frame.time_ms}_{index}", value)
            yield DETECTIONS.end_of_frame(frame.time_ms, status)
        self._latest = latest  # Last, because a batch that fails is tried again.

    def snapshot(self) -> bytes:
        background = self._detector.snapshot() if isinstance(self._detector, _Remembering) else b""
        return _Saved(latest=self._latest, background=background).dump()

    def restore(self, snapshot: bytes) -> None:
        saved = _Saved.load(snapshot)
        self._latest = saved.latest
        if isinstance(self._detector, _Remembering):
            self._detector.restore(saved.background)
