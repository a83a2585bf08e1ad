import io
from datetime import UTC, date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.errors import InputError
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.times import format_time, parse_time, parse_zone
from roadmesh.watch.lists.cells import plate_cell
from roadmesh.watch.lists.expiry import LATEST_MS, parse_expiry
from roadmesh.watch.lists.sheet import Reading, read_entries
from tests.watch.lists.filling import entry

BERLIN = parse_zone("Europe/Berlin")
CLEAN = [
    entry("AB 123", "Unit 4", "stolen, armed", parse_time("2031-03-22T00:00Z")),
    entry("0012", "Müller", "fines", parse_time("2031-04-06T00:00Z")),
]
DEFAULTS = {"owner": "ann", "reason": "case 7", "expires_ms": 5}


def read(text, **reading):
    rejections = []
    file = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8-sig", newline="")
    entries = list(read_entries(file, Reading(**reading), lambda *rejection: rejections.append(rejection)))
    return entries, rejections


@pytest.mark.parametrize(
    "text",
    [
        'plate,owner,reason,expires\nAB 123,Unit 4,"stolen, armed",2031-03-21\n0012,Müller,fines,2031-04-05',
        "\ufeffHot list, week 9\r\n\r\nValid until;VRM;Reason;Officer;Make\r\n"
        "21.03.2031; AB 123 ;stolen, armed;Unit 4;VW\r\n;;;;\r\n05.04.2031;0012;fines;Müller;\r\n",
        'LICENSE_PLATE\tOWNER\tNOTES\tEXPIRATION DATE\nAB 123\tUnit 4\t"stolen,\narmed"\t3/21/31\n'
        "0012\tMüller\tfines\t4/5/31\n",
        "plate;owner;reason;expiry\nAB 123;Unit 4;stolen, armed;47928\n0012;Müller;fines;5 Apr 2031\n",
    ],
)
def test_file_as_people_save_it_reads_as_the_clean_one(text):
    assert read(text) == (CLEAN, [])


def test_plate_is_taken_out_of_what_programs_wrap_it_in():
    entries, _ = read('plate\n\'0012\n"=""0034"""\n56.0\nZH 123.0\n1-MAR\n', **DEFAULTS)
    assert [one.plate for one in entries] == ["0012", "0034", "56", "ZH 123.0", "1-MAR"]


def test_plate_that_a_spreadsheet_would_change_is_exported_as_text_and_read_back():
    changed = ["0012", "123456789012", "1E5", "12-3", "56.0", "MAR 1", "01-Mar", "3 june 12", "5 PM", "+A1"]
    plates = [*changed, "12345", "AB 123", "MARY", "1E5X"]
    text = "".join(csv_lines({"plate": plate_cell(plate)} for plate in plates))
    assert [line[1:] for line in text.splitlines() if line[0] == "'"] == changed
    assert [one.plate for one in read(text, **DEFAULTS)[0]] == plates


def test_options_fill_in_only_what_a_row_leaves_out():
    entries, _ = read("Tag,Why,expires\nA1,,\nB2,fled,1970-01-01\n", **DEFAULTS, headings={"reason": "why"})
    assert entries == [entry("A1", "ann", "case 7", 5), entry("B2", "ann", "fled", 86_400_000)]


@pytest.mark.parametrize(
    "title", ["", "Kennzeichen", "Stolen cars, ", "Stolen 2031", "# Exported 2031-01-01"]
)
def test_bare_list_is_read_and_its_title_is_no_plate(title):
    entries, rejections = read(f'{title}\nab 123\n\n"SPEEDY",\r\n0012', **DEFAULTS)
    assert [one.plate for one in entries] == ["ab 123", "SPEEDY", "0012"]
    assert [(line, "title" in cause) for line, cause in rejections] == [(1, True)] * bool(title)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",me,why,90d", "no plate"),
        ("--,me,why,90d", "a letter or a digit"),
        ("AB1*,me,why,90d", "not a whole plate"),
        ("1.23E+07,me,why,90d", "spreadsheet has rounded"),
        ("01-Mar,me,why,90d", "made a date"),
        ("n/a,me,why,90d", "no plate"),
        ("#REF!,me,why,90d", "no plate"),
        ("AB12 / CD34,me,why,90d", "not one plate"),
        ("A1; B2,me,why,90d", "not one plate"),
        ("\x1b[1mA1,me,why,90d", "not one plate"),
        (f"{'A' * 21},me,why,90d", "at most 20"),
        ("A1,me,,90d", "no reason"),
        (f"A1,me,{'x' * 501},90d", "longer than 500"),
        ("A1,me,why,", "no expiry"),
        ("A1,me,why,never", "'never' is not an expiry"),
        ("A1,me,why,6m", "not an expiry"),
        ("A1,me,why,2031-02-30", "not an expiry"),
        ("A1,me,why,2031-02-03 10:00", "--timezone"),
        ("A1,me,why,not,90d", "5 cells"),
    ],
)
def test_bad_row_is_named_and_the_next_is_read(row, cause):
    entries, ((line, given),) = read(f"plate,owner,reason,expires\n\n{row}\nZ9,me,why,90d\n")
    assert (line, [one.key for one in entries]) == (3, ["Z9"])
    assert cause in given


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("A1,stolen\n", "no column for plate"),
        ("A1\n", "give --reason and --expires"),
        ("plate,reason,Gültig\nA1,why,90d", "--column expires=HEADING"),
        ("plate,reason,expires\nA1,why,01/02/2031", "--date-order"),
        ('plate,reason,expires\nA1,"why,90d\nB2,why,90d\n', "line 2: a quotation mark"),
    ],
)
def test_fault_of_the_whole_file_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("2031-03-29", None, "2031-03-30T00:00Z"),
        ("20310330", BERLIN, "2031-03-30T22:00Z"),
        ("2031-03-30 12:00", BERLIN, "2031-03-30T10:00Z"),
        ("2031-03-30T00:00:00Z", BERLIN, "2031-03-30T00:00Z"),
        ("2022-09-10", parse_zone("America/Santiago"), "2022-09-11T04:00Z"),  # That midnight was skipped.
        ("9999-12-31", BERLIN, format_time(LATEST_MS)),
        ("99999y", None, format_time(LATEST_MS)),
        ("36h", None, "1970-01-02T12:00Z"),
        ("2 Months", None, "1970-03-02T00:00Z"),
    ],
)
def test_expiry(text, zone, expected):
    assert parse_expiry(text, zone, from_ms=0) == parse_time(expected)


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.sampled_from(["%F", "%d/%m/%Y", "%d.%m.%y", "%b %d, %Y"])
)
def test_date_lasts_through_its_day(day, spelling):
    assert parse_expiry(day.strftime(spelling), None, "dmy") == parse_time(str(day + timedelta(1)), UTC)


@given(st.text("=+-@'\";,\t\n aÄ", max_size=8).filter(str.strip))
def test_text_that_is_defused_for_a_spreadsheet_comes_back_as_it_was(text):
    listed = entry("-A1", text, text)
    row = {"plate": "-A1", "owner": listed.owner, "reason": listed.reason, "expires": format_time(LATEST_MS)}
    assert read("".join(csv_lines([row]))) == ([listed], [])
