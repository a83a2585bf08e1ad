"""Cuts a period into steps by a local clock."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import timedelta, tzinfo
from functools import partial
from itertools import pairwise

from roadmesh.domain.errors import InputError
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.times import moment_of

MAX_STEPS = 20_000

_MINUTES = {"1m": 1, "5m": 5, "15m": 15, "30m": 30, "1h": 60, "1d": 1440, "1w": 10_080}
_DAY_MS = 86_400_000
_SINCE_MONDAY_MS = 3 * _DAY_MS  # 1970 began on a Thursday.
_MS = timedelta(milliseconds=1)


def step_edges(period: Period, step: str, zone: tzinfo) -> list[int]:
    """Rising times, from the period's start to its end.

    A step of up to an hour ends when the clocks change, so a repeated hour is two steps. A day does not.
    """
    if step not in _MINUTES:
        raise InputError(f"{step[:20]!r} is not a step; use one of {', '.join(_MINUTES)}")
    if period.from_ms == ALWAYS.from_ms or period.to_ms == ALWAYS.to_ms:
        raise InputError("a count in steps needs both ends of the period")
    step_ms = _MINUTES[step] * 60_000
    if period.to_ms - period.from_ms > MAX_STEPS * step_ms:
        raise InputError(f"a count may have {MAX_STEPS:,} steps; choose a longer step or a shorter period")
    edges: list[int] = []
    latest = None
    for start, end in pairwise([period.from_ms, *_clock_changes(period, zone), period.to_ms]):
        shift_ms = _offset_ms(zone, start) + _SINCE_MONDAY_MS
        for edge in [start, *range(start + step_ms - (start + shift_ms) % step_ms, end, step_ms)]:
            number = (edge + shift_ms) // step_ms
            if edge < end and (step_ms < _DAY_MS or latest is None or number > latest):
                edges.append(edge)
                latest = number
    return [*edges, period.to_ms]


def _clock_changes(period: Period, zone: tzinfo) -> Iterator[int]:
    """zoneinfo does not list them. No zone has had two in a day."""
    offset_at = partial(_offset_ms, zone)
    for start, end in pairwise([*range(period.from_ms, period.to_ms, _DAY_MS), period.to_ms]):
        if offset_at(start) != (after := offset_at(end)):
            yield start + bisect_left(range(start, end), True, key=lambda ms: offset_at(ms) == after)


def _offset_ms(zone: tzinfo, time_ms: int) -> int:
    try:
        offset = moment_of(time_ms).astimezone(zone).utcoffset()
    except OverflowError:
        raise InputError("a count in steps needs a period between the years 2 and 9998") from None
    return offset // _MS if offset else 0
