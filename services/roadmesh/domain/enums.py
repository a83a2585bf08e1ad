"""The protos' enums, as people read them."""

from typing import Any


def enum_word(enum: Any, value: int) -> str:
    """REASON_NOT_RECORDED is `not recorded`. A value from a newer release is `unknown`."""
    if value not in enum.DESCRIPTOR.values_by_number:
        return "unknown"
    return str(enum.Name(value)).partition("_")[2].lower().replace("_", " ")
