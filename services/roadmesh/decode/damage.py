"""Warns of the stretches of a file that did not decode cleanly."""

import logging

from av.video.frame import VideoFrame

from roadmesh.decode.picture import Picture
from roadmesh.v1 import records_pb2 as pb

# Sound video has packets that give no picture too, such as second fields, but never for this long.
_LOST_MS = 250
_MOST_WARNINGS = 5

logger = logging.getLogger(__name__)


class DamageReport:
    """For one stream. Damage shows in every picture up to the next key frame."""

    def __init__(self) -> None:
        self._latest = pb.Origin()
        self._from_ms: int | None = None
        self._warnings = 0

    def see(self, picture: Picture) -> None:
        origin, frame = picture.origin, picture.frame
        if origin.recording != self._latest.recording:
            self.close()
            self._warnings, self._latest = 0, pb.Origin()
        is_lost = picture.lost_ms is not None and picture.time_ms - picture.lost_ms >= _LOST_MS
        if self._from_ms is None and (picture.damaged or is_lost):
            self._from_ms = self._latest.offset_ms
        self._latest = origin
        if not isinstance(frame, VideoFrame) or (frame.key_frame and not frame.is_corrupt):
            self.close()

    def close(self) -> None:
        """Call it at the end of the stream."""
        from_ms, self._from_ms, latest = self._from_ms, None, self._latest
        if from_ms is None or from_ms >= latest.offset_ms or not latest.name:  # A live camera has no name.
            return
        self._warnings += 1
        if self._warnings <= _MOST_WARNINGS:
            span = f"from {from_ms / 1000:.1f} s to {latest.offset_ms / 1000:.1f} s"
            logger.warning("warning: %s: frames are damaged or missing %s", latest.name, span)
        elif self._warnings == _MOST_WARNINGS + 1:
            logger.warning("warning: %s: it has more damage, which is not listed", latest.name)
