import os
import shutil
from datetime import UTC
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from roadmesh.config import Camera
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import parse_time
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from tests.ingest.footage import NOON_MS, gga, gpx, made_at, northwards, srt, video, write
from tests.support import shared

AT = (50.0, 8.0)
BERLIN = ZoneInfo("Europe/Berlin")


def plan(*paths, **options):
    return plan_recordings(paths, PlanOptions(**options))


def recordings(*paths, **options):
    result = plan(*paths, **options)
    assert result.unreadable == []
    return [recording for stream in result.streams for recording in stream]


def only(*paths, **options):
    (recording,) = recordings(*paths, **options)
    return recording


def reason(*paths, **options):
    result = plan(*paths, **options)
    assert result.streams == []
    (fault,) = result.unreadable
    return fault.reason


def starts_s(*paths, **options):
    return {r.path.stem: (r.start_ms - NOON_MS) / 1000 for r in recordings(*paths, **options)}


def test_folder_gives_its_videos_and_lists_only_the_broken_ones(tmp_path):
    video(tmp_path / "gate/2026-03-01/a.MP4", tags=made_at(0))
    video(tmp_path / "yard/b.rec", format="matroska", tags=made_at(-60))
    for proxy in ("a.LRV", "a.lrf", ".hidden.mp4", ".trash/c.mp4"):
        video(tmp_path / "gate" / proxy, seconds=1, format="mp4")
    for other in ("a.THM", "a.jpg", "notes.txt", "._a.mp4", "index.dat", "README", "broken.mp4"):
        write(tmp_path / "gate" / other, "Not a video.\n" * 200)
    (tmp_path / "gate/loop").symlink_to(tmp_path)
    result = plan(tmp_path, at=AT)
    assert [(r.camera, r.path.name) for (r,) in result.streams] == [("yard", "b.rec"), ("gate", "a.MP4")]
    assert [fault.path.name for fault in result.unreadable] == ["broken.mp4"]


def test_missing_file_named_text_file_and_folder_with_no_video_are_listed(tmp_path):
    assert "No such file" in reason(tmp_path / "gone.mp4", at=AT)
    assert "not a video" in reason(write(tmp_path / "notes.txt", "Milk.\n" * 999), at=AT)
    assert "no video in this folder" in reason(tmp_path, at=AT)


def test_camera_is_the_option_or_the_stem_or_the_folder(tmp_path, monkeypatch):
    path = video(tmp_path / "gate/north.mp4", tags=made_at(0))
    monkeypatch.chdir(path.parent)
    assert only(path, at=AT).camera == "north"
    assert only(Path(), at=AT).camera == "gate"
    assert only(path, path.parent, at=AT).camera == "gate"
    assert only(path, at=AT, camera="7").camera == "7"


def test_id_follows_content_and_camera_but_not_the_name(tmp_path):
    first = video(tmp_path / "a.mp4", tags=made_at(0))
    copy = Path(shutil.copy(first, tmp_path / "a copy.mp4"))
    other = video(tmp_path / "b.mp4", tags=made_at(0))
    assert only(first, at=AT, camera="x").id == only(copy, at=AT, camera="x").id
    assert only(first, at=AT, camera="x").id != only(other, at=AT, camera="x").id
    assert only(first, at=AT, camera="x").id != only(first, at=AT, camera="y").id


def test_copies_count_once_in_a_camera_and_the_one_with_a_sidecar_is_kept(tmp_path):
    shutil.copy(video(tmp_path / "z.mp4", tags=made_at(0)), tmp_path / "a.mp4")
    write(tmp_path / "z.gpx", northwards(0, 10))
    assert only(tmp_path).path.name == "z.mp4"
    assert len(recordings(tmp_path / "a.mp4", tmp_path / "z.mp4", at=AT)) == 2


def test_start_comes_from_the_most_trusted_source(tmp_path):
    path = video(tmp_path / "20260301_130100_02.03.2026-13.mp4", tags=made_at(0))

    def start(**options):
        recording = only(path, at=AT, **options)
        return (recording.start_ms - NOON_MS) / 1000, recording.start_from, len(recording.notes)

    pattern = "%d.%m.%Y-%H"
    assert start(start_ms=NOON_MS + 500, zone=BERLIN, name_pattern=pattern) == (0.5, "--start", 0)
    assert start(zone=BERLIN, name_pattern=pattern) == (86_400, "--name-pattern", 1)
    assert start(zone=BERLIN) == (60, "file name", 1)
    assert start() == (0, "metadata", 1)
    assert "--timezone" in reason(path, at=AT, name_pattern=pattern)


def test_local_name_a_zone_away_from_the_metadata_is_no_disagreement(tmp_path):
    path = video(tmp_path / "20260301_130001.mp4", tags=made_at(0))
    assert only(path, at=AT).notes == only(path, at=AT, zone=BERLIN).notes == ()


