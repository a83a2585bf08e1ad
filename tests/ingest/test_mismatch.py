"""Each fault must be named, and the options that the message gives must lead to the clean result."""

import re
from zoneinfo import ZoneInfo

import pytest

from roadmesh.cli.planning import assumptions
from roadmesh.domain.errors import InputError
from tests.ingest.footage import NOON_MS, gpx, made_at, northwards, video, write
from tests.ingest.test_plan import AT, BERLIN, only, plan, reason, recordings

HOUR = 3600


def advised(message):
    """The options that it says to give."""
    advice = dict(re.findall(r"--(assume|timezone) (\S+?)(?:[.,] |\s|$)", message.partition("; give ")[2]))
    zone = {"zone": ZoneInfo(advice["timezone"])} if "timezone" in advice else {}
    return zone | {"assume": assumptions([advice.get("assume", "")])}


def drive(first_s, last_s, ahead_s=0, lon=8, step_s=1):
    return gpx((s + ahead_s, round(50 + s / 10_000, 6), lon) for s in range(first_s, last_s + 1, step_s))


def course(recording):
    return [(ms, recording.place.at(ms).lat) for ms in range(recording.start_ms, recording.end_ms, 500)]


def clean(first_s, seconds):
    times_ms = range(first_s * 1000, (first_s + seconds) * 1000, 500)
    return [(NOON_MS + ms, pytest.approx(50 + ms / 1e7, abs=1e-7)) for ms in times_ms]


@pytest.mark.parametrize("zone", [None, BERLIN], ids=["no zone", "zone"])
@pytest.mark.parametrize(("seconds", "track"), [(3, "a.gpx"), (20, "drive.gpx")])
@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ("created-at-end", "creation time marks the end of the clip"),
        ("created-local", "creation time is local time"),
        ("gps-local", "GPS times are local time"),
        ("created-at-end,created-local", "marks the end of the clip, and the creation time is local"),
        ("created-at-end,gps-local", "marks the end of the clip, and the GPS times are local"),
    ],
)
def test_fault_is_named_and_its_option_gives_the_clean_result(tmp_path, faults, cause, seconds, track, zone):
    created_s = seconds * ("created-at-end" in faults) + HOUR * ("created-local" in faults)
    path = video(tmp_path / "a.mp4", seconds, fps=1, tags=made_at(created_s))
    write(tmp_path / track, drive(0, seconds, HOUR * ("gps-local" in faults)))
    message = reason(path, zone=zone)
    assert cause in message
    assert f"give --assume {faults}" in message
    mended = only(path, **{"zone": zone} | advised(message))
    assert (course(mended), mended.notes) == (clean(0, seconds), ())


@pytest.mark.parametrize(("lon", "ahead_h"), [(-74, -5), (77, 5.5), (174, 13), (-3, 1)])
@pytest.mark.parametrize("fault", ["created-local", "gps-local"])
def test_longitude_tells_which_clock_is_the_local_one(tmp_path, fault, lon, ahead_h):
    path = video(tmp_path / "a.mp4", tags=made_at(ahead_h * HOUR * (fault == "created-local")))
    track = write(tmp_path / "drive.gpx", drive(-30, 40, ahead_h * HOUR * (fault == "gps-local"), lon))
    message = reason(path, gps=track)
    assert f"--assume {fault} --timezone" in message
    assert course(only(path, gps=track, **advised(message))) == clean(0, 10)


def test_local_track_is_named_under_an_explicit_start(tmp_path):
    path, track = video(tmp_path / "a.mp4"), write(tmp_path / "x.gpx", drive(0, 10, HOUR))
    options = {"gps": track, "start_ms": NOON_MS}
    assert course(only(path, **options, **advised(reason(path, **options)))) == clean(0, 10)


def test_track_with_no_offset_is_local_unless_it_fits_only_as_utc(tmp_path):
    path = video(tmp_path / "a.mp4", tags=made_at(0))
    write(tmp_path / "a.gpx", drive(0, 10, HOUR).replace("+00:00", ""))
    assert "--timezone" in reason(path)
    assert course(only(path, zone=BERLIN)) == clean(0, 10)
    write(tmp_path / "a.gpx", drive(0, 10).replace("+00:00", ""))
    assert advised(reason(path, zone=BERLIN)) == {"assume": {"gps-utc"}}
    assert course(only(path, zone=BERLIN, assume=frozenset({"gps-utc"}))) == clean(0, 10)


