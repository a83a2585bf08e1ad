import struct
from pathlib import Path

import pytest

from roadmesh.domain.errors import InputError
from roadmesh.ingest.gps.reader import read_gps
from tests.ingest.footage import NOON_MS, gga, gpx, made_at, video, write
from tests.ingest.gps.dashcams import appended, box, fix_at, with_track
from tests.ingest.test_plan import BERLIN, only, reason
from tests.support import shared

SECONDS = range(10)
LATS = [pytest.approx(50 + second / 10_000, abs=1e-7) for second in SECONDS]
LOG = "".join(map(fix_at, SECONDS)).encode()


def lats(recording):
    return [recording.place.at(recording.start_ms + second * 1000).lat for second in SECONDS]


def each_second(spelling="{}"):
    return [(second, spelling.format(fix_at(second)).encode("latin-1")) for second in SECONDS]


def thinkware(path, tags=None):
    """Five samples a second, of which one has a sentence, without its $."""
    samples = [
        (i / 5, "gsensori,4,512,-67,-12,100;" + (fix_at(i // 5)[1:] + ";") * (i % 5 == 0)) for i in range(50)
    ]
    return with_track(path, [(s, f"{text}CAR,0,0,0".encode()) for s, text in samples], "mov_text", tags=tags)


def blackvue(path, tags=None):
    lines = "".join(f"[{NOON_MS + 3_600_000 + second * 1000}]{fix_at(second)}\n" for second in SECONDS)
    return appended(video(path, tags=tags), box(b"free", box(b"gps ", lines.encode() + bytes(99))))


def between_frames(second):
    return box(b"free", b"GPS @\x01\0\0" + bytes(36) + b"20260301130000\0\0 " + fix_at(second).encode())


def text_stream_in_avi(path):
    """FFmpeg writes none, so a second picture stream is relabelled."""
    data = with_track(path, each_second(), "mjpeg").read_bytes()
    before, _, after = data.rpartition(b"vids")
    return write(path, before + b"txts" + after.replace(b"01dc", b"01tx"))


LAYOUTS = {
    "subtitles.mp4": lambda path: with_track(path, each_second(), "mov_text"),
    "binary around it.mov": lambda path: with_track(path, each_second("\0\0\0\0\xff\xe8G{}\0\0"), "mov_text"),
    "thinkware.mp4": thinkware,
    "subtitles.mkv": lambda path: with_track(path, each_second(), "subrip"),
    "data.ts": lambda path: with_track(path, each_second(), None, first_s=5000),
    "one sample.mp4": lambda path: with_track(path, [(9, LOG)], "mov_text"),
    "blackvue.mp4": blackvue,
    "blocks.mov": lambda path: appended(video(path), *map(between_frames, SECONDS)),
    "user data.mp4": lambda path: video(path, tags={"comment": LOG.decode()}),
    "text stream.avi": text_stream_in_avi,
    "chunk.avi": lambda path: appended(video(path), b"JUNK" + struct.pack("<I", len(LOG)) + LOG),
    "no extension": lambda path: video(path, tags={"comment": LOG.decode()}, format="mp4"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_nmea_inside_a_video_gives_its_start_and_positions(tmp_path, name):
    path = LAYOUTS[name](tmp_path / name)
    assert [fix.lat for fix in read_gps(path).fixes] == LATS
    found = only(path)
    assert (found.start_ms, found.place_from, found.notes) == (NOON_MS, "GPS in the video", ())
    assert lats(found) == LATS


def test_real_blackvue_log_reads_the_same_inside_a_video(tmp_path):
    for log in shared("gps/nmea").glob("*.gps"):
        path = appended(video(tmp_path / "a.mp4", seconds=1), box(b"free", box(b"gps ", log.read_bytes())))
        assert read_gps(path).fixes == read_gps(log).fixes != ()


def test_options_and_a_sidecar_win_over_what_is_inside(tmp_path):
    path, other = thinkware(tmp_path / "a.mp4"), gpx([(0, 2, 8), (10, 2, 8)])
    assert lats(only(path, at=(1, 8))) == [1] * 10
    assert lats(only(path, gps=write(tmp_path / "other.gpx", other))) == [2] * 10
    write(tmp_path / "a.gpx", other)
    assert lats(only(path)) == [2] * 10


def test_one_lens_lends_its_positions_to_another(tmp_path):
    rear = only(video(tmp_path / "rear.mp4"), gps=thinkware(tmp_path / "front.mp4"))
    assert (lats(rear), rear.place.at(NOON_MS).bearing_deg) == (LATS, 180)


@pytest.mark.parametrize("camera", [thinkware, blackvue])
def test_positions_follow_the_frames_under_any_start(tmp_path, camera):
    assert lats(only(camera(tmp_path / "a.mp4"), start_ms=7000)) == LATS


@pytest.mark.parametrize("camera", [thinkware, blackvue])
@pytest.mark.parametrize(
    ("created_s", "cause"), [(10, "marks the end"), (3600, "local time"), (-9_999_999, "GPS track says")]
)
def test_satellites_clock_corrects_the_cameras(tmp_path, camera, created_s, cause):
    found = only(camera(tmp_path / "a.mp4", made_at(created_s)))
    assert (found.start_ms, lats(found)) == (NOON_MS, LATS)
    assert cause in found.notes[0]


def test_nmea_in_local_time_is_named_by_the_files_name(tmp_path):
    samples = [(second, fix_at(second, hours_ahead=1).encode()) for second in SECONDS]
    path = with_track(tmp_path / "20260301_130000.mp4", samples, "mov_text")
    assert "--assume gps-local" in only(path, zone=BERLIN).notes[0]
    found = only(path, zone=BERLIN, assume=frozenset({"gps-local"}))
    assert (found.start_ms, lats(found), found.notes) == (NOON_MS, LATS, ())


def test_late_first_fix_does_not_move_the_start(tmp_path):
    late = only(with_track(tmp_path / "track.mp4", each_second()[6:], "mov_text"))
    assert (late.start_ms, lats(late)[6:]) == (NOON_MS, LATS[6:])
    assert "first 6 s" in late.notes[0]
    boxed = video(tmp_path / "box.mp4", tags=made_at(0) | {"comment": "".join(map(fix_at, range(3, 10)))})
    assert (only(boxed).start_ms, lats(only(boxed))[3:]) == (NOON_MS, LATS[3:])


def test_sentences_with_no_date_follow_their_samples(tmp_path):
    samples = [(s, gga(f"03000{s}", f"50{0.006 * s:07.4f},N,00800.000,E").encode()) for s in SECONDS]
    assert lats(only(with_track(tmp_path / "a.mp4", samples, "mov_text", tags=made_at(0)))) == LATS


def test_time_lapse_gets_a_warning(tmp_path):
    samples = [(second, fix_at(30 * second).encode()) for second in SECONDS]
    assert "time-lapse" in only(with_track(tmp_path / "a.mp4", samples, "mov_text")).notes[0]


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "mov_text"), ("a.mkv", "subrip")])
def test_drones_subtitles_inside_the_video_are_used(tmp_path, name, codec):
    cue = "F/2.8, SS 30, ISO 100, GPS ({}, {:.4f}, 17), D 2.1m"
    samples = [(s, cue.format(*((118.5, 50 + s / 10_000) if s else (0, 0))).encode()) for s in SECONDS]
    found = only(with_track(tmp_path / name, samples, codec, tags=made_at(0)))
    assert (lats(found), found.place.at(NOON_MS).lon) == ([LATS[1], *LATS[1:]], 118.5)


def test_video_with_no_fix_or_no_telemetry_says_which(tmp_path):
    void = [(second, fix_at(second, "V").encode()) for second in SECONDS]
    assert "no valid GPS fix" in reason(with_track(tmp_path / "a.mp4", void, "mov_text", tags=made_at(0)))
    spoken = with_track(tmp_path / "b.mp4", [(0, b"Later: turn left.")], "mov_text", tags=made_at(0))
    assert "no position: give --at" in reason(spoken)
    with pytest.raises(InputError, match=r"b\.mp4: no position in this video.*Binary"):
        read_gps(spoken)


def test_sentences_between_the_frames_of_a_large_file_are_all_found(tmp_path):
    parts = (part for second in SECONDS for part in (between_frames(second), 3_000_000))
    assert [fix.lat for fix in read_gps(appended(video(tmp_path / "a.mp4"), *parts)).fixes] == LATS


@pytest.mark.parametrize("log", [b"", LOG * 2], ids=["none", "at the end"])
def test_large_file_is_read_only_at_its_ends(tmp_path, log):
    def read_bytes():
        return int(Path("/proc/thread-self/io").read_text().split()[1])

    path = appended(video(tmp_path / "a.mp4", tags=made_at(0)), 2_000_000_000, box(b"free", log))
    before = read_bytes()
    if log:
        assert len(read_gps(path).fixes) == 10
    else:
        with pytest.raises(InputError, match="no position"):
            read_gps(path)
    assert read_bytes() - before < 20_000_000