def test_metadata_that_may_be_local_time_gets_a_note(tmp_path):
    assert "--timezone" in only(video(tmp_path / "20260301_120000.mp4", tags=made_at(0)), at=AT).notes[0]


def test_video_with_no_time_is_refused_with_the_way_to_mend_it(tmp_path):
    assert "--start" in reason(video(tmp_path / "a.mp4"), at=AT)
    assert "--timezone" in reason(video(tmp_path / "20260301_130000.mp4"), at=AT)
    assert "clocks change" in reason(video(tmp_path / "20261025_023000.mp4"), at=AT, zone=BERLIN)


def test_video_with_no_position_says_so_even_if_it_has_no_time(tmp_path):
    assert "no position: give --at" in reason(video(tmp_path / "a.mp4", tags=made_at(0)))
    assert "no position: give --at" in reason(video(tmp_path / "b.mp4"))


def test_gps_track_gives_the_start_only_if_it_is_the_videos_own(tmp_path):
    path = video(tmp_path / "a.mp4")
    assert starts_s(path, gps=write(tmp_path / "short.gpx", northwards(20, 30))) == {"a": 20}
    assert "--start" in reason(path, gps=write(tmp_path / "long.gpx", northwards(20, 300)))
    write(tmp_path / "A.GPX", northwards(40, 300))
    assert starts_s(path) == {"a": 40}


def test_start_shifts_files_that_have_their_own_times(tmp_path):
    for name in ("b_20200101_000000", "a_20200101_000010", "c_20200101_010000"):
        video(tmp_path / f"{name}.mp4")
    assert list(starts_s(tmp_path, at=AT, start_ms=NOON_MS).values()) == [0, 10, 3600]


@pytest.mark.parametrize("tags", [None, made_at(-999)])
def test_start_lays_other_files_back_to_back_in_natural_order(tmp_path, tags):
    paths = [video(tmp_path / f"part{n}.mp4", seconds=n / 5, tags=tags) for n in (10, 2, 1)]
    options = {"at": AT, "start_ms": NOON_MS, "camera": "x"}
    assert starts_s(*paths, **options) == {"part1": 0, "part2": 0.2, "part10": 0.6}
    assert len(plan(*paths, **options).streams) == 1


def test_start_keeps_front_and_rear_simultaneous(tmp_path):
    for name in ("0001F", "0001R", "0002F", "0002R"):
        video(tmp_path / f"{name}.mp4")
    assert starts_s(tmp_path, at=AT, start_ms=NOON_MS) == {"0001F": 0, "0001R": 0, "0002F": 10, "0002R": 10}


def test_position_comes_from_the_most_trusted_source(tmp_path):
    path = video(tmp_path / "gate/a.mp4", tags=made_at(0))
    given = write(tmp_path / "given.gpx", gpx([(0, 2, 8), (10, 2, 8)]))
    sidecar = write(tmp_path / "gate/a.gpx", gpx([(0, 3, 8), (10, 3, 8)]))
    write(tmp_path / "gate/day.txt", gpx([(-99, 5, 8), (99, 5, 8)]))
    cameras = {"gate": Camera(at=(4, 8))}

    def found(**options):
        recording = only(path.parent, **options)
        return recording.place.at(NOON_MS).lat, recording.place_from

    assert found(at=(1, 8), cameras=cameras) == (1, "--at")
    assert found(gps=given, cameras=cameras) == (2, "--gps")
    assert found(cameras=cameras) == (3, "a.gpx")
    sidecar.unlink()
    assert found(cameras=cameras) == (4, "configuration")
    assert found() == (5, "day.txt")


