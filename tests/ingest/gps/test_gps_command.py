from tests.ingest.footage import gpx, made_at, northwards, srt, video, write
from tests.ingest.gps.dashcams import fix_at, with_track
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


def test_fixes_inside_a_video_are_printed_and_a_false_z_can_be_corrected(tmp_path):
    path = with_track(tmp_path / "a.mp4", [(0, fix_at(0, hours_ahead=1).encode())], "mov_text", seconds=1)
    fixes = rows("gps", path, "--assume", "gps-local", "--timezone", "Europe/Berlin")
    assert fixes == [{"time": "2026-03-01T12:00:00.000Z", "lat": 50, "lon": 8}]


def test_process_takes_an_assumption(tmp_path):
    write(tmp_path / "a.gpx", northwards(0, 10))
    path = video(tmp_path / "a.mp4", tags=made_at(10))
    (row,) = rows("process", path, "--dry-run", "--assume", "created-at-end")
    assert (row["start"], row["lat"]) == ("2026-03-01T12:00:00.000Z", 50)


def test_file_with_no_position_says_so(tmp_path):
    path = write(tmp_path / "flight.srt", srt("2026.03.01 13:00:00\n[iso : 100]"))
    assert "flight.srt: no position" in refusal("gps", path)
