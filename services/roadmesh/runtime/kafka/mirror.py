"""Copies of records for UVAP's consumers, which read JSON."""

import json
import time
from dataclasses import replace
from typing import Any

from google.protobuf.message import DecodeError

from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.plain import plain
from roadmesh.runtime.topics import DETECTIONS, FRAME_INFO, Topic

# Brokers expire by the timestamp, and refuse one that is over an hour ahead.
_OLDEST_MS, _NEWEST_MS = -24 * 3_600_000, 600_000


def mirrored(message: Message, topic: Topic[Any]) -> Message | None:
    """For the `.json` topic of the same name. None for a marker that such a consumer would take for data."""
    try:
        record = topic.schema.FromString(message.value or b"")
    except DecodeError:
        return None
    if record.HasField("marker"):
        if topic is DETECTIONS:
            record.end_of_frame = True  # UVAP's only record of progress.
        elif not (topic is FRAME_INFO and record.columns):
            return None
    is_recent = _OLDEST_MS < record.time_ms - time.time() * 1000 < _NEWEST_MS
    return replace(
        message,
        topic=f"{message.topic.removesuffix('.proto')}.json",
        value=json.dumps(plain(record), separators=(",", ":")).encode(),
        timestamp_ms=record.time_ms if is_recent else None,
    )
