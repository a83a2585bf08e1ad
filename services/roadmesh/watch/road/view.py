"""Whether the picture is still the one on which the layout was drawn."""

import math
from dataclasses import dataclass

from roadmesh.v1.records_pb2 import FrameInfoRecord

_JOLT_SHARE = 0.01
_LEAST_MS, _MOST_MS = 1000, 120_000


@dataclass
class View:
    size: tuple[int, int] | None = None
    unsettled_ms: int = 0

    def is_steady(self, info: FrameInfoRecord, elapsed_ms: int) -> bool:
        """It must be still for twice as long as it has moved, so a dashcam at a red light is not steady."""
        size = info.columns, info.rows
        if info.view_moving or _has_jolted(info) or self.size not in (None, size):
            self.unsettled_ms = min(max(self.unsettled_ms + 2 * elapsed_ms, _LEAST_MS), _MOST_MS)
        else:
            self.unsettled_ms = max(self.unsettled_ms - elapsed_ms, 0)
        self.size = size
        return not self.unsettled_ms


def _has_jolted(info: FrameInfoRecord) -> bool:
    """`view_moving` is a running mean, and so is set only in the third frame of a pan."""
    if not info.view_motion:
        return False
    a, b, right, c, d, down = info.view_motion
    corners = ((x, y) for x in (0, info.columns) for y in (0, info.rows))
    shift = max(math.dist((a * x + b * y + right, c * x + d * y + down), (x, y)) for x, y in corners)
    return shift > _JOLT_SHARE * math.hypot(info.columns, info.rows)
