"""Instants. Inside roadmesh they are UTC milliseconds since 1970."""

import time
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from roadmesh.domain.errors import InputError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MS = timedelta(milliseconds=1)


def parse_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone; use a name such as Europe/Berlin or UTC") from None


def to_ms(moment: datetime, zone: tzinfo | None = None) -> int:
    """A time with no offset is read in `zone`, and is refused where that does not settle it."""
    if moment.tzinfo is None:
        if zone is None:
            raise InputError(f"{moment.isoformat()} has no UTC offset; say its zone with --timezone")
        local = moment.replace(tzinfo=zone)
        if local.utcoffset() != local.replace(fold=1).utcoffset():
            raise InputError(
                f"{moment.isoformat()} is skipped or repeated when the clocks change in {zone}; "
                "give its UTC offset"
            )
        moment = local
    return (moment - _EPOCH) // _MS


def parse_time(text: str, zone: tzinfo | None = None) -> int:
    """Reads ISO 8601."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise InputError(f"{text!r} is not an ISO 8601 time, such as 2026-03-01T08:30:00Z") from None
    return to_ms(moment, zone)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def moment_of(time_ms: int) -> datetime:
    """In UTC."""
    return _EPOCH + time_ms * _MS


def format_time(time_ms: int) -> str:
    return moment_of(time_ms).isoformat(timespec="milliseconds").replace("+00:00", "Z")
