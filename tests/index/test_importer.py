import pytest

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time, parse_zone
from roadmesh.index.importer import ImportReport, SightingsFile
from roadmesh.query.queries import count, sightings
from roadmesh.store.protocol import Count
from tests.stores import STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES
pytestmark = each_store

NOON = "2026-03-01T12:00:00Z"


@pytest.fixture
def rejected():
    return {}


@pytest.fixture
def load(tmp_path, store, rejected):
    def load(*lines, header="plate,time,lat,lon,camera,label,color", **options):
        path = tmp_path / "reads.csv"
        path.write_text("\n".join([header, *lines]), encoding="utf-8")
        return SightingsFile(path, **options).import_into(store, rejected.__setitem__)

    return load


def test_rows_are_one_sighting_if_key_instant_position_and_camera_are_equal(load, store):
    same = [f"AB 10,{NOON},1.5,0,gate,,red", "ab-io,2026-03-01T13:00+01:00,1.50,-0.0,gate,bus,blue"]
    others = [f"AB11,{NOON},1.5,0,gate", f"AB10,{NOON},1.50000001,0,gate", f"AB10,{NOON},1.5,0,quay"]
    others += [f"AB10,{NOON},1.5,0", "AB10,2026-03-01T12:00:00.001Z,1.5,0,gate"]
    assert load(*same, *others) == ImportReport(imported=6, rejected=0, duplicates=1, not_vehicles=0)
    assert load(same[1]) == ImportReport(imported=0, rejected=0, duplicates=1, not_vehicles=0)
    assert [(s.plate, s.color) for s in sightings(store) if s.color] == [("AB 10", "red")]


def test_rows_with_no_plate_all_differ_and_a_longer_copy_adds_only_its_new_ones(load, store):
    rows = [f",{NOON},1,2", f",{NOON},1,2", f"--,{NOON},1,2"]
    assert load(*rows).imported == 3
    assert load(*rows).imported == 0
    assert load(f",{NOON},5,5", *rows, rows[0]).imported == 2
    assert count(store) == Count(identified=0, unidentified=5)


def test_id_of_a_row_never_changes(load, store):
    load(f"AB10,{NOON},1.5,2,gate", ",2026-03-01T13:00Z,1.5,2")
    assert [s.id for s in sightings(store)] == ["7ad7f23d280f92fbcf04e5cf", "b1bbcac04fc78d5734fd6783"]


def test_people_and_bicycles_give_no_sightings(load, store):
    report = load(*(f",{NOON},1,2,,{label}" for label in ["Person", "bicycle", "Van", ""]))
    assert report == ImportReport(imported=2, rejected=0, duplicates=0, not_vehicles=2)
    assert {s.label for s in sightings(store)} == {"van", None}


def test_colours_are_mapped_and_unknown_words_kept(load, store):
    load(*(f"A{n},{NOON},1,2,,,{color}" for n, color in enumerate(["Silver", "Zebra", ""])))
    assert {s.plate: s.color for s in sightings(store)} == {"A0": "gray", "A1": "zebra", "A2": None}


def test_bad_rows_are_rejected_with_line_and_reason_and_the_rest_are_stored(load, rejected):
    bad = {
        f"A,{NOON},91,2": "latitude 91 is out of range",
        f"A,{NOON},1,nan": "lon 'nan'",
        f"A,{NOON},-1 S,2": "lat '-1 S'",
        f"A,{NOON},1": "lon is empty",
        "A,noon,1,2": "'noon' is not a date",
        "A,2026-03-01 12:00,1,2": "--timezone",
        f"A,{NOON},1,5,2,5,gate,car,red": "9 cells under 7 headings",
        f"{'A' * 257},{NOON},1,2": "plate is longer",
    }
    assert load(*bad, f"B,{NOON},1,2") == ImportReport(1, len(bad), 0, 0)
    for line, reason in enumerate(bad.values(), 2):
        assert reason in rejected[line]


def test_spreadsheet_export_reads_as_a_clean_file_does(load, store):
    header = "Reads for March\n\nDate;Time;Licence Plate;Latitude;Lng;Camera ID;Vehicle Type;Colour"
    load(
        ";;;",
        "01.03.2026;13:00;007;33,9° S;18,4 E;=gate;Car;Navy",
        header=header,
        zone=parse_zone("Europe/Berlin"),
    )
    [s] = sightings(store)
    assert (format_time(s.time_ms), s.lat, s.lon) == ("2026-03-01T12:00:00.000Z", -33.9, 18.4)
    assert (s.plate, s.camera, s.label, s.color, s.source) == ("007", "=gate", "car", "blue", "reads.csv")


def test_date_column_is_not_taken_for_midnight(load, rejected):
    rows = ["A,2026-03-01,13:00,1,2", "B,2026-03-01 13:00,,1,2"]
    assert load(*rows, header="plate,date,clock,lat,lon", zone=parse_zone("UTC")).imported == 1
    assert "no time of day" in rejected[2]


def test_ambiguous_dates_store_nothing_until_their_order_is_known(load, store):
    rows = [f"A,{NOON},1,2", "B,01/02/2026 12:00Z,1,2"]
    with pytest.raises(InputError, match=r"reads\.csv: .*--date-order"):
        load(*rows)
    assert count(store).vehicles == 0
    load(*rows, date_order="mdy")
    load(*rows, "C,13/02/2026 12:00Z,1,2")
    assert [format_time(s.time_ms)[5:10] for s in sightings(store)] == ["01-02", "02-01", "02-13", "03-01"]
