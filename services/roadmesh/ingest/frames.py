"""Single JPEG pictures as a camera's live stream."""

import io
import threading
import time
import uuid
from typing import NamedTuple

from PIL import ExifTags, JpegImagePlugin

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time
from roadmesh.ingest.checks import check_segment, check_size
from roadmesh.ingest.spool import Spool
from roadmesh.v1 import records_pb2 as pb

MAX_JPEG_BYTES = 16 * 2**20
_MOST_AHEAD_MS = 3_600_000
_ROTATION_DEG = {3: 180, 6: 270, 8: 90}  # By EXIF orientation.


class _Series(NamedTuple):
    """Pictures that one decoder can take."""

    kind: tuple[str, int, int, int]
    """Their stream, columns, rows and rotation."""
    recording: str
    first_ms: int


class Frames:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._series: dict[str, _Series] = {}
        self._lock = threading.Lock()

    def add(self, camera: str, segment: pb.SegmentRecord) -> str:
        """Takes what `segment_of` made, and returns the stream."""
        time_ms = segment.time_ms
        with self._lock:
            feed = self._spool.live(camera)
            if time_ms < feed.reached_ms:
                raise InputError(
                    f"time: {format_time(time_ms)} is before the camera's last frame, at "
                    f"{format_time(feed.reached_ms)}; send frames in order, each after the last is answered"
                )
            kind = (feed.stream, segment.columns, segment.rows, segment.rotation_deg)
            series = self._series.get(camera)
            if series is None or series.kind != kind:
                series = self._series[camera] = _Series(kind, uuid.uuid4().hex, time_ms)
            segment.origin.recording, segment.origin.offset_ms = series.recording, time_ms - series.first_ms
            feed.add(segment, sequence=time_ms)
            return feed.stream


def segment_of(jpeg: bytes, time_ms: int | None, position: pb.Position) -> pb.SegmentRecord:
    """Only the picture's header is read."""
    if len(jpeg) > MAX_JPEG_BYTES:
        raise InputError(f"jpeg: it has {len(jpeg):,} bytes, and the limit is {MAX_JPEG_BYTES:,}")
    try:
        picture = JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg))
        orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, OSError, ValueError):
        raise InputError("jpeg: it is not a JPEG picture") from None
    check_size(*picture.size)
    now_ms = time.time_ns() // 1_000_000
    time_ms = now_ms if time_ms is None else time_ms
    if time_ms > now_ms + _MOST_AHEAD_MS:
        raise InputError(f"time: it is over an hour ahead of the server's clock, at {format_time(now_ms)}")
    if position.lat == position.lon == 0:
        raise InputError("position: 0,0 is what a receiver gives with no fix; wait for one")
    segment = pb.SegmentRecord(
        codec="mjpeg",
        columns=picture.width,
        rows=picture.height,
        rotation_deg=_ROTATION_DEG.get(orientation, 0),
        time_ms=time_ms,
        origin=pb.Origin(recording="frames"),
        packets=[pb.Packet(data=jpeg, time_us=time_ms * 1000, key_frame=True, position=position)],
    )
    check_segment(segment)
    return segment
