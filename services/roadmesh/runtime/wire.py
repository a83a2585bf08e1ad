"""Records to bytes and back. Pixels travel as JPEG."""

from typing import Any

import cv2
import numpy as np
from google.protobuf.message import DecodeError

from roadmesh.runtime.log import Entry
from roadmesh.runtime.topics import DEAD_LETTERS, FRAMES, Record
from roadmesh.v1 import records_pb2 as pb

_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95]


def encode(record: Record[Any]) -> Entry:
    value = record.value
    if record.pixels is not None:
        jpeg = cv2.imencode(".jpg", record.pixels[:], _JPEG)[1].tobytes()  # A DeviceFrame's slice is a copy.
        value = pb.FrameRecord(jpeg=jpeg, time_ms=value.time_ms, marker=value.marker)
    return Entry(record.topic, record.key, value.SerializeToString(), record.offset)


def decode(entry: Entry) -> Record[Any]:
    """An entry that is not a record of its topic comes back as a dead letter."""
    try:
        value = entry.topic.schema.FromString(entry.value)
    except DecodeError as error:
        return dead_letter(entry, "runtime", f"not a {entry.topic.schema.__name__}: {error}", 0)
    pixels = None
    if entry.topic is FRAMES and value.jpeg:
        pixels = cv2.imdecode(np.frombuffer(value.jpeg, np.uint8), cv2.IMREAD_COLOR)
        if pixels is None:
            return dead_letter(entry, "runtime", "the frame is not a JPEG", value.time_ms)
        value.ClearField("jpeg")
    return Record(entry.topic, entry.key, value, pixels, entry.offset)


def dead_letter(entry: Entry, stage: str, reason: str, time_ms: int) -> Record[pb.DeadLetterRecord]:
    letter = pb.DeadLetterRecord(
        stage=stage, reason=reason, topic=entry.topic.data_name, value=entry.value, time_ms=time_ms
    )
    return Record(DEAD_LETTERS, entry.key, letter, offset=entry.offset)
