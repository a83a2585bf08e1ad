import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadmesh.domain.boxes import to_rect
from roadmesh.domain.labels import TYPE_OF_LABEL
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import DETECTIONS, END_OF_STREAM, FRAME_INFO, HEARTBEAT, TRACKS, Record
from roadmesh.track.stage import TrackStage
from roadmesh.v1 import records_pb2 as pb

GAP, UNCHANGED = pb.FRAME_STATUS_GAP, pb.FRAME_STATUS_UNCHANGED
CAR = ("car", 0.95, (100, 200, 300, 320))


def frame(time_ms, found, status=pb.FRAME_STATUS_ANALYSED, **info):
    records = [
        Record(
            DETECTIONS,
            f"{time_ms}_{index}",
            pb.ObjectDetectionRecord(
                type=TYPE_OF_LABEL[label],
                bounding_box=to_rect(box),
                detection_confidence=score,
                time_ms=time_ms,
            ),
        )
        for index, (label, score, box) in enumerate(found)
    ]
    records.append(DETECTIONS.end_of_frame(time_ms, status))
    if status != pb.FRAME_STATUS_GAP:
        records.append(FRAME_INFO.end_of_frame(time_ms, status, columns=1280, rows=720, **info))
    return Moment(time_ms, records, records[-1].marker)


def test_track_is_keyed_by_its_first_detection_and_confirmed_later():
    first, closed, second, _ = TrackStage().process([frame(0, [CAR]), frame(200, [CAR])])
    assert (first.key, first.value.detection_key, first.value.confirmed) == ("0_0", "0_0", False)
    assert (second.key, second.value.detection_key, second.value.confirmed) == ("0_0", "200_0", True)
    assert (second.value.point.x, second.value.point.y, second.time_ms) == (200, 260, 200)
    assert closed == TRACKS.end_of_frame(0, pb.FRAME_STATUS_ANALYSED)


def test_heartbeats_age_tracks():
    stage = TrackStage()
    stage.process([frame(0, [CAR]), frame(200, [CAR])])
    assert stage.process([Moment(1000, [], HEARTBEAT)]) == []
    (ended,) = stage.process([Moment(600_000, [], HEARTBEAT)])
    assert (ended.key, ended.value.end_of_track, ended.time_ms) == ("0_0", True, 600_000)


def test_end_of_stream_ends_every_track():
    stage = TrackStage()
    stage.process([frame(0, [CAR, ("person", 0.9, (600, 200, 640, 300))])])
    ended = stage.process([Moment(1, [], END_OF_STREAM)])
    assert [(r.key, r.value.end_of_track) for r in ended] == [("0_0", True), ("0_1", True)]


def test_gap_frame_is_closed_and_a_track_outlives_it():
    stage = TrackStage()
    stage.process([frame(0, [CAR]), frame(200, [CAR])])
    assert stage.process([frame(400, [], GAP)]) == [TRACKS.end_of_frame(400, GAP)]
    assert stage.process([frame(600, [CAR])])[0].key == "0_0"


def test_unchanged_frames_keep_a_track_but_do_not_confirm_it():
    waiting = [frame(time_ms, [CAR], UNCHANGED) for time_ms in range(200, 8000, 200)]
    records = TrackStage().process([frame(0, [CAR]), *waiting, frame(8000, [CAR])])
    changes = [(r.key, r.value.confirmed) for r in records if r.marker is None]
    assert changes == [("0_0", False)] * 40 + [("0_0", True)]
    assert records[3] == TRACKS.end_of_frame(200, UNCHANGED)


def test_fast_car_keeps_its_track_through_a_repeated_picture():
    places = [("car", 0.95, (x, 200, x + 100, 250)) for x in (100, 250, 400, 550)]
    moments = [frame(200 * n, [found]) for n, found in enumerate(places)]
    records = TrackStage().process([*moments, frame(800, places[-1:], UNCHANGED)])
    assert [r.key for r in records if r.marker is None] == ["0_0"] * 5


@pytest.mark.parametrize(("view_moving", "end_ms"), [(False, 33_000), (True, 6000)])
def test_parked_car_is_given_up_sooner_in_a_moving_view(view_moving, end_ms):
    moments = [frame(1000 * s, [CAR] if s < 3 else [], view_moving=view_moving) for s in range(40)]
    assert [r.time_ms for r in TrackStage().process(moments) if r.value.end_of_track] == [end_ms]


@st.composite
def streams(draw):
    """A few objects that wander, jump, flicker and overlap, at uneven times."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    count = draw(st.integers(1, 6))
    corners, sides = random.uniform(0, 700, (count, 2)), random.uniform(1, 300, (count, 2))
    speeds = random.normal(0, 30, (count, 2)) * (random.random((count, 1)) < 0.6)
    moments, time_ms, found = [], 1_770_000_000_000, []
    for what in draw(st.lists(st.sampled_from("aaaaaavugh"), min_size=8, max_size=25)):
        time_ms += int(random.choice([1, 40, 200, 900, 4000], p=[0.05, 0.2, 0.6, 0.1, 0.05]))
        if what == "h":
            moments.append(Moment(time_ms, [], HEARTBEAT))
        elif what in "ug":
            moments.append(frame(time_ms, found, UNCHANGED) if what == "u" else frame(time_ms, [], GAP))
        else:
            corners += speeds + random.normal(0, 2, corners.shape)
            found = [
                (random.choice(["car", "car", "truck", "person"]), random.uniform(0.3, 1) ** 0.3, tuple(box))
                for box in np.hstack([corners, corners + sides])
                if random.random() < 0.85
            ]
            motion = np.array([1, 0, 0, 0, 1, 0]) + random.normal(0, 0.02, 6) if what == "v" else []
            moments.append(frame(time_ms, found, view_motion=motion, view_moving=what == "v"))
    return [*moments, Moment(time_ms + 1, [], END_OF_STREAM)]


@settings(max_examples=40)
@given(streams())
def test_restart_at_every_frame_gives_the_undisturbed_result(moments):
    undisturbed, snapshot = TrackStage(), b""
    for moment in moments:
        restarted = TrackStage()
        restarted.restore(snapshot)
        assert restarted.process([moment]) == undisturbed.process([moment])
        snapshot = restarted.snapshot()
        assert snapshot == undisturbed.snapshot()


@settings(max_examples=40)
@given(streams())
def test_every_track_starts_at_its_key_and_ends_once(moments):
    open_tracks, detections, steps = set(), set(), set()
    for record in TrackStage().process(moments):
        if record.value.end_of_track:
            open_tracks.remove(record.key)
        elif record.marker is None:
            assert (record.key in open_tracks) != (record.key == record.value.detection_key)
            assert record.value.detection_key not in detections
            assert (record.key, record.time_ms) not in steps
            open_tracks.add(record.key)
            detections.add(record.value.detection_key)
            steps.add((record.key, record.time_ms))
    assert not open_tracks
