import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time, parse_time, parse_zone

BERLIN = parse_zone("Europe/Berlin")


@given(st.integers(-(10**13), 10**14))
def test_printed_time_reads_back_to_the_millisecond(time_ms):
    assert parse_time(format_time(time_ms)) == time_ms


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2026-01-15 09:30", "2026-01-15T08:30:00.000Z"),
        ("2026-07-15T09:30", "2026-07-15T07:30:00.000Z"),
        ("2026-07-15T09:30+05:45", "2026-07-15T03:45:00.000Z"),
        (" 1969-12-31t23:59:59.999z ", "1969-12-31T23:59:59.999Z"),
    ],
)
def test_zone_applies_only_where_there_is_no_offset(text, utc):
    assert format_time(parse_time(text, BERLIN)) == utc


@pytest.mark.parametrize(
    ("text", "zone", "cause"),
    [
        ("2026-01-15T09:30", None, "--timezone"),
        ("2026-03-29T02:30", BERLIN, "clocks change"),
        ("2026-10-25T02:30", BERLIN, "clocks change"),
        ("yesterday", BERLIN, "ISO 8601"),
    ],
)
def test_time_that_names_no_one_instant_is_refused(text, zone, cause):
    with pytest.raises(InputError, match=cause):
        parse_time(text, zone)


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "Europe"])
def test_unknown_zone_is_refused(name):
    with pytest.raises(InputError, match="not a time zone"):
        parse_zone(name)
