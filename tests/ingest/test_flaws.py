"""What is read of a flawed file, and what its user is told."""

import os
import re

import av
import pytest

from roadmesh.ingest import duration
from roadmesh.ingest.segments import RecordingSource
from tests.decode.clips import (
    KINDS,
    counting,
    decoded,
    of_kind,
    recording,
    restamp,
    shown,
    spoil,
)
from tests.support import shared

NO_B_FRAMES = {"bf": "0", "g": "12", "sc_threshold": "0"}
WRAP_S = 2**33 / 90_000

pytestmark = pytest.mark.usefixtures("heard")


@pytest.fixture
def read(caplog):
    """Gives the time and number of each frame, and the warnings without the file's name."""
    return lambda path: (
        shown(decoded(recording(path))),
        [message.partition(f"{path.name}: ")[2] for message in caplog.messages],
    )


def at_their_times(numbers):
    return [(40 * number, number) for number in numbers]


def places(path):
    with av.open(path) as container:
        return [packet.pos for packet in container.demux(video=0) if packet.size]


@pytest.mark.parametrize("kind", KINDS)
def test_sound_file_has_no_warning(read, tmp_path, kind):
    assert read(of_kind(tmp_path, kind, 30))[1] == []


def test_whole_clip_whose_header_overstates_its_length_has_no_warning(caplog):
    assert len(list(RecordingSource([recording(shared("video/plate-fr-dashcam-rain.mp4"))]).read(0))) > 15
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("name", "muxing", "end"),
    [
        ("a.mp4", {"movflags": "faststart"}, "to 4.0 s, its stated end"),
        ("a.mkv", {}, "to 4.0 s, its stated end"),
        ("a.avi", {}, "to 4.0 s, its stated end"),
        ("a.mp4", {"movflags": "frag_keyframe+empty_moov"}, "on"),
        ("a.ts", {}, "on"),
    ],
)
def test_cut_off_file_is_read_to_the_cut_which_is_named(read, tmp_path, name, muxing, end):
    path = counting(tmp_path / name, 100, options=NO_B_FRAMES, muxing=muxing)
    os.truncate(path, places(path)[50] + 5)
    assert read(path) == (at_their_times(range(50)), [f"it is cut off, which leaves a gap from 2.0 s {end}"])


@pytest.mark.parametrize("kind", ["h264.ts", "h264.mkv", "h264.avi", "mjpeg.avi", "fragmented.mp4"])
def test_frames_beyond_a_ruined_stretch_keep_their_times_and_the_gap_is_named(read, tmp_path, kind):
    muxing = KINDS[kind].get("muxing", {"cluster_time_limit": "20"} if "mkv" in kind else {})
    path = counting(tmp_path / kind, 96, **KINDS[kind] | {"muxing": muxing})
    data, start, end = bytearray(path.read_bytes()), places(path)[24] - 8, places(path)[45]
    start = data.rindex(b"moof", 0, start) - 4 if "fragmented" in kind else start
    data[start:end] = bytes(end - start)
    path.write_bytes(data)
    seen, told = read(path)
    assert (seen[:20], seen[-48:]) == (at_their_times(range(20)), at_their_times(range(48, 96)))
    assert any(re.match(r"it has a gap from (0\.9|1\.0) s to 1\.[89] s", warning) for warning in told), told


def test_damage_too_short_for_a_gap_is_named_up_to_the_next_key_frame(read, tmp_path):
    path = spoil(counting(tmp_path / "a.mp4", options=NO_B_FRAMES), 16, 1)
    assert read(path)[1] == ["frames are damaged or missing from 0.6 s to 1.0 s"]


def test_stream_joined_long_before_a_key_frame_is_read_from_it(read, tmp_path):
    path = counting(tmp_path / "a.ts", 250, options=NO_B_FRAMES | {"g": "230"})
    path.write_bytes(path.read_bytes()[places(path)[5] :])
    assert read(path) == (
        [(40 * (number - 5), number) for number in range(230, 250)],
        ["frames are damaged or missing from 0.0 s to 9.0 s"],
    )


@pytest.mark.parametrize("by_s", [-5, -3600, WRAP_S - 7200])
@pytest.mark.parametrize(("options", "at"), [(KINDS["h264.ts"]["options"], 25), (NO_B_FRAMES, 30)])
def test_time_runs_on_where_the_clock_is_set_back_between_key_frames(read, tmp_path, options, at, by_s):
    path = restamp(restamp(counting(tmp_path / "a.ts", options=options), 0, 9000), at, by_s)
    back_s = -by_s % WRAP_S
    seen, (warning,) = read(path)
    assert seen == at_their_times(range(50))
    assert warning.startswith(f"its timestamps jump back by {back_s:.1f} s at {at / 25:.1f} s")


def test_leap_of_hours_is_believed_and_named(read, tmp_path):
    seen, told = read(restamp(counting(tmp_path / "a.ts"), 25, 7200))
    assert seen == [(40 * number + 7_200_000 * (number >= 25), number) for number in range(50)]
    assert told == ["it has a gap from 1.0 s to 7201.0 s: video was lost, or its timestamps jump ahead"]


def test_leap_of_years_is_a_clock_being_set(read, tmp_path):
    times_ms = [40 * number + 10**12 * (number >= 25) for number in range(50)]
    seen, told = read(counting(tmp_path / "a.mkv", times_ms=times_ms, options=NO_B_FRAMES))
    assert seen == at_their_times(range(50))
    assert told[0].startswith("its timestamps jump ahead by 1000000000.0 s at 1.0 s")


@pytest.mark.parametrize("by_s", [0, -8, -3600])
def test_large_transport_stream_is_as_long_as_it_plays(tmp_path, monkeypatch, by_s):
    monkeypatch.setattr(duration, "_SMALL_FILE_BYTES", 0)
    path = restamp(restamp(counting(tmp_path / "a.ts", 500), 0, 9000), 120, by_s)
    assert recording(path).duration_ms == 20_000
