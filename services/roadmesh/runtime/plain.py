"""Records as JSON values, spelt as UVAP spells them."""

import base64
import math
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message


def plain(record: Message, with_bytes: bool = True) -> dict[str, Any]:
    """Protobuf's JSON with the protos' own names and with defaults, but 64-bit integers stay numbers.

    Without `with_bytes`, bytes are given as their length.
    """
    values: dict[str, Any] = {}
    fields: Any = record.DESCRIPTOR.fields
    for field in fields:
        value = getattr(record, field.name)
        if field.message_type and field.message_type.GetOptions().map_entry:
            kind = field.message_type.fields_by_name["value"]
            values[field.name] = {key: _one(kind, value[key], with_bytes) for key in sorted(value)}
        elif field.is_repeated:
            values[field.name] = [_one(field, item, with_bytes) for item in value]
        elif not field.has_presence or record.HasField(field.name):
            values[field.name] = _one(field, value, with_bytes)
    return values


def plain_bytes(value: bytes, with_bytes: bool) -> str:
    return base64.b64encode(value).decode() if with_bytes or not value else f"({len(value)} bytes)"


def _one(field: Any, value: Any, with_bytes: bool) -> Any:
    if field.message_type:
        return plain(value, with_bytes)
    if field.enum_type:
        named = field.enum_type.values_by_number.get(value)
        return named.name if named else value
    if isinstance(value, bytes):
        return plain_bytes(value, with_bytes)
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    # Nine digits tell any two floats apart.
    return float(f"{value:.9g}") if field.type == FieldDescriptor.TYPE_FLOAT else value
