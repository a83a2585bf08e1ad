"""Which frames of a quiet view are worth the detector's time."""

import cv2
import numpy as np

from roadmesh.domain.boxes import Image
from roadmesh.runtime.state import State

_SHORTEST_WAIT_MS, _LONGEST_WAIT_MS = 3000, 9000
_TICK_MS, _TICKS = 700, 3
_CLOCK_HEIGHT, _CLOCK_AREA = 0.1, 0.02  # Shares of the picture.
_MARGIN_PX = 2


class Quiet(State):
    moved_ms: int = 0
    """Of the last change that was not a clock's."""
    changed_ms: int = 0
    ticks: int = 0
    """How many changes in a row have been in one small spot, with stillness between them."""
    spot: tuple[int, int, int, int] = (0, 0, 0, 0)
    """xyxy, in the thumbnail."""

    def is_tick(self, changed: Image, time_ms: int, interval_ms: float) -> bool:
        """Call it with each change. A burnt-in clock's come alone, and a vehicle's in sample after sample."""
        left, top, width, height = cv2.boundingRect(changed.astype(np.uint8))
        box = np.array([left, top, left + width, top + height])
        is_alone = time_ms - self.changed_ms >= max(_TICK_MS, 2.5 * interval_ms)
        was_inside = (box[:2] >= self.spot[:2]).all() and (box[2:] <= self.spot[2:]).all()
        corners = (box + np.multiply(_MARGIN_PX, (-1, -1, 1, 1))).clip(min=0).reshape(2, 2)
        corners = np.vstack([corners, np.reshape(self.spot, (2, 2))]) if self.ticks else corners
        width, height = np.ptp(corners, axis=0) / changed.shape[::-1]
        is_small = height <= _CLOCK_HEIGHT and width * height <= _CLOCK_AREA
        self.spot = (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
        self.changed_ms, self.ticks = time_ms, self.ticks + 1 if is_alone and is_small else 0
        if self.ticks <= _TICKS:
            self.moved_ms = time_ms
        return self.ticks > _TICKS and bool(was_inside)

    def is_due(self, time_ms: int, analysed_ms: int) -> bool:
        """A look in case the last one missed something. They grow rarer, since each sees the same picture."""
        return time_ms - analysed_ms >= min(
            max(analysed_ms - self.moved_ms, _SHORTEST_WAIT_MS), _LONGEST_WAIT_MS
        )
