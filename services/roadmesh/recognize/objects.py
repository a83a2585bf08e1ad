"""Each frame's tracked objects, with what is known of them so far."""

from collections.abc import Iterable, Sequence

from roadmesh.domain.boxes import to_rect
from roadmesh.domain.labels import TYPE_OF_LABEL, is_vehicle
from roadmesh.recognize.color import decide_color
from roadmesh.recognize.publish import counts, course
from roadmesh.recognize.visit import View, Visit
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import FRAME_INFO, OBJECTS, Record
from roadmesh.v1 import records_pb2 as pb


def described(
    moment: Moment,
    views: Sequence[View],
    visits: Iterable[Visit],
    revisions: Sequence[Record[pb.SightingRecord]],
    clear_confidence: float,
) -> list[Record[pb.ObjectsRecord]]:
    time_ms, sightings = moment.time_ms, [revision.value for revision in revisions]
    if not moment.is_frame:
        alone = pb.ObjectsRecord(time_ms=time_ms, sightings=sightings)
        return [Record(OBJECTS, str(time_ms), alone)] if sightings else []
    by_key = {key: visit for visit in visits for key in visit.live_keys}
    objects: dict[str, pb.ObjectsRecord.Object] = {}
    for view in views:
        if (visit := by_key.get(view.track_key)) and visit.confirmed and visit.track not in objects:
            objects[visit.track] = _object(visit, view, clear_confidence)
    info = moment.end_of_frame(FRAME_INFO).value
    return [
        OBJECTS.end_of_frame(time_ms, moment.status, info=info, objects=objects.values(), sightings=sightings)
    ]


def _object(visit: Visit, view: View, clear_confidence: float) -> pb.ObjectsRecord.Object:
    plate, leg, label = visit.evidence.plate, visit.legs[-1], visit.label
    _, direction, heading = course(visit, leg, is_over=False)
    return pb.ObjectsRecord.Object(
        id=visit.track,
        type=TYPE_OF_LABEL[label],
        bounding_box=to_rect(view.detection.box),
        detection_confidence=view.detection.confidence,
        plate=plate.text if plate and plate.sure else "",
        likely_plate=plate.text if plate and not plate.sure else "",
        color=decide_color(visit.colors),
        direction=direction,
        heading=heading,
        sighting=leg.id if is_vehicle(label) else "",
        track_key=view.track_key,
        faint=is_vehicle(label) and not counts(visit, plate, clear_confidence),
    )
