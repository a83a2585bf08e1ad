"""Dates and times as spreadsheets and other plate readers save them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import to_ms

DateOrder = Literal["dmy", "mdy"]

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_STAMP = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]?\s+)?
    (?P<a>\d{1,4}|[a-z]{3,9})(?P<mark>[-/.\s])\s*(?P<b>\d{1,2}|[a-z]{3,9})[-/.,\s]+(?P<c>\d{4}|\d{1,2})
    (?:(?:[,\s]+(?:at\s+)?|t)(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?
    \s*(?:(?P<half>[ap])\.?m\.?)?
    \s*(?P<utc>z|utc|gmt)?\s*(?:(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:[0-5]\d)?")
_UNIX = re.compile(r"(?P<s>\d{9,10})(?:[.,](?P<fraction>\d+))?|(?P<ms>\d{12,13})")
_SERIAL = re.compile(r"[3-7]\d{4}([.,]\d+)?")  # The years 1982 to 2119.
_SERIAL_START = datetime.fromisoformat("1899-12-30")
_PRINTABLE_MS = range(to_ms(datetime.min.replace(tzinfo=UTC)), to_ms(datetime.max.replace(tzinfo=UTC)))


class DateEvidence:
    """What a file's own dates show of their order: 21/05/2024 can only be day first."""

    def __init__(self) -> None:
        self._shown: set[DateOrder] = set()
        self._doubtful: re.Match[str] | None = None

    def add(self, text: str) -> None:
        stamp = _STAMP.fullmatch(text)
        if not (stamp and _is_year_last_in_figures(stamp)):
            return
        a, b = int(stamp["a"]), int(stamp["b"])
        if 1 <= min(a, b) <= 12 < max(a, b) <= 31:
            self._shown.add("dmy" if a > 12 else "mdy")
        elif 1 <= min(a, b) < max(a, b) <= 12 and (self._doubtful is None or stamp["mark"] != "."):
            self._doubtful = stamp

    def order(self) -> DateOrder | None:
        """Raises InputError if some date, such as 01/02/2024, needs an order that is not settled."""
        if len(self._shown) == 1:
            return next(iter(self._shown))
        if self._doubtful is None:
            return None
        if not self._shown and self._doubtful["mark"] == ".":  # With dots, the day comes first everywhere.
            return "dmy"
        raise InputError(
            f"{self._doubtful[0]!r} could be day/month or month/day; say which with --date-order dmy or mdy"
        )


def parse_stamp(text: str, zone: tzinfo | None, order: DateOrder | None) -> int:
    """UTC milliseconds. `order` comes from the user or from `DateEvidence`."""
    if unix := _UNIX.fullmatch(text):
        return int(unix["ms"] or unix["s"] + (unix["fraction"] or "").ljust(3, "0")[:3])
    try:
        time_ms = to_ms(_moment(text, order), zone)
    except (ValueError, OverflowError):
        time_ms = None
    if time_ms is None or time_ms not in _PRINTABLE_MS:
        read_as = f" in {order} order" if order else ""
        raise InputError(f"{text!r} is not a date and time{read_as}; write it as 2026-03-01T08:30:00Z")
    return time_ms


def is_bare_date(text: str) -> bool:
    stamp = _STAMP.fullmatch(text)
    return stamp is not None and stamp["hour"] is None


def _moment(text: str, order: DateOrder | None) -> datetime:
    if _ISO.fullmatch(text):  # The usual case, and several times quicker this way.
        return datetime.fromisoformat(text)
    if _SERIAL.fullmatch(text):
        # Spreadsheets save days to a few decimals, so anything finer than a second is rounding.
        return _SERIAL_START + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    stamp = _STAMP.fullmatch(text)
    if stamp is None:
        return datetime.fromisoformat(text.upper())
    year, month, day = _date(stamp, order)
    hour = int(stamp["hour"] or 0)
    if stamp["half"]:
        if hour > 12:
            raise ValueError(text)
        hour = hour % 12 + (12 if stamp["half"].lower() == "p" else 0)
    offset = "Z" if stamp["utc"] else ""
    if stamp["sign"]:
        offset = f"{stamp['sign']}{int(stamp['hours']):02}:{stamp['minutes'] or '00'}"
    clock = f"{hour:02}:{stamp['minute'] or '00'}:{stamp['second'] or '00'}"
    return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{clock}{offset}")


def _date(stamp: re.Match[str], order: DateOrder | None) -> tuple[int, int, int]:
    a, b, c = stamp["a"], stamp["b"], stamp["c"]
    if a.isdigit() and len(a) == 4:
        return int(a), _month(b), int(c)
    if len(c) == 1:
        raise ValueError(c)
    year = int(c) if len(c) == 4 else 1969 + (int(c) - 69) % 100
    if _is_year_last_in_figures(stamp):
        month_first = order == "mdy" if order else int(b) > 12
    else:
        month_first = a.isalpha()
    return (year, _month(a), int(b)) if month_first else (year, _month(b), int(a))


def _month(text: str) -> int:
    if text.isdigit():
        return int(text)
    return [name[: len(text)] for name in _MONTHS].index(text.lower()) + 1


def _is_year_last_in_figures(stamp: re.Match[str]) -> bool:
    return len(stamp["a"]) <= 2 and stamp["b"].isdigit()
