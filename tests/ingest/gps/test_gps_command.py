from tests.ingest.footage import gpx, srt, write
from tests.support import refusal, rows


def test_fixes_are_printed_in_utc(tmp_path):
    path = write(tmp_path / "drive.gpx", gpx([(1.5, 50, 8)]))
    assert rows("gps", path) == [{"time": "2026-03-01T12:00:01.500Z", "lat": 50, "lon": 8}]


def test_clock_with_no_zone_needs_the_option_or_the_configured_zone(tmp_path):
    path = write(tmp_path / "flight.srt", srt("2026.03.01 13:00:00\nGPS(8.5,50.5,9)"))
    config = write(tmp_path / "roadmesh.yaml", "timezone: Europe/Berlin")
    assert "--timezone" in refusal("gps", path)
    assert rows("gps", path, "--timezone", "Asia/Tokyo")[0]["time"] == "2026-03-01T04:00:00.000Z"
    assert rows("gps", path, "--config", config)[0]["time"] == "2026-03-01T12:00:00.000Z"


def test_time_is_null_where_the_file_has_no_clock(tmp_path):
    path = write(tmp_path / "flight.srt", srt("GPS(8.5,50.5,9)"))
    assert rows("gps", path) == [{"time": None, "lat": 50.5, "lon": 8.5}]


def test_file_with_no_position_says_so(tmp_path):
    path = write(tmp_path / "flight.srt", srt("2026.03.01 13:00:00\n[iso : 100]"))
    assert "flight.srt: no position" in refusal("gps", path)
