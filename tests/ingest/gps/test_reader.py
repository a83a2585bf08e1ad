import csv
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.errors import InputError
from roadmesh.ingest.gps.gpx import parse_gpx
from roadmesh.ingest.gps.nmea import parse_nmea
from roadmesh.ingest.gps.reader import MAX_GPS_BYTES, read_gps, require_fixes
from roadmesh.ingest.gps.srt import parse_srt
from tests.ingest.footage import NOON, gga, gpx, rmc, sentence, srt, write
from tests.support import shared

LATS = st.floats(-90, 90).map(lambda degrees: round(degrees, 6))
LONS = st.floats(-180, 180).map(lambda degrees: round(degrees, 6))


@pytest.fixture
def read(tmp_path):
    path = tmp_path / "track.dat"
    return lambda text: require_fixes(path, read_gps(write(path, text)))


def positions(log):
    return [(fix.lat, fix.lon) for fix in log.fixes]


def seconds(log):
    return [(fix.clock - NOON).total_seconds() for fix in log.fixes]


def test_first_fix_of_each_real_file_is_the_expected_one():
    with shared("gps/expected.csv").open() as file:
        expected = list(csv.DictReader(file))
    assert expected
    for row in expected:
        fixes = read_gps(shared(f"gps/{row['file']}")).fixes
        if not row["first_lat"]:
            assert not fixes
            continue
        first = pytest.approx((float(row["first_lat"]), float(row["first_lon"])), abs=1e-6)
        assert (fixes[0].lat, fixes[0].lon) == first, row["file"]
        digits = "".join(filter(str.isdigit, row["first_time_as_written"]))
        if row["file"].startswith("nmea"):
            assert f"{fixes[0].clock:%H%M%S%f}"[: len(digits) - 6] + f"{fixes[0].clock:%d%m%y}" == digits
        elif digits:
            assert f"{fixes[0].clock:%Y%m%d%H%M%S%f}".startswith(digits[:17]), row["file"]
        else:
            assert fixes[0].clock is None


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("dji/m2zoom.SRT", 7113),
        ("dji/mavic_pro_buggy.SRT", 546 - 16),
        ("dji/neo2_nogps.SRT", 3),
        ("gpx/korita-zbevnica.gpx", 871 - 358),
        ("gpx/cerknicko-jezero.gpx", 296),
        ("nmea/20170709_082417_N.gps", 180),
    ],
)
def test_real_files_give_every_valid_fix(name, count):
    assert len(read_gps(shared(f"gps/{name}")).fixes) == count


def test_blackvue_log_began_before_its_first_fix():
    log = read_gps(shared("gps/nmea/20170709_081815_N.gps"))
    assert log.fixes[0].clock - log.began == timedelta(milliseconds=1499588371649 - 1499588295656)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("lat,lon\n50,8\n", "not a GPX, NMEA or DJI SRT"),
        (srt("Hello."), "no position"),
        (rmc("120000", status="V"), "no position"),
        (gpx([]), "no position"),
        (gpx([(0, 0, 0)]), "no position"),
        (gpx([(0, 95, 8)]), "latitude 95 is out of range"),
        (gpx([(0, "nan", 8)]), "out of range"),
        (gpx([(0, "north", 8)]), "not valid GPX"),
        (gpx([(0, 50, 8)]).replace("2026-03-01T", "01/03/2026 "), "not ISO 8601"),
        (gpx([(0, 50, 8)])[:-20], "cut off"),
        ('<!DOCTYPE gpx [<!ENTITY a "b">]><gpx version="1.1">&a;</gpx>', "entities"),
        ("<gpx version='1.1'><extensions>" + "<a>" * 5000 + "</a>" * 5000 + "</extensions></gpx>", "GPX"),
    ],
    ids=range(13),
)
def test_useless_file_is_refused_with_its_name_and_the_cause(read, text, cause):
    with pytest.raises(InputError, match=f"track.dat.*{cause}"):
        read(text)


def test_missing_and_oversized_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_gps(tmp_path / "gone.gpx")
    with (tmp_path / "big.gpx").open("wb") as file:
        file.truncate(MAX_GPS_BYTES + 1)
    with pytest.raises(InputError, match="at most"):
        read_gps(tmp_path / "big.gpx")


def test_point_off_the_globe_is_left_out_with_a_note(read):
    log = read(gpx([(0, 50, 8), (1, 50, 188), (2, 51, 8)]))
    assert positions(log) == [(50, 8), (51, 8)]
    assert "longitude 188 is out of range" in log.notes[0]


