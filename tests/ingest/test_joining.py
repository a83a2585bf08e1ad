from datetime import UTC
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.ingest.joining import join
from roadmesh.ingest.places import FixedPlace
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.recording import Recording
from tests.ingest.footage import NOON_MS, northwards, srt, video, write


def recording(name, start_s, duration_s=60, columns=32):
    start_ms, duration_ms = round(start_s * 1000), round(duration_s * 1000)
    return Recording(
        Path(f"{name}.mp4"), name, "x", start_ms, "", duration_ms, columns, 32, FixedPlace(1, 1), ""
    )


def names(*recordings):
    return sorted([r.id for r in stream] for stream in join(recordings))


@pytest.mark.parametrize(("start_s", "joined_s"), [(60.9, 60), (59.1, 60), (61, 61), (58, 58), (63, 63)])
def test_near_start_is_snapped_and_a_real_overlap_or_pause_is_kept(start_s, joined_s):
    ((_, second),) = join([recording("b", start_s), recording("a", 0)])
    assert second.start_ms == joined_s * 1000


@pytest.mark.parametrize(
    "second", [recording("b", 63.1), recording("b", 56.9), recording("b", 60, columns=64)]
)
def test_distant_or_differently_sized_file_begins_a_new_stream(second):
    assert names(recording("a", 0), second) == [["a"], ["b"]]


@pytest.mark.parametrize(
    "series",
    [
        "20260301_12{:02}00_NF 20260301_12{:02}00_NR",
        "ch1_20260301_12{:02}00 ch2_20260301_12{:02}00",
        "MOVA00{:02} MOVB00{:02}",
        "1/clip{} 2/clip{}",
        "left_{} right_{}",
    ],
)
@given(jitter_s=st.lists(st.sampled_from([0, 1]), min_size=8, max_size=8))
def test_simultaneous_series_are_not_cross_joined(series, jitter_s):
    expected = [[name.format(n) for n in range(8, 12)] for name in series.split()]
    late_s = iter(jitter_s)
    files = [recording(name, 60 * n + next(late_s)) for lens in expected for n, name in enumerate(lens)]
    assert names(*files) == expected


def test_front_is_not_continued_by_rear_when_files_are_missing():
    assert names(recording("001F", 0), recording("002R", 60)) == [["001F"], ["002R"]]
    assert names(recording("b1", 0), recording("a2", 60), recording("b2", 61)) == [["a2"], ["b1", "b2"]]


def test_event_file_continues_the_normal_file_of_its_lens():
    files = [recording(f"0{n}_{kind}{lens}", 60 * n) for n, kind in enumerate("NE") for lens in "FR"]
    assert names(*files) == [["00_NF", "01_EF"], ["00_NR", "01_ER"]]


def test_very_short_files_join_in_order_but_not_with_simultaneous_ones():
    assert names(*(recording(f"{n}", n, 1) for n in range(5))) == [["0", "1", "2", "3", "4"]]
    assert names(recording("a", 0, 2), recording("b", 0, 2.2)) == [["a"], ["b"]]


@given(st.lists(st.integers(59_000, 61_000), min_size=2, max_size=60), st.integers(0, 999), st.randoms())
def test_whole_second_names_give_one_stream_that_neither_drifts_nor_changes_as_it_grows(
    lengths, first_ms, random
):
    files = [
        recording(f"{n}", (first_ms + sum(lengths[:n])) // 1000, length / 1000)
        for n, length in enumerate(lengths)
    ]
    (stream,) = join(random.sample(files, len(files)))
    assert [r.start_ms for r in stream[1:]] == [r.end_ms for r in stream[:-1]]
    assert all(abs(joined.start_ms - own.start_ms) < 1000 for joined, own in zip(stream, files, strict=True))
    assert join(files[:-1]) == [stream[:-1]]


def test_camera_whose_clock_runs_fast_is_followed_within_a_second():
    (stream,) = join([recording(f"{n}", 60 * n, 59.7) for n in range(100)])
    assert max(abs(r.start_ms - 60_000 * n) for n, r in enumerate(stream)) == 900


def test_later_file_and_longer_track_leave_earlier_recordings_alone(tmp_path):
    def planned():
        (stream,) = plan_recordings([tmp_path], PlanOptions(zone=UTC)).streams
        return [(r.id, r.start_ms - NOON_MS, r.place.fingerprint) for r in stream]

    video(tmp_path / "20260301_120000.mp4", seconds=10.4)
    video(tmp_path / "20260301_120010.mp4", seconds=10.4)
    write(tmp_path / "drive.gpx", northwards(0, 22))
    before = planned()
    video(tmp_path / "20260301_120020.mp4", seconds=10.4)
    write(tmp_path / "drive.gpx", northwards(0, 99))
    assert planned()[:2] == before
    assert [start_ms for _, start_ms, _ in planned()] == [0, 10_400, 20_800]


def test_cues_move_with_a_snapped_start(tmp_path):
    for name in ("20260301_120000", "20260301_120010"):
        video(tmp_path / f"{name}.mp4", seconds=10.4)
        write(tmp_path / f"{name}.srt", srt(*(f"[lat: 5{s}] [lon: 8]" for s in range(10))))
    ((_, second),) = plan_recordings([tmp_path], PlanOptions(zone=UTC)).streams
    assert second.place.at(NOON_MS + 10_400 + 1000).lat == 51
