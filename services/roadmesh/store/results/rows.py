"""Stored records as users read them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message

from roadmesh.domain.labels import LABEL_OF_TYPE
from roadmesh.domain.revisions import sighting_of
from roadmesh.domain.sighting import sighting_row
from roadmesh.domain.times import format_time
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.plugins_pb2 import ValueRecord
from roadmesh.v1.stored_results_pb2 import StoredChunk

SIGHTINGS, OBJECTS = "sightings", "objects"
ANONYMOUS: dict[str, type[Message]] = {
    "frameinfo": pb.FrameInfoRecord,
    "detections": pb.ObjectDetectionRecord,
    "tracks": pb.TrackChangeRecord,
}
"""The types that can hold no plate."""
_SCHEMAS: dict[str, type[Message]] = ANONYMOUS | {SIGHTINGS: pb.SightingRecord, OBJECTS: pb.ObjectsRecord}
_ONLY_IN_SEARCHES = ("final", "amended", "corrected")


@dataclass(frozen=True)
class Row:
    offset: int
    camera: str
    time_ms: int
    node: str
    type: str
    key: str
    value: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        about = {"time": format_time(self.time_ms), "camera": self.camera, "node": self.node}
        return about | {"type": self.type, "key": self.key, "value": self.value}


def record_of(item: StoredChunk.Item) -> Any:
    return _SCHEMAS.get(item.type, ValueRecord).FromString(item.value)


def values_of(item: StoredChunk.Item, camera: str) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """The time, key and fields of each row that it gives."""
    record = record_of(item)
    if isinstance(record, pb.ObjectsRecord):
        yield from ((item.time_ms, found.id, _object(found)) for found in record.objects)
    elif isinstance(record, pb.FrameInfoRecord):
        if record.marker.kind == pb.Marker.KIND_END_OF_FRAME:
            yield item.time_ms, item.key, _frame(record)
    elif record.HasField("marker"):
        return
    elif isinstance(record, pb.SightingRecord):
        row = sighting_row(sighting_of(record, camera))
        yield record.first_seen_ms, item.key, {k: v for k, v in row.items() if k not in _ONLY_IN_SEARCHES}
    elif isinstance(record, pb.ObjectDetectionRecord):
        yield item.time_ms, item.key, _detection(record)
    elif isinstance(record, pb.TrackChangeRecord):
        yield item.time_ms, item.key, _track(item.key, record)
    else:
        value = json.loads(record.json)
        yield item.time_ms, item.key, value if isinstance(value, dict) else {"value": value}


def _frame(info: pb.FrameInfoRecord) -> dict[str, Any]:
    status = pb.FrameStatus.Name(info.marker.status).removeprefix("FRAME_STATUS_").lower()
    return {"status": status, "width": info.columns, "height": info.rows, "camera_moving": info.view_moving}


def _detection(found: pb.ObjectDetectionRecord | pb.ObjectsRecord.Object) -> dict[str, Any]:
    box = found.bounding_box
    return {
        "label": LABEL_OF_TYPE.get(found.type),
        "confidence": round(found.detection_confidence, 3),
        "box": [box.x, box.y, box.width, box.height],
    }


def _object(found: pb.ObjectsRecord.Object) -> dict[str, Any]:
    texts = {
        name: getattr(found, name) or None for name in ("plate", "color", "direction", "heading", "sighting")
    }
    return {"id": found.id} | _detection(found) | texts | {"faint": found.faint}


def _track(key: str, change: pb.TrackChangeRecord) -> dict[str, Any]:
    return {
        "id": key,
        "detection": change.detection_key or None,
        "centre": None if change.end_of_track else [change.point.x, change.point.y],
        "confirmed": change.confirmed,
        "ended": change.end_of_track,
    }