def test_bearing_is_the_option_or_the_cameras(tmp_path):
    path = video(tmp_path / "gate.mp4", tags=made_at(0))
    cameras = {"gate": Camera(bearing_deg=90)}
    assert only(path, at=AT, cameras=cameras).place.at(0).bearing_deg == 90
    assert only(path, at=AT, cameras=cameras, bearing_deg=0).place.at(0).bearing_deg == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"at": (91, 0)}, "latitude 91"),
        ({"gps": Path("gone.gpx")}, "--gps: gone.gpx: No such file"),
        ({"at": AT, "gps": Path("a.gpx")}, "not both"),
    ],
)
def test_bad_option_stops_the_plan(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        plan(tmp_path, **options)


def test_one_track_covers_many_videos_and_names_both_periods_for_the_rest(tmp_path):
    for name, start_s in (("a", 0), ("b", 50), ("c", 500)):
        video(tmp_path / f"van/{name}.mp4", tags=made_at(start_s))
    result = plan(tmp_path / "van", gps=write(tmp_path / "drive.gpx", northwards(0, 100)))
    assert [r.place.at(r.start_ms + 500).lat for (r,) in result.streams] == pytest.approx(
        [50.00005, 50.00505]
    )
    (fault,) = result.unreadable
    assert fault.path.name == "c.mp4"
    assert "12:00:00.000Z to 2026-03-01T12:01:40.000Z) does not overlap" in fault.reason
    assert "12:08:20.000Z to 2026-03-01T12:08:30.000Z" in fault.reason


def test_video_in_a_long_silence_of_the_track_gets_no_invented_position(tmp_path):
    path = video(tmp_path / "a.mp4", tags=made_at(0))
    assert "no fix from" in reason(path, gps=write(tmp_path / "x.gpx", gpx([(-9999, 50, 8), (9999, 51, 8)])))
    assert only(path, gps=write(tmp_path / "parked.gpx", gpx([(-9999, 50, 8), (9999, 50, 8)]))).notes == ()


def test_track_that_covers_part_of_the_video_gets_a_note(tmp_path):
    write(tmp_path / "a.gpx", northwards(6, 10))
    assert "first 6 s" in only(video(tmp_path / "a.mp4", tags=made_at(0))).notes[0]


def test_neighbours_sidecar_is_not_borrowed(tmp_path):
    write(tmp_path / "a.gpx", northwards(-10, 1))
    assert "no position" in reason(video(tmp_path / "b.mp4", tags=made_at(0)))


def test_log_with_no_date_is_matched_by_time_of_day(tmp_path):
    write(tmp_path / "a.nmea", gga("235955") + gga("000005", "5006.000,N,00800.000,E"))
    recording = only(video(tmp_path / "a.mp4", tags=made_at(43_195)))
    assert recording.place.at(NOON_MS + 43_200_000).lat == pytest.approx(50.05)


@pytest.mark.parametrize("zone", [ZoneInfo("Europe/Minsk"), None])
def test_blackvue_lenses_share_a_sidecar_and_look_opposite_ways(tmp_path, zone):
    (tmp_path / "20170709_082417_N.gps").symlink_to(shared("gps/nmea/20170709_082417_N.gps"))
    front, rear = recordings(*(video(tmp_path / f"20170709_082417_N{lens}.mp4") for lens in "FR"), zone=zone)
    assert front.start_ms == rear.start_ms == parse_time("2017-07-09T05:24:17Z")
    assert front.place.at(front.start_ms).lat == pytest.approx(53.955210)
    assert front.place.at(front.start_ms).bearing_deg == pytest.approx(301, abs=2)
    assert rear.place.at(rear.start_ms).bearing_deg == pytest.approx(121, abs=2)


def test_drone_follows_its_cues_whatever_its_clock_says(tmp_path):
    cues = [f"2026-03-01 13:00:0{s}\n[latitude: 50.00{s}] [longitude: 8.0]" for s in range(10)]
    write(tmp_path / "DJI_0001.SRT", srt(*cues))
    path = video(tmp_path / "DJI_0001.MP4")
    position = only(path, start_ms=7000).place.at(9500)
    assert (position.lat, position.HasField("bearing_deg")) == (pytest.approx(50.0025), False)
    assert starts_s(path, zone=BERLIN) == {"DJI_0001": 0}
    assert "--timezone" in reason(path)


@pytest.mark.parametrize(
    "cue", ["[lat: 50] [lon: 8] [gb_yaw: -90.0 gb_pitch: 0]", "GPS (8, 50, 9), G.PRY (-9°, 0°, -90°)"]
)
def test_drone_looks_where_its_gimbal_does(tmp_path, cue):
    track = write(tmp_path / "flight.srt", srt(cue))
    assert only(video(tmp_path / "a.mp4"), gps=track, start_ms=0).place.at(0).bearing_deg == 270


def test_subtitles_given_for_several_files_run_on_through_them(tmp_path):
    track = write(tmp_path / "flight.srt", srt(*(f"[lat: 50.{s:03}] [lon: 8]" for s in range(20))))
    paths = [video(tmp_path / f"{n}.mp4") for n in (1, 2)]
    second = recordings(*paths, gps=track, start_ms=0, camera="drone")[1]
    assert second.place.at(second.start_ms).lat == pytest.approx(50.010)


def test_sidecar_with_no_position_is_named_and_still_gives_the_time(tmp_path):
    write(tmp_path / "a.srt", srt("2026-03-01 12:00:07\n[iso : 100]"))
    path = video(tmp_path / "a.mp4")
    assert "a.srt: no position" in reason(path, zone=UTC)
    assert starts_s(path, zone=UTC, cameras={"a": Camera(at=AT)}) == {"a": 7}


def test_planning_holds_no_file_open(tmp_path):
    for n in range(20):
        video(tmp_path / f"{n}.mp4", seconds=1, tags=made_at(n))
        write(tmp_path / f"{n}.wmv", "broken")
    before = len(os.listdir("/dev/fd"))  # noqa: PTH208
    result = plan(tmp_path, at=AT)
    assert len(os.listdir("/dev/fd")) <= before  # noqa: PTH208
    assert ([len(stream) for stream in result.streams], len(result.unreadable)) == ([20], 20)
