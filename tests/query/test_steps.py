import random
from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from roadmesh.domain.period import Period
from roadmesh.domain.steps import step_edges
from roadmesh.domain.times import parse_time

CHANGES = {
    "Europe/Berlin": ["2026-03-29", "2026-10-25"],
    "Australia/Lord_Howe": ["2026-04-04", "2026-10-03"],
    "Asia/Kathmandu": ["1985-12-31", "2026-06-01"],
    "America/Havana": ["2026-03-08", "2026-11-01"],
    "America/Santiago": ["2026-04-05", "2026-09-06"],
    "Pacific/Apia": ["2011-12-30"],
    "Asia/Kolkata": ["1969-12-31"],
}


def minutes(zone, start, end, step):
    period = Period(parse_time(start, ZoneInfo(zone)), parse_time(end, ZoneInfo(zone)))
    return [(b - a) / 60_000 for a, b in pairwise(step_edges(period, step, ZoneInfo(zone)))]


@pytest.mark.parametrize(
    ("zone", "start", "end", "step", "expected"),
    [
        ("Europe/Berlin", "2026-03-28", "2026-03-31", "1d", [1440, 23 * 60, 1440]),
        ("Europe/Berlin", "2026-10-24", "2026-10-27", "1d", [1440, 25 * 60, 1440]),
        ("Europe/Berlin", "2026-10-25", "2026-10-26", "1h", [60] * 25),
        ("Europe/Berlin", "2026-10-18", "2026-10-27", "1w", [1440, 7 * 1440 + 60, 1440]),
        ("Australia/Lord_Howe", "2026-04-05T01:00", "2026-04-05T03:00", "1h", [60, 30, 60]),
        ("Australia/Lord_Howe", "2026-10-04T01:00", "2026-10-04T04:00", "1h", [60, 30, 60]),
        ("Asia/Kathmandu", "2026-06-01T00:00Z", "2026-06-01T02:00Z", "1h", [15, 60, 45]),
        ("Pacific/Apia", "2011-12-29", "2012-01-01", "1d", [1440, 1440]),
        # Its clocks went back from 00:01 to 23:01, so the date did too.
        ("America/St_Johns", "2010-11-06", "2010-11-08", "1d", [1440, 25 * 60]),
        ("UTC", "2026-01-01", "2026-01-01", "1h", []),
    ],
)
def test_steps_follow_the_local_clock(zone, start, end, step, expected):
    assert minutes(zone, start, end, step) == expected


@pytest.mark.parametrize("zone", CHANGES)
def test_step_begins_wherever_a_watched_clock_shows_a_new_one(zone):
    rng = random.Random(zone)
    names = {
        "15m": lambda t: (t.date(), t.hour, t.minute // 15, t.utcoffset()),
        "1h": lambda t: (t.date(), t.hour, t.utcoffset()),
        "1d": lambda t: t.date(),
        "1w": lambda t: t.isocalendar()[:2],
    }
    for day in CHANGES[zone]:
        start = parse_time(day, UTC) - rng.randrange(3000) * 60_000
        ticks = range(start, start + 6000 * 60_000, 60_000)
        clock = [(ms, datetime.fromtimestamp(ms / 1000, ZoneInfo(zone))) for ms in ticks]
        for step, name in names.items():
            inner = [ms for (_, before), (ms, now) in pairwise(clock) if name(before) != name(now)]
            assert step_edges(Period(start, ticks.stop), step, ZoneInfo(zone)) == [start, *inner, ticks.stop]