def test_gpx_survives_a_byte_order_mark_blank_lines_and_a_latin_1_name(read):
    text = gpx([(0, 50, 8)]).encode().replace(b"<trk>", b"<trk><name>K\xf6ln</name>")
    assert positions(read(b"\xef\xbb\xbf\r\n" + text)) == [(50, 8)]


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-01T06:30:00-05:30",
        "\n  2026-03-01T12:00:00Z\n",
        "2026-03-01t12:00:00z",
        "2026-03-01 12:00:00Z",
    ],
)
def test_gpx_time_is_read_however_it_is_spelt(read, time):
    assert seconds(read(gpx([(0, 50, 8)]).replace(NOON.isoformat(), time))) == [0]


def test_gpx_route_with_no_times_gives_fixes_with_no_clock(read):
    log = read('<gpx version="1.1"><wpt lat="1" lon="1"/><rte><rtept lat="50" lon="8"/></rte></gpx>')
    assert [(fix.lat, fix.clock) for fix in log.fixes] == [(50, None)]


def test_nmea_keeps_only_whole_valid_sentences(read):
    lines = [
        b"\xff\xfe\x00junk[1499590599636]" + rmc("120000").encode(),
        rmc("120001").replace("5000", "5100").encode(),
        rmc("120002", status="V").encode(),
        rmc("120003", position="0000.000,N,00000.000,E").encode(),
        rmc("120004", position="5000.000,,00800.000,E").encode(),
        rmc("120005").split("*")[0].encode() + b"\n",
        rmc("120006")[:30].encode() + rmc("120007").encode(),
        rmc("120007").encode(),
        rmc("120008", date="310226").encode(),
        rmc("120009")[:34].encode(),
    ]
    assert seconds(read(b"".join(lines))) == [0, 5, 7]


def test_gga_takes_its_date_from_zda_and_passes_midnight(read):
    text = (
        gga("235958") + gga("235959", quality=0) + gga("000000") + sentence("GPZDA,000001,02,03,2026,00,00")
    )
    assert seconds(read(text + gga("000002"))) == [43198, 43200, 43202]


def test_gga_with_no_date_has_no_clock_but_keeps_its_order_over_midnight(read):
    fixes = read(gga("235959") + gga("000001")).fixes
    assert [(fix.clock, fix.offset_ms) for fix in fixes] == [(None, 86_399_000), (None, 86_401_000)]


def test_default_date_of_a_receiver_with_no_fix_is_not_the_start(read):
    text = rmc("000010", date="060180", status="V") + rmc("115930", status="V") + rmc("120000")
    assert read(text).began == NOON - timedelta(seconds=30)


@pytest.mark.parametrize(
    ("body", "position"),
    [
        ("GPS(149.02,-20.25,16)", (-20.25, 149.02)),
        ("GPS(-20.25,149.02,16)", (-20.25, 149.02)),
        ("GPS(149.02,-20.25,3.0M)", (-20.25, 149.02)),
        ("HOME(1.0,2.0) GPS (8.5, 50.5, 17)", (50.5, 8.5)),
        ("GPS(50.5,8.5,0.0M)", (50.5, 8.5)),
        ("F/2.8, RTK (8.5, 50.5, 17), HOME (1.0, 2.0, 3m)", (50.5, 8.5)),
        ("[longtitude : 8.5] [latitude : 50.5]", (50.5, 8.5)),
        ("[Lattitude: 50.5] [Longitude: 8.5]", (50.5, 8.5)),
        ("[home_lat: 1.0] [lat: 0.0] [lon: 8.5]", (0, 8.5)),
        ("latitude: 50.5 longitude: 8.5", (50.5, 8.5)),
        ("[latitute: 50.5] [longitute: 8.5]", (50.5, 8.5)),
        ("[latency: 3] [log: 1] [GPS_Latitud: 50.5] [Logitude: 8.5]", (50.5, 8.5)),
        ("[latitude: 50,5] [longitude: 8,5]", (50.5, 8.5)),
    ],
)
def test_dji_layouts_give_latitude_and_longitude(read, body, position):
    assert positions(read(srt(body))) == [position]


