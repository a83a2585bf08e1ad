from roadmesh.domain.boxes import to_rect
from roadmesh.domain.labels import TYPE_OF_LABEL
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import DETECTIONS, END_OF_STREAM, FRAME_INFO, HEARTBEAT, TRACKS, Record
from roadmesh.track.stage import TrackStage
from roadmesh.v1 import records_pb2 as pb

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
