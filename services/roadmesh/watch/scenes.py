"""Records of the `objects` topic, as queries read them."""

from collections.abc import Callable

from roadmesh.domain.boxes import Box, from_rect
from roadmesh.domain.labels import LABEL_OF_TYPE
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import OBJECTS
from roadmesh.v1 import records_pb2 as pb
from roadmesh.watch.observation import Observation, observe

Zones = Callable[[str, Box, int, int], frozenset[str]]
"""From a camera, a box (xyxy), and the picture's columns and rows."""

_CONFIDENCE_DECIMALS = 6  # The record has a float32, in which 0.9 is less than 0.9.


def record_of(moment: Moment) -> pb.ObjectsRecord:
    """A moment that is no frame has at most sightings."""
    if moment.is_frame:
        return moment.end_of_frame(OBJECTS).value
    sightings = [sighting for record in moment.data(OBJECTS) for sighting in record.value.sightings]
    return pb.ObjectsRecord(time_ms=moment.time_ms, marker=moment.marker, sightings=sightings)


def observations(record: pb.ObjectsRecord, camera: str, zones: Zones) -> list[Observation]:
    info, time_ms = record.info, record.time_ms
    columns, rows, recording = info.columns, info.rows, info.origin.recording
    return [
        observe(
            one.id,
            time_ms,
            LABEL_OF_TYPE.get(one.type),
            round(one.detection_confidence, _CONFIDENCE_DECIMALS),
            box := from_rect(one.bounding_box),
            color=one.color,
            plate=one.plate,
            direction=one.direction,
            heading=one.heading,
            camera=camera,
            zone=zones(camera, box, columns, rows),
            sighting=one.sighting,
            recording=recording,
        )
        for one in record.objects
    ]
