"""Times as people read and type them: by the clock of a named zone."""

import re
from datetime import date, datetime, time

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import moment_of, parse_time, parse_zone, to_ms

_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")


def local(time_ms: int, zone: str) -> datetime:
    return moment_of(time_ms).astimezone(parse_zone(zone))


def shown(time_ms: int, zone: str) -> str:
    """With the zone's abbreviation, which tells apart the two 02:30s of an autumn night."""
    return local(time_ms, zone).strftime("%Y-%m-%d %H:%M:%S %Z")


def shown_end(time_ms: int, zone: str) -> str:
    """An expiry given as a day is kept as the next midnight, which would read as a day late."""
    if local(time_ms, zone).time() != time():
        return shown(time_ms, zone)
    return local(time_ms - 1, zone).strftime("at the end of %Y-%m-%d %Z")


def shown_in(text: str, zone: str) -> str:
    """A service's sentence, with its UTC times as the rest of the page has them."""
    return _INSTANT.sub(lambda found: shown(parse_time(found[0]), zone), text)


def typed(time_ms: int, zone: str) -> str:
    """As a datetime-local field holds it."""
    return local(time_ms, zone).replace(tzinfo=None).isoformat(timespec="seconds").removesuffix(":00")


def read(text: str, zone: str, is_end: bool = False) -> int:
    """The field has no room for an offset, so a period takes in both passes of a repeated hour."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise InputError(f"{text!r} is not a date and time, such as 2026-03-01T08:30") from None
    if not 1 < moment.year < 9999:
        raise InputError(f"the year {moment.year} is out of range")
    if moment.tzinfo:
        return to_ms(moment)
    time_ms = to_ms(moment.replace(tzinfo=parse_zone(zone), fold=is_end))
    if local(time_ms, zone).replace(tzinfo=None, microsecond=0) != moment.replace(microsecond=0):
        raise InputError(f"the clocks skip {moment:%Y-%m-%d %H:%M} in {zone}; choose another time")
    return time_ms


def day_start_ms(day: date, zone: str) -> int:
    """Also where the clocks skip midnight."""
    return to_ms(datetime.combine(day, time(), parse_zone(zone)))


def duration(seconds: float) -> str:
    whole = round(seconds)
    for large, large_name, small, small_name in (
        (86400, "d", 3600, "h"),
        (3600, "h", 60, "min"),
        (60, "min", 1, "s"),
    ):
        if whole >= large:
            rest = whole % large // small
            return f"{whole // large:,} {large_name}" + (f" {rest} {small_name}" if rest else "")
    return f"{round(seconds, 1):g} s"
