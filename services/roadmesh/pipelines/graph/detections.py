"""The built-in stages that take detections and give detections."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import shapely

from roadmesh.domain.boxes import Floats, as_boxes, from_rect, iou
from roadmesh.domain.labels import LABEL_OF_TYPE
from roadmesh.pipelines.graph.parameters import Filter, Merge, Parameters
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.topics import DETECTIONS, FRAME_INFO, Record, Topic
from roadmesh.v1 import records_pb2 as pb

_FIRST = Topic("dets.1", pb.ObjectDetectionRecord, framed=True)
_SECOND = Topic("dets.2", pb.ObjectDetectionRecord, framed=True)

Found = pb.ObjectDetectionRecord


class _Choosing(Stage):
    outputs = (DETECTIONS,)
    settings: Parameters

    def parameters(self) -> Mapping[str, object]:
        return self.settings.model_dump(mode="json")

    def process(self, moments: Sequence[Moment]) -> Iterator[Record[Any]]:
        for moment in (moment for moment in moments if moment.is_frame):
            chosen = () if moment.status == pb.FRAME_STATUS_GAP else self._choose(moment)
            yield from (Record(DETECTIONS, f"{moment.time_ms}_{i}", found) for i, found in enumerate(chosen))
            yield DETECTIONS.end_of_frame(moment.time_ms, moment.status)

    @abstractmethod
    def _choose(self, moment: Moment) -> Iterable[Found]: ...


class FilterStage(_Choosing):
    name = "filter"
    version = 1
    inputs = (FRAME_INFO, _FIRST)
    settings: Filter

    def __init__(self, settings: Filter) -> None:
        self.settings = settings
        self._zone = shapely.union_all([shapely.Polygon(corners) for corners in settings.zones])

    def _choose(self, moment: Moment) -> Iterable[Found]:
        info = moment.end_of_frame(FRAME_INFO).value
        return [record.value for record in moment.data(_FIRST) if self._keeps(record.value, info)]

    def _keeps(self, found: Found, info: pb.FrameInfoRecord) -> bool:
        settings, box = self.settings, found.bounding_box
        foot = (box.x + box.width / 2) / info.columns, min((box.y + box.height) / info.rows, 1)
        return (
            (not settings.labels or LABEL_OF_TYPE[found.type] in settings.labels)
            # Or a confidence of 0.9, kept as a float32, would fall short of 0.9.
            and round(found.detection_confidence, 6) >= settings.min_confidence
            and box.width >= settings.min_width_px
            and box.height >= settings.min_height_px
            and (not settings.zones or bool(shapely.intersects_xy(self._zone, *foot)))
        )


class MergeStage(_Choosing):
    name = "merge"
    version = 1
    inputs = (_FIRST, _SECOND)
    settings: Merge

    def __init__(self, settings: Merge) -> None:
        self.settings = settings

    def _choose(self, moment: Moment) -> Iterable[Found]:
        first, second = ([record.value for record in moment.data(topic)] for topic in self.inputs)
        same = iou(_boxes(first), _boxes(second)) >= self.settings.overlap
        if self.settings.keep == "both":
            return [found for found, matches in zip(first, same, strict=True) if matches.any()]
        return first + [found for found, matches in zip(second, same.T, strict=True) if not matches.any()]


def _boxes(detections: Sequence[Found]) -> Floats:
    return as_boxes([from_rect(found.bounding_box) for found in detections])
