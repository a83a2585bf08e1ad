"""What a GPS file holds, whatever its format."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

DAY_MS = 86_400_000

Format = Literal["GPX", "NMEA", "DJI SRT"]


@dataclass(frozen=True, slots=True)
class Fix:
    lat: float
    lon: float
    # As written, so it may have no zone. None where the file has no clock or no date.
    clock: datetime | None = None
    # In a DJI SRT, from the video's first frame. In NMEA with no date, from the log's first midnight (UTC).
    offset_ms: int | None = None
    # Where a drone's gimbal looks, clockwise from north.
    yaw_deg: float | None = None


@dataclass(frozen=True)
class GpsLog:
    format: Format
    # In the file's order.
    fixes: tuple[Fix, ...]
    # When the logging began, which may be well before the first fix.
    began: datetime | None = None
    notes: tuple[str, ...] = ()
