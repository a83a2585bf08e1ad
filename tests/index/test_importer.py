from functools import partial

import pytest

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time, parse_zone
from roadmesh.index.importer import ImportReport, Reading, SightingsFile
from roadmesh.index.rows import Row, Source, store_rows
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
        return SightingsFile(path, Reading(**options)).import_with(
            partial(store_rows, store), rejected.__setitem__
        )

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


def test_reader_that_writes_its_guesses_as_lists_and_no_position(load, store):
    colors = "\"[{'color': 'silver', 'score': 0.6}, {'color': 'red', 'score': 0.1}]\""
    vehicle = "\"{'score': 0.8, 'type': 'Sedan', 'box': {'xmin': 1, 'ymin': 2}}\""
    line = f"2026-03-01 12:00:00.250000+00:00,kt482hx,0.9,0.4,{colors},{vehicle}"
    load(line, header="timestamp,plate,score,dscore,color,vehicle", camera="gate", at=(1, 2))
    [s] = sightings(store)
    assert (s.plate, s.confidence, s.color, s.label) == ("kt482hx", 0.9, "gray", "sedan")
    assert (s.camera, s.lat, s.lon, s.time_ms % 1000) == ("gate", 1, 2, 250)


def test_reader_that_writes_epochs_and_per_cent(load, store, rejected):
    header = "best_plate_number,best_confidence,epoch_start,epoch_end,gps_latitude,gps_longitude"
    lines = ["A,91.5,1772366400000,1772366404000,1,2", "B,1,1772366401000,,1,2", "C,high,1772366402,,1,2"]
    load(*lines, "D,90,1772366400000,1772366300000,1,2", header=header)
    found = [(s.confidence, s.last_seen_ms - s.time_ms) for s in sightings(store)]
    assert found == [(0.915, 4000), (0.01, 0), (None, 0)]
    assert "before it was first seen" in rejected[5]


def test_rows_are_placed_by_a_point_or_else_by_their_camera(load, store, rejected):
    lines = [f'A,{NOON},gate,"(3.5, 4.5)"', f"B,{NOON},gate,High Street", f"C,{NOON},quay,"]
    load(*lines, header="vrm,time,camera,location", camera_position={"gate": (1, 2)}.get)
    assert {s.plate: (s.lat, s.lon) for s in sightings(store)} == {"A": (3.5, 4.5), "B": (1, 2)}
    assert "camera 'quay' has none" in rejected[4]


def test_words_for_an_unread_plate_are_not_one_vehicle_but_null_is_a_plate(load, store):
    load(*(f"{plate},{NOON},1,2" for plate in ["NO PLATE", "No Plate", "unknown", "NULL", "NA"]))
    assert count(store) == Count(identified=2, unidentified=3)


def test_own_headings_win_over_the_usual_ones(load, store):
    load(f"7,AB1,{NOON},1,2", header="plate,Tag,Zeit,lat,lon", headings={"plate": "tag", "time": "Zeit"})
    assert [(s.plate, s.label) for s in sightings(store)] == [("AB1", None)]
    with pytest.raises(InputError, match="no column for plate=Nummer"):
        load(f"A,{NOON},1,2", headings={"plate": "Nummer"})


def test_half_a_position_is_a_fault_of_the_file(load):
    with pytest.raises(InputError, match="no column for lon"):
        load(f"A,{NOON},1,gate", header="plate,time,lat,camera")


def test_a_case_and_the_town_may_import_the_same_row(store):
    row = Row("AB1", 1000, 1, 2, "gate", "", "")
    sources = [Source("case.csv", "1", private=True), Source("town.csv", "2"), Source("case.csv", "1", True)]
    assert [store_rows(store, [row], source).imported for source in sources] == [1, 1, 0]


def test_id_of_a_count_only_row_says_nothing_of_its_plate(new_store):
    ids = []
    for plate in ("AB1", "CD2"):
        with new_store() as store:
            store_rows(store, [Row(plate, 1000, 1, 2, "gate", "", "")], Source("a", "1"), "gate".__eq__)
            ids += [(s.id, s.plate) for s in sightings(store)]
    assert ids == [(ids[0][0], None)] * 2
