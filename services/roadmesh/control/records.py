"""Between a camera as callers give and see it, and as the registry keeps it."""

from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address
from urllib.parse import urlsplit

from roadmesh.domain.cameras import (
    check_group,
    check_id,
    check_name,
    parse_nmea_url,
    parse_stream_url,
    without_password,
)
from roadmesh.domain.errors import DeniedError, InputError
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


def check_allowed(
    old: CameraRecord | None, new: CameraRecord, networks: Sequence[IPv4Network | IPv6Network]
) -> None:
    """For those who are not admins. Ingest would connect for them, from inside the site's network."""
    old = old or CameraRecord()
    if new.group != old.group:
        raise DeniedError("only an admin may choose a camera's group")
    for url in {new.url, new.nmea_url} - {old.url, old.nmea_url, ""}:
        # A name is not enough, because its owner can point it elsewhere later.
        with suppress(ValueError):
            address = ip_address(urlsplit(url).hostname or "")
            if any(address in network for network in networks):
                continue
        raise DeniedError(
            "only an admin may have the server connect to that address. Push the video instead, or give an "
            "IP address within access.camera_networks"
        )


def shown(record: CameraRecord, with_addresses: bool = True) -> Camera:
    return Camera(
        id=record.id,
        name=record.name or None,
        url=without_password(record.url) if record.url and with_addresses else None,
        position=record.position if record.HasField("position") else None,
        nmea_url=record.nmea_url if record.nmea_url and with_addresses else None,
        paused=record.paused,
        group=record.group,
        partition=record.partition,
    )
