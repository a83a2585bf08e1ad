"""From a record on the `sightings` topic to the sighting that it describes."""

from roadmesh.domain.geo import check_position
from roadmesh.domain.labels import LABEL_OF_TYPE
from roadmesh.domain.sighting import Sighting
from roadmesh.v1 import records_pb2 as pb

_DECIMALS = 7  # About a centimetre.


def sighting_of(record: pb.SightingRecord, camera: str, stream: str = "", lineage: str = "") -> Sighting:
    lat, lon = check_position(round(record.position.lat, _DECIMALS), round(record.position.lon, _DECIMALS))
    return Sighting(
        id=record.id,
        track=record.track,
        plate=record.plate or None,
        confidence=record.confidence if record.plate else None,
        time_ms=record.first_seen_ms,
        last_seen_ms=record.last_seen_ms,
        lat=lat,
        lon=lon,
        camera=camera,
        label=LABEL_OF_TYPE.get(record.type),
        color=record.color or None,
        direction=record.direction or None,
        heading=record.heading or None,
        mobile=record.mobile,
        revision=record.revision,
        final=record.state == pb.SightingRecord.STATE_FINAL,
        stream=stream,
        lineage=lineage,
        recording=record.origin.recording,
        source=record.origin.name,
        offset_ms=record.origin.offset_ms if record.HasField("origin") else None,
    )
