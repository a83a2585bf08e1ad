"""Which way a vehicle went, from how its box moved and grew."""

import math
from collections.abc import Sequence
from statistics import median

from roadmesh.domain.boxes import Box, as_boxes, intersections

_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_FOCAL_LENGTH = 0.9  # In picture widths: a usual lens, 58 degrees across. Eight points need no better.
_GROWTH = 0.15  # A box's height wavers by less than this.
_STILL, _MOVED = 0.3, 0.6  # In heights of the vehicle.


def direction(
    first: Sequence[Box], last: Sequence[Box], columns: int, bearing_deg: float | None
) -> tuple[str, str]:
    """For a still camera: the direction in the picture, and by the compass. Empty means unknown."""
    if len(first) < 2:
        return "", ""
    is_brief = first == last  # So few frames that both ends are the same boxes, and would always look still.
    if is_brief:
        first, last = first[:1], last[-1:]
    (x1, y1, height1), (x2, y2, height2) = _foot(first, columns), _foot(last, columns)
    height = (height1 + height2) / 2
    shift = math.hypot(x2 - x1, y2 - y1) / height
    growth = abs(math.log(height2 / height1))
    if shift < _STILL and growth < 2 * _GROWTH:
        return "stationary", ""
    if is_brief or (shift < _MOVED and growth < 2 * _GROWTH):
        return "", ""
    if growth > _GROWTH:  # Size gives distance.
        across, away = x2 / height2 - x1 / height1, _FOCAL_LENGTH * columns * (1 / height2 - 1 / height1)
    else:  # Side on, or seen from above, where up is away.
        across, away = x2 - x1, y1 - y2
    return _named(across, away, bearing_deg)


def crossing(entered: Box, left: Box, bearing_deg: float | None) -> tuple[str, str] | None:
    """For a near vehicle that is whole in too few frames to show its way: from its first box to its last."""
    if intersections(as_boxes(entered), as_boxes(left)).any():
        return None
    x1, y1, x2, y2 = ((box[axis] + box[axis + 2]) / 2 for box in (entered, left) for axis in (0, 1))
    return _named(x2 - x1, y1 - y2, bearing_deg)


def _named(across: float, away: float, bearing_deg: float | None) -> tuple[str, str]:
    angle_deg = math.degrees(math.atan2(across, away))
    in_picture = ("away", "right", "towards", "left")[round(angle_deg / 90) % 4]
    return in_picture, "" if bearing_deg is None else compass(bearing_deg + angle_deg)


def keeps_pace(first: Sequence[Box], last: Sequence[Box]) -> bool:
    """For a moving camera: whether the box kept its size, as nothing parked or oncoming does."""
    return bool(first) and abs(math.log(_foot(last, 0)[2] / _foot(first, 0)[2])) < 2 * _GROWTH


def compass(bearing_deg: float) -> str:
    return _COMPASS[round(bearing_deg / 45) % 8]


def _foot(boxes: Sequence[Box], columns: int) -> tuple[float, float, float]:
    """x from the middle of the picture, y of the wheels, and the height, which turning hardly changes."""
    left, top, right, bottom = map(median, zip(*boxes, strict=True))
    return (left + right - columns) / 2, bottom, bottom - top
