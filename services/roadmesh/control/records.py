"""Between a camera as callers give and see it, and as the registry keeps it."""

from roadmesh.domain.cameras import (
    check_group,
    check_id,
    check_name,
    parse_nmea_url,
    parse_stream_url,
    without_password,
)
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_bearing, check_position
from roadmesh.v1.control_pb2 import Camera
from roadmesh.v1.mesh_pb2 import CameraRecord


def merged(old: CameraRecord | None, given: Camera, clear_position: bool = False) -> CameraRecord:
    """A checked copy of `old` with the given fields laid over it."""
    new = CameraRecord(id=check_id(given.id))
    if old is not None:
        new.CopyFrom(old)
    if clear_position:
        new.ClearField("position")
    if given.HasField("name"):
        new.name = check_name(given.name, "a camera's name")
    if given.HasField("url"):
        new.url = given.url and parse_stream_url(given.url)
    if given.HasField("nmea_url"):
        new.nmea_url = given.nmea_url and parse_nmea_url(given.nmea_url)
    if given.HasField("paused"):
        new.paused = given.paused
    if given.group:
        new.group = check_group(given.group)
    if given.HasField("position"):
        new.position.lat, new.position.lon = check_position(given.position.lat, given.position.lon)
    if given.position.HasField("bearing_deg"):
        new.position.bearing_deg = check_bearing(given.position.bearing_deg)
    if new.url and not (new.HasField("position") or new.nmea_url):
        raise InputError("a camera with a URL needs a position (--at) or an NMEA feed (--nmea)")
    return new


def shown(record: CameraRecord) -> Camera:
    return Camera(
        id=record.id,
        name=record.name or None,
        url=without_password(record.url) or None,
        position=record.position if record.HasField("position") else None,
        nmea_url=record.nmea_url or None,
        paused=record.paused,
        group=record.group,
        partition=record.partition,
    )