def test_order_that_the_values_do_not_settle_is_noted_and_can_be_given(tmp_path):
    path = write(tmp_path / "a.srt", srt("GPS(0.0,0.0,0)", "GPS(50.5,8.5,9)"))
    assert "--assume lat-first" in read_gps(path).notes[0]
    log = read_gps(path, {"lat-first"})
    assert (positions(log), log.notes) == ([(50.5, 8.5)], ())


def test_labels_on_the_wrong_values_are_mended(read):
    log = read(srt("[latitude: 0.0] [longitude: 0.0]", *["[latitude: 118.5] [longitude: 50.5]"] * 2))
    assert positions(log) == [(50.5, 118.5)] * 2
    assert "beyond 90" in log.notes[0]


@pytest.mark.parametrize(
    "none", ["0.000000, 0.000000", "-0.0, 0.0", "n/a, n/a", "8.5, 0.0", "0, 50.5", "180, 180"]
)
def test_cues_before_the_first_fix_give_no_position(read, none):
    for layout in ("GPS ({}, {}, 0)", "[longtitude: {}] [latitude: {}]"):
        cues = [layout.format(*none.split(", "))] * 3 + [layout.format(8.5, 50.5)] * 2
        assert positions(read(srt(*cues))) == [(50.5, 8.5)] * 2


def test_flight_over_the_meridian_keeps_its_zero(read):
    lons = [-0.0001, 0, 0.0001]
    assert positions(read(srt(*(f"GPS({lon},51.5,9)" for lon in lons)))) == [(51.5, lon) for lon in lons]


def test_one_wild_cue_does_not_swap_a_flight(read):
    log = read(srt(*["GPS(8.5,50.5,9)"] * 20, "GPS(8.5,150.5,9)"))
    assert positions(log) == [(50.5, 8.5)] * 20


@given(LATS, LONS, st.integers(0, 10**12))
def test_nmea_round_trips(lat, lon, ms):
    def spelt(degrees, width, signs):
        whole, micro = divmod(round(abs(degrees) * 60e6), 60_000_000)
        return f"{whole:0{width}}{micro / 1e6:09.6f},{signs[degrees < 0]}"

    moment = datetime(2000, 1, 1, tzinfo=UTC) + timedelta(milliseconds=ms)
    log = parse_nmea(
        rmc(f"{moment:%H%M%S.%f}", f"{moment:%d%m%y}", f"{spelt(lat, 2, 'NS')},{spelt(lon, 3, 'EW')}")
    )
    assert positions(log) == ([pytest.approx((lat, lon), abs=1e-7)] if lat or lon else [])
    assert all(fix.clock == moment for fix in log.fixes)


@given(LATS, LONS)
def test_gpx_and_srt_round_trip(lat, lon):
    assert positions(parse_gpx(gpx([(0, lat, lon)]))) == [(lat, lon)]
    assert positions(parse_srt(srt(f"[latitude: {lat:f}] [longitude: {lon:f}]"))) == [(lat, lon)]


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_srt, srt(*["2026-03-01 12:00:00.123\n[latitude: 50.123] [longitude: 18.456]"] * 2)),
        (parse_srt, srt(*["GPS(118.456,50.123,12)"] * 2)),
        (parse_srt, srt(*["longitude: 18.456\nlatitude: -50.123"] * 2)),
        (parse_nmea, rmc("120000", "111226") + rmc("120001", "111226")),
    ],
    ids=["labelled", "unlabelled", "no brackets", "nmea"],
)
def test_file_cut_anywhere_gives_no_wrong_fix(parse, text):
    whole = parse(text).fixes
    assert len(whole) == 2
    for length in range(len(text)):
        for ending in ("", "\n", "\n\n3\n"):
            fixes = parse(text[:length] + ending).fixes
            assert fixes == whole[: len(fixes)]


@given(
    st.sampled_from([gpx([(0, 50, 8)]), rmc("120000")[:-5], srt("2026.03.01 12:00:00\nGPS(8.5,50.5,9)")]),
    st.integers(0, 250),
    st.binary(max_size=4) | st.text("0123456789,.-e", max_size=4).map(str.encode),
)
def test_damaged_file_gives_real_positions_or_a_message(tmp_path_factory, text, at, junk):
    at %= len(text)
    path = write(
        tmp_path_factory.getbasetemp() / "damaged", text[:at].encode() + junk + text[at + 1 :].encode()
    )
    try:
        found = positions(read_gps(path))
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert all(abs(lat) <= 90 and abs(lon) <= 180 and (lat or lon) for lat, lon in found)
