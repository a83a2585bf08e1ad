"""When to look for a vehicle's plate. Reading is dear, so a look needs a reason."""

from roadmesh.domain.boxes import Box, as_boxes, iou
from roadmesh.runtime.state import State

_FIRST_WAIT_MS, _LONGEST_WAIT_MS = 120, 2500
_EAGER_READS = 8
_NEW_VIEW_IOU = 0.7
# A sure plate is checked now and then, in case the track has passed to the next car in a queue.
_CHECK_MOVED_MS, _CHECK_STILL_MS = 1500, 20_000
_MUCH_NEARER = 1.4


class Schedule(State):
    looked_ms: int = 0
    box: Box | None = None
    """The vehicle, at the last look."""
    misses: int = 0
    """Looks since the last that found anything."""
    reads: int = 0
    in_doubt: bool = False
    """The last read was not of the plate that is sure."""

    def is_due(self, time_ms: int, box: Box, sure: bool) -> bool:
        if self.box is None:
            return True
        waited_ms = time_ms - self.looked_ms
        new_view = iou(as_boxes(box), as_boxes(self.box))[0, 0] < _NEW_VIEW_IOU
        if sure and not self.in_doubt:
            nearer = box[3] - box[1] > _MUCH_NEARER * (self.box[3] - self.box[1])
            return nearer or waited_ms >= (_CHECK_MOVED_MS if new_view else _CHECK_STILL_MS)
        # The wait has a limit, so a plate that is uncovered late is still read.
        fruitless = self.misses + max(self.reads - _EAGER_READS, 0)
        wait_ms = min(_FIRST_WAIT_MS * 1.6 ** min(fruitless, 20), _LONGEST_WAIT_MS) if fruitless else 0
        return bool(new_view) or waited_ms >= wait_ms

    def note(self, time_ms: int, box: Box, found: bool, agrees: bool) -> None:
        self.looked_ms, self.box = time_ms, box
        self.misses = 0 if found else self.misses + 1
        self.reads += found
        self.in_doubt = found and not agrees
