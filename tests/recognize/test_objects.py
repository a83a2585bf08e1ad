"""People on the `objects` topic, from detections through the real tracker."""

from roadmesh.domain.boxes import to_rect
from roadmesh.recognize.stage import RecognizeStage
from roadmesh.runtime.topics import DETECTIONS, FRAME_INFO, FRAMES, OBJECTS, SIGHTINGS, Record
from roadmesh.runtime.worker import Worker
from roadmesh.track.stage import TrackStage
from roadmesh.v1 import records_pb2 as pb

FRAME_COUNT, GAP_AT = 12, 9


def frame(number, start_ms):
    """A person and a bicycle that go to the right."""
    time_ms, left = start_ms + 200 * number, 100 + 12 * number
    status = pb.FRAME_STATUS_GAP if number == GAP_AT else pb.FRAME_STATUS_ANALYSED
    boxes = {pb.PERSON_FULL_BODY: (left, 100, left + 60, 200), pb.BICYCLE: (left, 300, left + 100, 400)}
    detections = [
        Record(
            DETECTIONS,
            f"{time_ms}_{index}",
            pb.ObjectDetectionRecord(
                type=kind, bounding_box=to_rect(box), detection_confidence=0.9, time_ms=time_ms
            ),
        )
        for index, (kind, box) in enumerate(() if number == GAP_AT else boxes.items())
    ]
    origin = pb.Origin(recording="walk", offset_ms=time_ms - start_ms)
    info = FRAME_INFO.end_of_frame(time_ms, status, columns=640, rows=480, origin=origin)
    return [info, *detections, *(topic.end_of_frame(time_ms, status) for topic in (FRAMES, DETECTIONS))]


def published(start_ms=0, restarts=False):
    track, recognize, records = Worker(TrackStage()), Worker(RecognizeStage(None, "", 0)), []
    for number in range(FRAME_COUNT):
        given = frame(number, start_ms)
        given += [record for output in track.feed(given) for record in output]
        records += [record for output in recognize.feed(given) for record in output]
        if restarts:
            snapshot, recognize = recognize.snapshot(), Worker(RecognizeStage(None, "", 0))
            recognize.stage.restore(snapshot)
    assert not any(record.topic is SIGHTINGS and record.value.id for record in records)
    return [record.value for record in records if record.topic is OBJECTS]


def test_people_and_bicycles_are_objects_with_a_direction_and_no_sighting():
    records = published()
    assert [record.marker.status == pb.FRAME_STATUS_GAP for record in records].index(True) == GAP_AT
    assert len(records) == FRAME_COUNT and not records[GAP_AT].objects
    assert {(one.type, one.direction, one.sighting) for one in records[-1].objects} == {
        (pb.PERSON_FULL_BODY, "right", ""),
        (pb.BICYCLE, "right", ""),
    }
    assert len({one.id for record in records for one in record.objects}) == 2


def test_records_are_the_same_after_a_restart_and_ids_after_a_change_of_clock():
    assert published(restarts=True) == published()
    first, second = ({one.id for one in published(start_ms)[-1].objects} for start_ms in (0, 3_600_000))
    assert first == second
