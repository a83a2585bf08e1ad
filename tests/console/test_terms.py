from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.config import Config
from roadmesh.console import times
from roadmesh.console.asking.terms import Terms
from roadmesh.console.login import within_console
from roadmesh.console.sessions import IDLE_S, Session, Sessions
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import parse_time


@given(st.text(min_size=1).map(str.strip).filter(bool))
def test_a_link_gives_back_any_text_and_survives_logging_in(text):
    link = Terms({"plate": text}).link("/trajectory")
    assert dict(parse_qsl(urlsplit(link).query)) == {"plate": text}
    assert within_console(link) == link


@pytest.mark.parametrize(
    "wanted",
    ["//other.invalid", "/\\other.invalid", "https://other.invalid", "/\t/other.invalid", "/area\n", ""],
)
def test_logging_in_leads_nowhere_but_the_console(wanted):
    assert within_console(wanted) == "/"


@pytest.mark.parametrize(
    ("zone", "typed", "begins", "ends"),
    [
        ("Asia/Kolkata", ("2026-03-01T00:00", "2026-03-01T01:00"), "2026-02-28T18:30Z", "2026-02-28T19:30Z"),
        ("Europe/Berlin", ("2026-10-25T02:15", "2026-10-25T02:45"), "2026-10-25T00:15Z", "2026-10-25T01:45Z"),
        ("Asia/Tokyo", ("2026-03-01T00:00Z", "2026-03-02"), "2026-03-01T00:00Z", "2026-03-01T15:00Z"),
    ],
)
def test_a_period_is_by_the_clock_of_its_zone_and_holds_both_of_a_repeated_hour(zone, typed, begins, ends):
    period = Terms({"from": typed[0], "to": typed[1], "tz": zone}).period
    assert (period.from_ms, period.to_ms, period.present) == (parse_time(begins), parse_time(ends), True)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"from": "2026-03-29T02:30", "tz": "Europe/Berlin"}, "the clocks skip"),
        ({"from": "2026-03-02", "to": "2026-03-01"}, "must end after"),
        ({"from": "yesterday"}, "not a date"),
        ({"to": "0001-01-01"}, "out of range"),
        ({"to": "2026-03-01", "tz": "Mars/Olympus"}, "not a time zone"),
        ({"area": "1,2; 3"}, "its corners"),
        ({"area": "5,0,4,1"}, "north of north"),
    ],
)
def test_bad_terms_name_their_cause(values, cause):
    with pytest.raises(InputError, match=cause):
        _ = Terms(values).period, Terms(values).area


def test_a_field_holds_whole_minutes_without_seconds():
    assert [times.typed(ms, "UTC") for ms in (0, 10_000)] == ["1970-01-01T00:00", "1970-01-01T00:00:10"]


def test_an_idle_session_ends():
    sessions, session = Sessions(), Session(key="secret")
    token = sessions.begin(session)
    assert sessions.find(token) is session
    session.used_s -= IDLE_S + 1
    assert sessions.find(token) is None
    assert not session.use()


@pytest.mark.parametrize(
    "section",
    [
        {"tiles": "https://tiles.invalid/{z}/{x}.png"},
        {"tiles": "https://tiles.invalid; script-src */{z}/{x}/{y}"},
        {"tiles": "https://tiles.invalid/{z}/{x}/{y}?key={key}"},
        {"url": "https://console.invalid/roadmesh"},
    ],
)
def test_an_unusable_address_in_the_configuration_is_refused(section):
    with pytest.raises(ValueError, match="should be"):
        Config.model_validate({"console": section})