def test_camera_left_on_summer_time_is_named(tmp_path):
    path = video(tmp_path / "20260301_140000.mp4")
    write(tmp_path / "20260301_140000.nmea", drive(0, 10))
    message = reason(path, zone=BERLIN)
    assert "clock is on UTC+2" in message
    assert course(only(path, **advised(message))) == clean(0, 10)


def test_clips_that_a_long_local_track_covers_wrongly_are_warned_of_by_one_that_it_misses(tmp_path):
    for name, start_s in (("a", 60), ("b", 2 * HOUR)):
        video(tmp_path / f"van/{name}.mp4", tags=made_at(start_s))
    options = {"gps": write(tmp_path / "day.gpx", drive(0, 3 * HOUR, HOUR, step_s=30)), "zone": BERLIN}
    result = plan(tmp_path / "van", **options)
    ((covered,),), (missed,) = result.streams, result.unreadable
    assert advised(covered.notes[0]) == advised(missed.reason) == {"assume": {"gps-local"}}
    mended = recordings(tmp_path / "van", **options, **advised(missed.reason))
    assert list(map(course, mended)) == [clean(60, 10), clean(2 * HOUR, 10)]
    assert "--timezone with the camera's zone" in reason(missed.path, gps=options["gps"])


def test_name_with_no_zone_still_shows_a_creation_time_at_the_end(tmp_path):
    path = video(tmp_path / "20260301_130000.mp4", tags=made_at(10))
    track = write(tmp_path / "day.gpx", drive(-100, 100))
    assert course(only(path, gps=track, **advised(reason(path, gps=track)))) == clean(0, 10)
    assert "--assume created-at-end" in only(path, at=AT).notes[-1]


def test_sidecar_that_begins_a_clips_length_early_is_noted_though_it_covers_it(tmp_path):
    write(tmp_path / "a.gpx", drive(0, 60))
    assert "give --assume created-at-end" in only(video(tmp_path / "a.mp4", tags=made_at(10))).notes[0]


@pytest.mark.parametrize(("created_s", "is_named"), [((10, 20, 24), True), ((0, 10, 20), False)])
def test_files_that_meet_only_by_their_ends_are_noted(tmp_path, created_s, is_named):
    for i, seconds in enumerate((10, 10, 4)):
        video(tmp_path / f"{i}.mp4", seconds, tags=made_at(created_s[i]))
    notes = [note for found in recordings(tmp_path, at=AT) for note in found.notes]
    assert ["--assume created-at-end" in note for note in notes] == [True] * 3 * is_named
    if is_named:
        (stream,) = plan(tmp_path, at=AT, **advised(notes[0])).streams
        assert [found.start_ms - NOON_MS for found in stream] == [0, 10_000, 20_000]


def test_track_that_is_only_short_or_anothers_is_blamed_on_no_clock(tmp_path):
    path = video(tmp_path / "b.mp4", tags=made_at(0))
    assert only(path, gps=write(tmp_path / "x/stopped.gpx", northwards(-500, 5))).start_ms == NOON_MS
    assert "--assume" not in reason(path, gps=write(tmp_path / "x/other.gpx", northwards(500, 510)))
    video(tmp_path / "a.mp4", tags=made_at(-10))
    write(tmp_path / "a.gpx", northwards(-10, 0))
    assert "--assume" not in reason(path)


def test_assumption_that_is_wrong_for_a_video_is_named(tmp_path):
    write(tmp_path / "a.gpx", drive(0, 10))
    path = video(tmp_path / "a.mp4", tags=made_at(0))
    assert "created-at-end is wrong for it" in reason(path, assume=frozenset({"created-at-end"}))


def test_true_offset_is_not_taken_for_a_false_z(tmp_path):
    track = drive(0, 10, HOUR).replace("+00:00", "+01:00")
    write(tmp_path / "a.gpx", track)
    path = video(tmp_path / "a.mp4", tags=made_at(0))
    assert course(only(path, zone=ZoneInfo("Asia/Tokyo"), assume=frozenset({"gps-local"}))) == clean(0, 10)


def test_bad_assumptions_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"(?s)'end' is not one of.*created-at-end"):
        assumptions(["gps-local,end"])
    with pytest.raises(InputError, match="not both"):
        assumptions(["gps-local", "gps-utc"])
    with pytest.raises(InputError, match="give --timezone"):
        plan(tmp_path, assume=frozenset({"gps-local"}))
