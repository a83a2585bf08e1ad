"""What a GPS file holds, whatever its format."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

DAY_MS = 86_400_000
MAX_GPS_BYTES = 100_000_000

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
    # For NMEA inside a video: how long that has run at the first fix, most likely and at the other extreme.
    lead_ms: tuple[int, int] | None = None


def assumed_clock(clock: datetime, assume: Collection[str]) -> datetime:
    """An offset other than zero was meant, and stays."""
    if "gps-local" in assume and not clock.utcoffset():
        return clock.replace(tzinfo=None)
    return clock.replace(tzinfo=UTC) if "gps-utc" in assume and clock.tzinfo is None else clock
