"""What is read from topics."""

import json
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Proto

from roadmesh.domain.cameras import without_password
from roadmesh.runtime.kafka.messages import Message
from roadmesh.v1 import alerts_pb2, mesh_pb2, records_pb2


@dataclass(frozen=True)
class TopicRecord:
    topic: str
    partition: int
    offset: int
    key: str
    camera: str | None
    stream: str | None
    lineage: str | None
    value: Any
    """A protobuf message, or a `.json` topic's value. None for a deleted key, and bytes with an `error`."""
    error: str | None = None
    """Why it could not be read."""


def received(message: Message, schema: type[Proto] | None) -> TopicRecord:
    *_, name, form = message.topic.split(".")
    for known in (records_pb2, mesh_pb2, alerts_pb2):
        schema = schema or getattr(known, name, None)
    value: Any = message.value
    error = None
    try:
        if value is not None and form == "json":
            value = json.loads(value)
        elif value is not None and isinstance(schema, type) and issubclass(schema, Proto):
            value = schema.FromString(value)
        elif value is not None:
            error = f"the schema {name} is unknown"
    except (DecodeError, ValueError, RecursionError):
        error = "not JSON" if form == "json" else f"not a {name}"
    if isinstance(value, mesh_pb2.CameraRecord):
        value.url = without_password(value.url)
    elif error and schema is mesh_pb2.CameraRecord:
        value = b""  # It may hold a password.
    camera, stream, lineage = map(message.headers.get, ("camera", "stream", "lineage"))
    return TopicRecord(
        message.topic, message.partition, message.offset, message.key, camera, stream, lineage, value, error
    )
