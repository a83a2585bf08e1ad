"""When to look for a vehicle's plate. Reading is dear, so a look needs a reason."""

from roadmesh.domain.boxes import Box, as_boxes, iou
from roadmesh.runtime.state import State

_FIRST_WAIT_MS, _LONGEST_WAIT_MS = 120, 2500
_EAGER_READS = 8
_NEW_VIEW_IOU = 0.7
# A sure plate is checked now and then, in case the track has passed to the next car in a queue.
_CHECK_MOVED_MS, _CHECK_STILL_MS = 1500, 20_000
# A small plate loses the same character in frame after frame, so any larger view of it is worth a look.
_MUCH_NEARER, _NEARER, _LARGE_PLATE_PX = 1.4, 1.05, 100


class Schedule(State):
    looked_ms: int = 0
    box: Box | None = None
    """The vehicle, at the last look."""
    misses: int = 0
    """Looks since the last that found anything."""
    reads: int = 0
    in_doubt: bool = False
    """The last read was not of the plate that is sure."""
    plate_px: float = 0
    """The width of the last plate that was read."""
    tallest_px: float = 0
    """The vehicle's greatest height at any look."""

    def is_due(self, time_ms: int, box: Box, sure: bool) -> bool:
        if self.box is None:
            return True
        waited_ms = time_ms - self.looked_ms
        new_view = iou(as_boxes(box), as_boxes(self.box))[0, 0] < _NEW_VIEW_IOU
        if sure and not self.in_doubt:
            growth = _MUCH_NEARER if self.plate_px >= _LARGE_PLATE_PX else _NEARER
            nearer = box[3] - box[1] > growth * self.tallest_px
            return nearer or waited_ms >= (_CHECK_MOVED_MS if new_view else _CHECK_STILL_MS)
        # The wait has a limit, so a plate that is uncovered late is still read.
        fruitless = self.misses + max(self.reads - _EAGER_READS, 0)
        wait_ms = min(_FIRST_WAIT_MS * 1.6 ** min(fruitless, 20), _LONGEST_WAIT_MS) if fruitless else 0
        return bool(new_view) or waited_ms >= wait_ms

    def note(self, time_ms: int, box: Box, plate_px: float, agrees: bool) -> None:
        """`plate_px` is 0 where nothing was read."""
        found = plate_px > 0
        self.plate_px = plate_px or self.plate_px
        self.tallest_px = max(self.tallest_px, box[3] - box[1])
        self.looked_ms, self.box = time_ms, box
        self.misses = 0 if found else self.misses + 1
        self.reads += found
        self.in_doubt = found and not agrees
