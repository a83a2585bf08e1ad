"""Event files: one detection a row, in frame order."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from roadmesh.domain.boxes import Detection
from roadmesh.domain.errors import InputError
from roadmesh.domain.table import Columns, parse_number, read_table

MAX_FRAME = 10**15
"""Doubles hold every whole number up to here."""
MAX_COORDINATE_PX = 10**7

_REQUIRED: Columns = {
    "frame": ("frame number", "frame id"),
    "objectname": ("label", "class"),
    "xmin": ("x1", "left"),
    "ymin": ("y1", "top"),
    "xmax": ("x2", "right"),
    "ymax": ("y2", "bottom"),
}
_OPTIONAL: Columns = {
    "confidence": ("score", "conf"),
    "color": ("colour",),
    "id": ("track id", "object id"),
    "plate": ("license plate", "licence plate"),
    "direction": (),
    "camera": (),
    "zone": ("zones",),
}


@dataclass(frozen=True, slots=True)
class Event:
    frame: int
    detection: Detection
    """Its label is spelt as in the file. Its confidence is 1 where the file gives none."""
    color: str | None = None
    id: str | None = None
    plate: str | None = None
    direction: str | None = None
    camera: str | None = None
    zones: frozenset[str] = frozenset()
    """In lower case."""


def read_events(path: Path) -> Iterator[Event]:
    """Reads as it goes, so a fault is raised when its line is reached."""
    previous = 0
    for line, cells in read_table(path, _REQUIRED, _OPTIONAL):
        try:
            event = _event(cells)
            if event.frame < previous:
                raise InputError(f"frame {event.frame} comes after frame {previous}; sort the rows by frame")
        except InputError as error:
            raise InputError(f"{path}: line {line}: {error}") from None
        previous = event.frame
        yield event


def _event(cells: Mapping[str, str]) -> Event:
    frame = _number(cells, "frame", 0, MAX_FRAME)
    if frame != math.floor(frame):
        raise InputError(f"frame {cells['frame']} is not a whole number")
    if not cells["objectname"]:
        raise InputError("objectname is empty")
    left, right = _span(cells, "xmin", "xmax")
    top, bottom = _span(cells, "ymin", "ymax")
    confidence = _number(cells, "confidence", 0, 1) if cells.get("confidence") else 1.0
    detection = Detection(cells["objectname"], confidence, (left, top, right, bottom))
    # A table with an empty id somewhere is often saved with 7.0 for 7.
    object_id = re.sub(r"^(-?\d+)[.,]0$", r"\1", cells.get("id", ""))
    color, plate, direction, camera = (
        cells.get(n) or None for n in ("color", "plate", "direction", "camera")
    )
    return Event(
        int(frame), detection, color, object_id or None, plate, direction, camera, _zones(cells.get("zone"))
    )


@lru_cache(1024)
def _zones(cell: str | None) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, re.split("[;|]", (cell or "").casefold()))))


def _span(cells: Mapping[str, str], first: str, last: str) -> tuple[float, float]:
    """It may be empty, as detectors give for a box clipped at the picture's border."""
    low, high = (_number(cells, name, -MAX_COORDINATE_PX, MAX_COORDINATE_PX) for name in (first, last))
    if high < low:
        raise InputError(
            f"{last} {cells[last]} is less than {first} {cells[first]}; give a box's corners, not its size"
        )
    return low, high


def _number(cells: Mapping[str, str], column: str, least: int, most: int) -> float:
    try:
        number = parse_number(cells[column])
    except InputError as error:
        raise InputError(f"{column}: {error}") from None
    if not least <= number <= most:
        raise InputError(f"{column} {cells[column]} is out of range ({least:,} to {most:,})")
    return number
