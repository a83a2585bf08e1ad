"""Records to the JSON that a plug-in reads, and its output to records."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from roadmesh.domain.boxes import to_rect
from roadmesh.domain.labels import LABEL_OF_TYPE, TYPE_OF_LABEL
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import DETECTIONS, FRAME_INFO, FRAMES, OBJECTS, TRACKS, Record, Topic
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.plugins_pb2 import ValueRecord

BUILT_IN: dict[str, Topic[Any]] = {
    "frames": FRAMES,
    "frameinfo": FRAME_INFO,
    "detections": DETECTIONS,
    "tracks": TRACKS,
    "objects": OBJECTS,
}


def values_topic(data_name: str) -> Topic[ValueRecord]:
    return Topic(data_name, ValueRecord, framed=True)


def frame_of(info: pb.FrameInfoRecord) -> dict[str, Any]:
    return {
        "width": info.columns,
        "height": info.rows,
        "at": (info.position.lat, info.position.lon) if info.HasField("position") else None,
        "camera_moving": info.view_moving,
    }


def items_of(moment: Moment, topic: Topic[Any]) -> list[Any]:
    if topic.schema is pb.ObjectsRecord:
        frames = (record.value for record in moment.records if record.topic is topic)
        return [_object(found) for frame in frames for found in frame.objects if not found.faint]
    if topic.schema is pb.ObjectDetectionRecord:
        return [_detection(record.value) for record in moment.data(topic)]
    if topic.schema is pb.TrackChangeRecord:
        return [_track(record) for record in moment.data(topic)]
    return [json.loads(record.value.json) for record in moment.data(topic)]


def records_of(values: Sequence[str], kind: str, topic: Topic[Any], time_ms: int) -> Iterator[Record[Any]]:
    for index, text in enumerate(values):
        value: Any
        if topic.schema is pb.ObjectDetectionRecord:
            found = json.loads(text)
            x, y, width, height = found["box"]
            value = pb.ObjectDetectionRecord(
                type=TYPE_OF_LABEL[found["label"]],
                bounding_box=to_rect((x, y, x + width, y + height)),
                detection_confidence=found["confidence"],
                time_ms=time_ms,
            )
        else:
            value = ValueRecord(type=kind, json=text, time_ms=time_ms)
        yield Record(topic, f"{time_ms}_{index}", value)


def _detection(found: pb.ObjectDetectionRecord | pb.ObjectsRecord.Object) -> dict[str, Any]:
    box = found.bounding_box
    return {
        "label": LABEL_OF_TYPE[found.type],
        # Or a confidence of 0.9, kept as a float32, would fall short of a threshold of 0.9.
        "confidence": round(found.detection_confidence, 6),
        "box": (box.x, box.y, box.width, box.height),
    }


def _object(found: pb.ObjectsRecord.Object) -> dict[str, Any]:
    texts = ("id", "plate", "color", "direction", "heading", "sighting")
    return _detection(found) | {name: getattr(found, name) or None for name in texts}


def _track(record: Record[pb.TrackChangeRecord]) -> dict[str, Any]:
    change = record.value
    if change.end_of_track:
        return {"id": record.key, "ended": True}
    return {
        "id": record.key,
        "centre": (change.point.x, change.point.y),
        "detection": int(change.detection_key.rpartition("_")[2]),
        "confirmed": change.confirmed,
    }
