"""Visits as sighting records: provisional while the vehicle is in view, and then final."""

from collections.abc import Iterator

from roadmesh.domain.geo import bearing_deg, distance_m
from roadmesh.domain.labels import TYPE_OF_LABEL, is_vehicle
from roadmesh.recognize.color import decide_color
from roadmesh.recognize.direction import compass, crossing, direction, keeps_pace
from roadmesh.recognize.evidence import Plate
from roadmesh.recognize.visit import Leg, Visit
from roadmesh.runtime.topics import SIGHTINGS, Record
from roadmesh.v1 import records_pb2 as pb

_LINGERED_MS, _REFRESH_MS = 5000, 30_000
_MOBILE_SHARE, _MOBILE_M = 0.3, 20

Revisions = Iterator[Record[pb.SightingRecord]]


def progress(visit: Visit, time_ms: int, clear_confidence: float) -> Revisions:
    """What is new about a visit that is not over.

    A plate that is not yet sure is left out, but its crop is published, for a watchlist's hit to show.
    """
    read = visit.evidence.plate
    plate = read if read and read.sure else None
    has_lingered = visit.last_ms - visit.first_ms >= _LINGERED_MS
    if not ((read or has_lingered) and counts(visit, read, clear_confidence)):
        return
    while plate and len(visit.legs) > 1:
        yield _revision(visit, visit.legs.pop(0), plate, pb.SightingRecord.STATE_FINAL, time_ms)
    for leg in visit.legs:
        changed = leg.published_plate != (plate.text if plate else "") or (read and not leg.published_read)
        if not leg.revision or changed or leg.last_ms - leg.published_ms >= _REFRESH_MS:
            yield _revision(visit, leg, plate, pb.SightingRecord.STATE_PROVISIONAL, time_ms)


def conclude(visit: Visit, time_ms: int, clear_confidence: float) -> Revisions:
    plate = visit.evidence.plate
    if counts(visit, plate, clear_confidence):
        yield from (
            _revision(visit, leg, plate, pb.SightingRecord.STATE_FINAL, time_ms) for leg in visit.legs
        )
    else:
        yield from retract(visit, visit.legs, time_ms)


def retract(visit: Visit, legs: list[Leg], time_ms: int) -> Revisions:
    for leg in legs:
        if leg.revision:
            yield _revision(visit, leg, None, pb.SightingRecord.STATE_RETRACTED, time_ms)


def course(visit: Visit, leg: Leg, is_over: bool) -> tuple[bool, str, str]:
    """Whether the camera moved, and the direction in the picture and by the compass."""
    travelled = distance_m(*visit.start, *visit.end) >= _MOBILE_M
    mobile = travelled or visit.moving_frames > _MOBILE_SHARE * visit.frames
    in_picture = heading = ""
    if not mobile:
        in_picture, heading = direction(visit.first_boxes, visit.last_boxes, visit.columns, leg.bearing_deg)
        if in_picture in ("", "stationary") and visit.frames > len(visit.first_boxes):
            in_picture, heading = crossing(visit.first_box, visit.box, leg.bearing_deg) or (in_picture, "")
        if in_picture == "stationary" and not is_over and visit.last_ms - visit.first_ms < _LINGERED_MS:
            in_picture = ""
    elif travelled and keeps_pace(visit.first_boxes, visit.last_boxes):
        since = (leg.lat, leg.lon) if distance_m(leg.lat, leg.lon, *visit.end) >= _MOBILE_M else visit.start
        heading = compass(bearing_deg(*since, *visit.end))
    return mobile, in_picture, heading


def counts(visit: Visit, plate: Plate | None, clear_confidence: float) -> bool:
    """A plate proves a vehicle, however briefly it was seen."""
    return is_vehicle(visit.label) and (plate is not None or visit.is_credible(clear_confidence))


def _revision(
    visit: Visit, leg: Leg, plate: Plate | None, state: pb.SightingRecord.State, time_ms: int
) -> Record[pb.SightingRecord]:
    leg.revision += 1
    leg.published_ms, leg.published_plate = time_ms, plate.text if plate else ""
    leg.published_read = visit.evidence.plate is not None
    mobile, in_picture, heading = course(visit, leg, state != pb.SightingRecord.STATE_PROVISIONAL)
    sighting = pb.SightingRecord(
        id=leg.id,
        revision=leg.revision,
        state=state,
        track=visit.track,
        plate=leg.published_plate,
        confidence=plate.confidence if plate else 0,
        first_seen_ms=leg.first_ms,
        last_seen_ms=leg.last_ms,
        position=pb.Position(lat=leg.lat, lon=leg.lon, bearing_deg=leg.bearing_deg),
        type=TYPE_OF_LABEL[visit.label],
        color=decide_color(visit.colors),
        direction=in_picture,
        heading=heading,
        time_ms=time_ms,
        origin=pb.Origin.FromString(leg.origin),
        crop=visit.crop,
        track_keys=visit.track_keys,
        mobile=mobile,
    )
    return Record(SIGHTINGS, leg.id, sighting)
