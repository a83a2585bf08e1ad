from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.dates import DateEvidence, parse_stamp
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time, to_ms

BERLIN = ZoneInfo("Europe/Berlin")


def order_of(*texts):
    evidence = DateEvidence()
    for text in texts:
        evidence.add(text)
    return evidence.order()


@pytest.mark.parametrize(
    "text",
    [
        *("2008-05-21T13:30:00+02:00", "2008-05-21 13:30", "2008-05-21 11:30:00 UTC", "20080521T113000Z"),
        *("2008/5/21 13:30", "21.05.2008 13:30:00", "21/05/08 13.30", "5/21/2008, 1:30:00 PM"),
        *("05/21/2008 04:30:00 AM -0700", "21-May-2008 13:30", "May 21, 2008 at 5:00 p.m. GMT+5:30"),
        *("Wed, 21 May 2008 11:30:00 GMT", "1211369400", "1211369400000", "1211369400.0", "39589,5625"),
    ],
)
def test_spellings_of_one_instant_agree(text):
    assert format_time(parse_stamp(text, BERLIN, order_of(text))) == "2008-05-21T11:30:00.000Z"


@given(
    st.datetimes(datetime.fromisoformat("1969-01-01"), datetime.fromisoformat("2068-12-31")),
    st.sampled_from([("%d/%m/%Y %H:%M:%S", "dmy"), ("%m/%d/%y %I:%M:%S %p", "mdy"), ("%d %B %Y %X", "mdy")]),
)
def test_any_moment_is_read_back(moment, form):
    pattern, order = form
    assert parse_stamp(moment.strftime(pattern), UTC, order) == to_ms(moment.replace(microsecond=0), UTC)


@pytest.mark.parametrize(
    "text",
    [
        "soon",
        "13:30",
        "42",
        "2008-02-30 10:00",
        "31/31/2008 10:00",
        "21 Moo 2008",
        "5/21/2008 13:30 PM",
        "2008-05-21 13:30 PST",
        "2008-05-21 25:00",
        "0001-01-01T00:00:00+01:00",
    ],
)
def test_what_is_no_time_is_refused(text):
    with pytest.raises(InputError, match="not a date and time"):
        parse_stamp(text, UTC, None)


@given(st.text("0123456789-/.: TZ+,apmMay", max_size=26))
def test_any_text_gives_a_printable_time_or_a_message(text):
    try:
        assert format_time(parse_stamp(text, BERLIN, "dmy")).endswith("Z")
    except InputError as error:
        assert repr(text) in str(error) or "clocks change" in str(error)


def test_one_telling_date_settles_the_others():
    assert order_of("01/02/2024 10:00", "13/02/2024 10:00") == "dmy"
    assert order_of("01/02/2024 10:00", "01/13/2024 10:00", "45/01/2024 10:00") == "mdy"
    assert order_of("01.02.2024 10:00") == "dmy"
    assert order_of("03/03/2024 10:00", "2024-01-02 10:00") is None


@pytest.mark.parametrize("others", [[], ["13/02/2024", "02/13/2024"], ["03.04.2024"]])
def test_unsettled_order_is_refused(others):
    with pytest.raises(InputError, match=r"'01/02/2024'.*--date-order"):
        order_of("01/02/2024", *others)
