"""What recognize tells index of the frames that it has had."""

import cv2
import numpy as np

from roadmesh.recognize.stage import RecognizeStage
from roadmesh.runtime.topics import (
    DEAD_LETTERS,
    DETECTIONS,
    END_OF_STREAM,
    FRAME_INFO,
    FRAMES,
    HEARTBEAT,
    SIGHTINGS,
    TRACKS,
    Record,
)
from roadmesh.runtime.worker import Worker
from roadmesh.v1 import records_pb2 as pb

PIXELS = np.full((720, 1280, 3), 90, np.uint8)
TOPICS = (FRAMES, FRAME_INFO, DETECTIONS, TRACKS)


class Blind:
    def on_vehicle(self, *_):
        return []


def frame(second, car=False, lat=50.0, kind=pb.CAR, status=pb.FRAME_STATUS_ANALYSED):
    ms = second * 1000
    info = {"columns": 1280, "rows": 720, "position": pb.Position(lat=lat, lon=8)}
    info = {} if status == pb.FRAME_STATUS_GAP else info
    box = pb.Rect(x=400, y=300, width=300, height=200)
    seen = pb.ObjectDetectionRecord(type=kind, bounding_box=box, detection_confidence=0.9, time_ms=ms)
    track = pb.TrackChangeRecord(detection_key=f"{ms}_0", confirmed=True, time_ms=ms)
    return [
        Record(FRAMES, str(ms), FRAMES.end_of_frame(ms, status).value, PIXELS),
        FRAME_INFO.end_of_frame(ms, status, **info),
        *([Record(DETECTIONS, f"{ms}_0", seen), Record(TRACKS, "car", track)] if car else []),
        *(topic.end_of_frame(ms, status) for topic in (DETECTIONS, TRACKS)),
    ]


def signal(second, marker):
    return [topic.marker(second * 1000, marker) for topic in TOPICS]


def run(moments, reader=Blind(), logs_video=True):  # noqa: B008
    """It is restarted from its snapshot before each moment."""
    output, snapshot = [], None
    for records in moments:
        worker = Worker(stage := RecognizeStage(reader, "", 0.5))
        stage.logs_video = logs_video
        if snapshot:
            stage.restore(snapshot)
        output += [record for batch in worker.feed(records) for record in batch]
        snapshot = worker.snapshot()
    return [record for record in output if record.topic in (SIGHTINGS, DEAD_LETTERS)]


def spans(records):
    return [span for record in records if record.topic is SIGHTINGS for span in record.value.progress.spans]


def seconds(records, gap):
    return [
        s for one in spans(records) if one.gap == gap for s in range(one.from_ms // 1000, one.to_ms // 1000)
    ]


def test_gaps_heartbeats_and_dead_letters_are_gaps_and_the_rest_is_analysed():
    lost = [frame(0, status=pb.FRAME_STATUS_GAP), frame(2), frame(3), frame(4, status=pb.FRAME_STATUS_GAP)]
    unreadable = frame(21, car=True, kind=pb.PERSON_HEAD)
    output = run([*lost, signal(15, HEARTBEAT), frame(20), unreadable, frame(22), signal(24, END_OF_STREAM)])
    assert seconds(output, gap=False) == [2, 3, 20, 22, 23]
    assert seconds(output, gap=True) == [0, 1, *range(4, 20), 21]


def test_dead_letter_of_a_camera_that_only_counts_has_no_picture():
    unreadable = [frame(0, car=True, kind=pb.PERSON_HEAD)]
    for logs_video in True, False:
        letters = [r.value for r in run(unreadable, None, logs_video) if r.topic is DEAD_LETTERS]
        assert [bool(letter.value) for letter in letters if letter.topic == "frames"] == [logs_video]


def test_coverage_never_passes_a_vehicle_before_its_sighting_is_out():
    output = run((frame(second, car=second >= 9) for second in range(25)), reader=None)
    first = next(place for place, record in enumerate(output) if record.value.id)
    assert spans(output[:first])[-1].to_ms == output[first].value.first_seen_ms == 9000
    assert spans(output)[-1].to_ms > 9000


def test_moving_camera_reports_small_boxes_along_its_way():
    output = run(
        [*(frame(second, lat=50 + second * 0.0004) for second in range(9)), signal(9, END_OF_STREAM)]
    )
    boxes = [(span.from_ms, round(span.south, 4), round(span.north, 4)) for span in spans(output)]
    assert boxes == [
        (0, 50, 50),
        (1000, 50.0004, 50.0012),
        (4000, 50.0016, 50.0024),
        (7000, 50.0028, 50.0032),
    ]


def test_pictures_are_small_and_few_and_the_next_vehicle_replaces_an_empty_road():
    output = run(frame(second, car=3 <= second < 40) for second in range(70))
    pictures = {r.time_ms // 1000: r.value.progress.jpeg for r in output if r.value.progress.jpeg}
    assert list(pictures) == [0, 3, 18, 33, 63]
    empty, boxed = (cv2.imdecode(np.frombuffer(pictures[s], np.uint8), cv2.IMREAD_COLOR) for s in (0, 3))
    assert boxed.shape == (270, 480, 3) and empty[150, 150, 2] < 100 < 200 < boxed[150, 150, 2]
    assert (PIXELS == 90).all()
