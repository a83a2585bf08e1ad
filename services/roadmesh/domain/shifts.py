"""A correction of a clock, as a person writes it."""

import re

from roadmesh.domain.errors import InputError

_UNIT_MS = {"ms": 1, "d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1000}
_PART = re.compile(rf"([0-9]{{1,10}}(?:\.[0-9]{{1,6}})?)({'|'.join(_UNIT_MS)})")


def parse_shift(text: str) -> int:
    """Milliseconds, from text such as `-1h30m`."""
    compact = "".join(text.lower().split()).replace("\N{MINUS SIGN}", "-")
    body = compact[1:] if compact.startswith(("+", "-")) else compact
    parts = _PART.findall(body)
    if not 0 < len(parts) <= len(_UNIT_MS) or "".join(map("".join, parts)) != body:
        raise InputError(f"{text!r} is not a shift, such as -1h, 90s or 2d3h15m")
    length_ms = round(sum(float(number) * _UNIT_MS[unit] for number, unit in parts))
    return -length_ms if compact.startswith("-") else length_ms
