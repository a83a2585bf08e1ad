"""When an entry ends, as a person or a spreadsheet writes it."""

import re
from datetime import UTC, datetime, time, tzinfo

from roadmesh.domain.dates import DateOrder, is_bare_date, parse_stamp
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import moment_of, now_ms, to_ms

LATEST_MS = to_ms(datetime(9999, 12, 30, tzinfo=UTC))
"""Databases write "never" as the last day of 9999, whose end no zone could show."""

_DAY_MS = 86_400_000
# A lone "m" could be minutes or months.
_UNIT_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30, "y": 365}
_LENGTH = re.compile(r"(\d{1,5}) ?(h|hours?|d|days?|w|weeks?|months?|y|years?)", re.IGNORECASE)
_WHOLE_DAY = re.compile(r"\d{5}|\d{8}")  # A spreadsheet's serial number, or 20270301.


def parse_expiry(
    text: str, zone: tzinfo | None, order: DateOrder | None = None, from_ms: int | None = None
) -> int:
    """A length such as `90d`, from now; a time; or a date, which lasts through that day, by default UTC's."""
    text = " ".join(text.split())
    if length := _LENGTH.fullmatch(text):
        length_ms = round(int(length[1]) * _UNIT_DAYS[length[2][0].lower()] * _DAY_MS)
        return min((now_ms() if from_ms is None else from_ms) + length_ms, LATEST_MS)
    try:
        utc_ms = parse_stamp(text, UTC, order)
    except InputError:
        read_as = f" in {order} order" if order else ""
        raise InputError(
            f"{text[:60]!r} is not an expiry{read_as}; write a date or a length, such as 2027-03-01 or 90d"
        ) from None
    if utc_ms >= LATEST_MS - _DAY_MS:
        return LATEST_MS
    if is_bare_date(text) or _WHOLE_DAY.fullmatch(text):
        return to_ms(datetime.combine(moment_of(utc_ms + _DAY_MS).date(), time(), zone or UTC))
    return parse_stamp(text, zone, order)
