"""Positions as tables spell them."""

import re

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_position
from roadmesh.domain.table import parse_number

_DEGREES = r"([-+−]?\d{1,12}(?:\.\d{1,40})?)"
_LON_FIRST = (
    re.compile(rf"POINT\s*Z?M?\s*\(+\s*{_DEGREES}\s+{_DEGREES}[^(),]*\)+$", re.IGNORECASE),  # WKT
    re.compile(rf"""coordinates["']\s*:\s*\[+\s*{_DEGREES}\s*,\s*{_DEGREES}"""),  # GeoJSON
)
# Bare numbers need their decimals, or the street corner "5, 12" would be a position.
_DECIMAL = r"([-+−]?\d{1,12}\.\d{1,40})°?"
_LAT_FIRST = (
    re.compile(rf"\(\s*{_DEGREES}°?\s*,\s*{_DEGREES}°?\s*\)$"),  # It may follow an address.
    re.compile(rf"^{_DECIMAL}(?:\s*[,;]\s*|\s+){_DECIMAL}$"),
)


def find_point(text: str) -> tuple[float, float] | None:
    """The latitude and longitude in `(LAT, LON)`, a WKT point or a GeoJSON point. None for other text."""
    for pattern in (*_LON_FIRST, *_LAT_FIRST):
        if found := pattern.search(text):
            first, second = map(parse_number, found.groups())
            return check_position(second, first) if pattern in _LON_FIRST else check_position(first, second)
    return None


def parse_degrees(text: str, hemispheres: str) -> float:
    """Reads -33.9, or 33.9° S if `hemispheres` is "NS"."""
    number, sign = text.upper(), 1
    if number[:1].isdigit() and number[-1] in hemispheres:
        number, sign = number[:-1], 1 if number[-1] == hemispheres[0] else -1
    try:
        return sign * parse_number(number.rstrip("° ")) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
    except InputError:
        raise InputError(f"{text!r} is not in decimal degrees") from None
