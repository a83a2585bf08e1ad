from contextlib import suppress
from itertools import count

import cv2
import numpy as np
import pytest

from roadmesh.decode.stage import DecodeStage
from roadmesh.ingest.places import MovingPlace
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.log import Run
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import DEAD_LETTERS, FRAME_INFO, SEGMENTS
from roadmesh.runtime.worker import Worker
from roadmesh.v1 import records_pb2 as pb
from tests.decode.clips import KINDS, counting, decoded, film, frames, gaps, of_kind, recording, shown, spoil
from tests.ingest.footage import NOON_MS
from tests.runtime.crashes import Crash, DyingLog
from tests.runtime.toys import everything


def street(columns=640, rows=360):
    noise = np.random.default_rng(1).integers(60, 200, (rows // 12, columns // 12, 3), np.uint8)
    return cv2.resize(noise, (columns, rows), interpolation=cv2.INTER_CUBIC)


def with_car(left, width=20):
    return cv2.rectangle(street(), (left, 200), (left + width, 200 + width // 2), (20, 20, 20), cv2.FILLED)


def watched(folder, pictures):
    path = film(folder / "a.mp4", pictures, fps=5, options={"preset": "ultrafast", "qp": "18"})
    return decoded(recording(path), sample_fps=5)


def analysed_ms(records):
    return [r.time_ms - NOON_MS for r in frames(records) if r.marker.status == pb.FRAME_STATUS_ANALYSED]


@pytest.mark.parametrize(("fps", "every"), [(5, 1), (10, 2), (25, 5), (30, 6), (60, 12), (2, 1)])
def test_sampling_goes_by_time_whatever_the_frame_rate(tmp_path, fps, every):
    records = decoded(recording(counting(tmp_path / "a.mp4", 2 * fps - 1, fps=fps)), sample_fps=5)
    times_ms = [time_ms for time_ms, _ in shown(records)]
    assert times_ms == pytest.approx([n * 1000 / fps for n in range(0, 2 * fps - 1, every)], abs=20)


def test_jitter_does_not_skip_a_sample(tmp_path):
    times_ms = [0, 195, 405, 590, 810, 1000, 1185]
    records = decoded(recording(counting(tmp_path / "a.mkv", 7, times_ms=times_ms)), sample_fps=5)
    assert [time_ms for time_ms, _ in shown(records)] == times_ms


def test_long_pause_in_the_video_is_a_gap(tmp_path):
    times_ms = [*range(0, 1000, 40), *range(60_000, 61_000, 40)]
    records = decoded(recording(counting(tmp_path / "a.mkv", 50, times_ms=times_ms)))
    assert ([time_ms for time_ms, _ in shown(records)], gaps(records)) == (times_ms, [961])


def test_still_scene_is_unchanged_yet_analysed_at_first_and_then_ever_more_rarely(tmp_path):
    noise = np.random.default_rng(2)
    pictures = [cv2.add(street(), noise.integers(0, 12, (360, 640, 3), np.uint8)) for _ in range(125)]
    records = watched(tmp_path, pictures)
    assert analysed_ms(records) == [0, 200, 400, 3400, 6800, 13_600, 22_600]
    unchanged = [r for r in frames(records) if r.marker.status == pb.FRAME_STATUS_UNCHANGED]
    assert [r.pixels for r in unchanged] == [None] * 118
    assert [r.marker for r in frames(records, FRAME_INFO)] == [r.marker for r in frames(records)]


def test_small_car_is_analysed_for_as_long_as_it_moves(tmp_path):
    records = watched(tmp_path, [with_car(100 + 6 * min(max(step - 5, 0), 4)) for step in range(14)])
    assert analysed_ms(records) == [0, 200, 400, 1200, 1400, 1600, 1800]


def with_clock(picture, step):
    return cv2.putText(
        picture, f"08:15:{step // 5:02}", (20, 40), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2
    )


def test_burnt_in_clock_is_soon_no_reason_to_look_and_hides_no_car(tmp_path):
    pictures = [with_clock(with_car(100 + 6 * max(step - 95, 0)), step) for step in range(100)]
    looks_ms = analysed_ms(watched(tmp_path, pictures))
    assert len([ms for ms in looks_ms if 11_000 <= ms <= 19_000]) <= 1
    assert looks_ms[-4:] == [19_200, 19_400, 19_600, 19_800]


def test_small_car_that_moves_in_one_spot_is_not_taken_for_a_clock(tmp_path):
    records = watched(tmp_path, [with_car(100 + 6 * (step % 2)) for step in range(40)])
    assert len(analysed_ms(records)) == 40


def test_slow_change_adds_up_until_it_is_analysed(tmp_path):
    records = watched(tmp_path, [street() + 3 * step for step in range(12)])
    assert 0 < len(analysed_ms(records)[3:]) <= 3


def test_panning_view_is_measured_in_full_size_pixels(tmp_path):
    wide = street(800)
    first, *rest = frames(watched(tmp_path, [wide[:, 10 * n : 10 * n + 640] for n in range(4)]), FRAME_INFO)
    assert list(first.value.view_motion) == []
    assert [r.value.view_moving for r in rest] == [True] * 3
    assert list(rest[-1].value.view_motion) == pytest.approx([1, 0, -10, 0, 1, 0], abs=0.4)


def test_large_vehicle_does_not_make_the_view_move(tmp_path):
    records = watched(tmp_path, [with_car(100 + 20 * step, width=280) for step in range(5)])
    assert [(r.value.view_moving, r.value.view_motion) for r in frames(records, FRAME_INFO)] == [
        (False, [])
    ] * 5


def test_detailed_traffic_that_fills_a_plain_road_does_not_make_the_view_move(tmp_path):
    road = cv2.convertScaleAbs(street(), alpha=0.3, beta=80)
    vehicle = cv2.resize(np.random.default_rng(2).integers(0, 255, (36, 42, 3), np.uint8), (250, 220))
    pictures = [road.copy() for _ in range(5)]
    for step, picture in enumerate(pictures):
        for left in (8 * step, 350 + 8 * step):
            picture[70:290, left : left + 250] = vehicle
    assert not any(r.value.view_moving for r in frames(watched(tmp_path, pictures), FRAME_INFO))


def test_change_of_exposure_does_not_make_the_view_move(tmp_path):
    pictures = [cv2.convertScaleAbs(street(), alpha=gain) for gain in (0.6, 0.75, 0.9, 1.1, 0.8)]
    assert not any(r.value.view_moving for r in frames(watched(tmp_path, pictures), FRAME_INFO))


@pytest.mark.parametrize("overlap", [0, 30])
def test_joined_files_give_each_instant_once_and_name_its_file(tmp_path, overlap):
    second = recording(counting(tmp_path / "b.mkv", first=50 - overlap), 40 * (50 - overlap))
    records = decoded(recording(of_kind(tmp_path, "b-frames.avi")), second)
    assert shown(records) == [(40 * number, number) for number in range(100 - overlap)]
    origins = [(r.value.origin.name, r.value.origin.offset_ms) for r in frames(records, FRAME_INFO)]
    assert origins[49:51] == [("b-frames.avi", 1960), ("b.mkv", 40 * overlap)]


def test_frame_has_the_position_of_the_time_it_is_shown(tmp_path):
    drive = MovingPlace.through([(NOON_MS, 50, 8), (NOON_MS + 2000, 50.002, 8)])
    records = decoded(recording(of_kind(tmp_path, "h264.avi"), place=drive), sample_fps=5)
    lats = [r.value.position.lat for r in frames(records, FRAME_INFO)]
    assert lats == pytest.approx([50 + n / 5000 for n in range(10)], abs=1e-9)


def test_segment_of_an_unknown_codec_is_a_dead_letter(tmp_path):
    segments = list(RecordingSource([recording(counting(tmp_path / "a.mp4", 24))]).read(0))
    segments[0].value.codec = "h999"
    records = [record for batch in Worker(DecodeStage(25)).feed(segments) for record in batch]
    (letter,) = (r.value for r in records if r.topic is DEAD_LETTERS)
    assert (letter.stage, letter.reason) == ("decode", "UnknownCodecError: h999")
    assert [number for _, number in shown(records)] == list(range(12, 24))


def made(stage, segments):
    records = (record for batch in Worker(stage).feed(segments) for record in batch)
    return [(r.key, r.value, None if r.pixels is None else r.pixels.tobytes()) for r in records]


@pytest.mark.parametrize("kind", KINDS)
def test_resuming_after_any_segment_gives_the_same_frames(tmp_path, kind):
    segments = list(RecordingSource([recording(of_kind(tmp_path, kind, 60))]).read(0))
    stage, outputs, saves = DecodeStage(25), [], []
    for segment in segments:
        outputs.append(made(stage, [segment]))
        saves.append((stage.snapshot(), stage.replay_from()))
    for done, (snapshot, replay) in enumerate(saves[:-1], 1):
        (resumed := DecodeStage(25)).restore(snapshot)
        assert made(resumed, segments[replay:]) == [item for output in outputs[done:] for item in output], (
            done
        )


def test_resuming_replays_only_the_last_key_frames(tmp_path):
    segments = list(RecordingSource([recording(counting(tmp_path / "a.mp4", 240))]).read(0))
    made(stage := DecodeStage(5), segments[:-1])
    assert segments[stage.replay_from()].time_ms - NOON_MS >= (240 - 4 * 12) * 40


def run(log, recordings, **options):
    source, stage = RecordingSource(recordings), DecodeStage(5)
    identity = Run.of(source.camera, source.stream, {SEGMENTS: source.lineage}, [stage])
    run_groups(log, identity, [Group("decode", [stage], source)], **options)
    return identity


@pytest.fixture
def two_files(tmp_path):
    damaged = spoil(of_kind(tmp_path, "mjpeg.avi", 40), 15, 12)
    return [recording(of_kind(tmp_path, "open-gop.mp4", 40)), recording(damaged, 1400)]


def test_crash_at_any_commit_of_joined_files_equals_an_undisturbed_run(tmp_path, two_files):
    with SqliteLog(tmp_path) as log:
        expected = everything(log, run(log, two_files), [FRAME_INFO])
    for commits in count():
        with DyingLog(tmp_path / str(commits), commits) as log, suppress(Crash):
            run(log, two_files, checkpoint_s=0)
            break
        with SqliteLog(tmp_path / str(commits)) as log:
            assert everything(log, run(log, two_files), [FRAME_INFO]) == expected, commits
    assert commits > 6


def test_file_added_to_a_finished_stream_equals_both_at_once(tmp_path, two_files):
    with SqliteLog(tmp_path / "whole") as log:
        expected = everything(log, longer := run(log, two_files), [FRAME_INFO])
    with SqliteLog(tmp_path / "grown") as log:
        log.extend(run(log, two_files[:1]), longer, "decode")
        assert everything(log, run(log, two_files), [FRAME_INFO]) == expected
