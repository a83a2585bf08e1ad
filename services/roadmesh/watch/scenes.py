"""Records of the `objects` topic, as queries read them."""

from collections.abc import Iterator, Sequence

from roadmesh.domain.boxes import from_rect
from roadmesh.domain.labels import LABEL_OF_TYPE
from roadmesh.domain.plates import plate_key
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import OBJECTS
from roadmesh.v1 import records_pb2 as pb
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.observation import NO_ZONES, Match, Observation, observe
from roadmesh.watch.road.layouts import Layouts

_CONFIDENCE_DECIMALS = 6  # The record has a float32, in which 0.9 is less than 0.9.


def record_of(moment: Moment) -> pb.ObjectsRecord:
    """A moment that is no frame has at most sightings."""
    if moment.is_frame:
        return moment.end_of_frame(OBJECTS).value
    sightings = [sighting for record in moment.data(OBJECTS) for sighting in record.value.sightings]
    return pb.ObjectsRecord(time_ms=moment.time_ms, marker=moment.marker, sightings=sightings)


def is_seen(moment: Moment) -> bool:
    return moment.is_frame and moment.status != pb.FRAME_STATUS_GAP


def anonymous(record: pb.ObjectsRecord) -> pb.ObjectsRecord:
    """For a camera that only counts. Its backlog, or a machine with other settings, may have read plates."""
    (bare := pb.ObjectsRecord()).CopyFrom(record)
    for one in bare.objects:
        one.plate = one.likely_plate = ""
    for revision in bare.sightings:
        revision.plate, revision.confidence, revision.crop = "", 0, b""
    return bare


def observations(record: pb.ObjectsRecord, camera: str, layouts: Layouts) -> list[Observation]:
    """Zones are drawn on a still picture, so a view that moves has none."""
    if not record.objects:
        return []
    info, time_ms, recording = record.info, record.time_ms, record.info.origin.recording
    plan = layouts.plan(camera, info.columns, info.rows)
    has_zones = bool(plan.zones) and not info.view_moving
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
            zone=plan.zones_of(box) if has_zones else NO_ZONES,
            sighting=one.sighting,
            recording=recording,
        )
        for one in record.objects
        if not one.faint
    ]


def with_likely_plates(record: pb.ObjectsRecord, frame: Sequence[Observation]) -> Iterator[Observation]:
    """Those of the record's observations whose plates are not yet sure, as if they were."""
    likely = {one.id: one.likely_plate for one in record.objects if one.likely_plate}
    for seen in frame if likely else ():
        if text := likely.get(seen.id):
            yield seen._replace(plate=plate_key(text), plate_text=text)


def matches_at(
    engine: Engine, moment: Moment, record: pb.ObjectsRecord, frame: Sequence[Observation]
) -> list[Match]:
    if is_seen(moment):
        return engine.frame(moment.time_ms, frame, with_likely_plates(record, frame))
    engine.gap()
    return engine.finish() if moment.is_last else engine.advance(moment.time_ms)
