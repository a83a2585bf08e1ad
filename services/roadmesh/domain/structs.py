"""Protobuf's Struct as plain JSON values."""

import math
from typing import Any

from google.protobuf.struct_pb2 import Struct, Value


def plain(struct: Struct) -> dict[str, Any]:
    return {name: _plain(part) for name, part in sorted(struct.fields.items())}


def _plain(value: Value) -> Any:
    match value.WhichOneof("kind"):
        case "struct_value":
            return plain(value.struct_value)
        case "list_value":
            return [_plain(part) for part in value.list_value.values]
        case "number_value":
            return plain_number(value.number_value)
        case "string_value":
            return value.string_value
        case "bool_value":
            return value.bool_value
    return None


def plain_number(number: float) -> float | None:
    """Protobuf makes a count a double, and JSON has no infinity."""
    return None if not math.isfinite(number) else int(number) if number.is_integer() else number
