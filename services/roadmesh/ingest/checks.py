"""What a pushed segment must be, before it is given room in the spool."""

import re

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_bearing, check_position
from roadmesh.runtime.topics import CUT_SHORT, END_OF_STREAM, HEARTBEAT
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.ingest_pb2 import SourceFile

MAX_SEGMENT_BYTES = 64 * 2**20
MAX_PIXELS = 50_000_000
_MAX_NAME_CHARACTERS = 200
_LATEST_MS = 7_258_118_400_000  # The year 2200.


def check_segment(segment: pb.SegmentRecord) -> None:
    """Whether it decodes is for decode to find, which makes a dead letter of it if not."""
    check_time(segment.time_ms, "time_ms")
    if segment.HasField("marker"):
        if segment.packets or segment.marker not in (HEARTBEAT, END_OF_STREAM, CUT_SHORT):
            raise InputError("a segment's marker is a heartbeat or the end of the stream, with no packets")
        return
    if not segment.packets:
        raise InputError("a segment needs packets or a marker")
    if (size := segment.ByteSize()) > MAX_SEGMENT_BYTES:
        raise InputError(f"a segment has {size:,} bytes, and the limit is {MAX_SEGMENT_BYTES:,}")
    check_name(segment.codec, "codec")
    check_name(segment.origin.recording, "origin.recording")
    if abs(segment.origin.offset_ms) >= _LATEST_MS:
        raise InputError("origin.offset_ms should count from the recording's first frame")
    check_size(segment.columns, segment.rows)
    if segment.rotation_deg not in (0, 90, 180, 270):
        raise InputError(f"rotation_deg: {segment.rotation_deg} is not 0, 90, 180 or 270")
    if segment.time_ms != segment.packets[0].time_us // 1000:
        raise InputError("a segment's time_ms should be its first packet's time_us, in milliseconds")
    for packet in segment.packets:
        check_time(packet.time_us // 1000, "time_us")
        check_place(packet.position)
        if not packet.data:
            raise InputError("a packet has no data")


def check_file(file: SourceFile) -> None:
    if not re.fullmatch(r"([0-9a-f]{64})?", file.sha256):
        raise InputError("file.sha256 should be 64 hex digits, in lower case")
    if len(file.place) > _MAX_NAME_CHARACTERS or not 0 <= file.duration_ms < _LATEST_MS:
        raise InputError(
            f"file.place may have {_MAX_NAME_CHARACTERS} characters, and duration_ms is a length"
        )


def check_place(position: pb.Position) -> None:
    check_position(position.lat, position.lon)
    check_bearing(position.bearing_deg)


def check_size(columns: int, rows: int) -> None:
    if columns * rows > MAX_PIXELS:
        raise InputError(f"a picture of {columns}x{rows} is past the limit of {MAX_PIXELS:,} pixels")


def check_name(text: str, field: str) -> None:
    if not (text.strip() and len(text) <= _MAX_NAME_CHARACTERS):
        raise InputError(f"{field} should have 1 to {_MAX_NAME_CHARACTERS} characters")


def check_time(time_ms: int, field: str) -> None:
    if not 0 < time_ms < _LATEST_MS:
        raise InputError(f"{field} should count from 1970 UTC, and be after that and before 2200")
