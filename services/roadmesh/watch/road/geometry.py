"""Points and polylines in a picture, whose y grows downwards."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from roadmesh.domain.boxes import Box

Point = tuple[float, float]


class Cut(NamedTuple):
    """Where a step meets a polyline."""

    share: float
    """Of the step, from 0 to 1."""
    section: int
    rightwards: bool
    """For somebody who looks along the polyline from its first point."""


def foot(box: Box) -> Point:
    """The middle of its bottom edge, which is on the road however tall the vehicle is."""
    return (box[0] + box[2]) / 2, box[3]


def size(box: Box) -> float:
    """The side of a square of its area."""
    return math.sqrt((box[2] - box[0]) * (box[3] - box[1]))


def cuts(start: Point, end: Point, points: Sequence[Point]) -> list[Cut]:
    """In the order met. With whole or half pixels it is exact, even for a step along or through a corner."""
    return sorted(_cuts(start, end, points))


def _cuts(start: Point, end: Point, points: Sequence[Point]) -> Iterator[Cut]:
    # Ties are broken as if the step lay a hair's breadth further right, and still less further down.
    for section, (a, b) in enumerate(pairwise(points)):
        before, after = _turn(a, b, start), _turn(a, b, end)
        tie = a[1] - b[1] or b[0] - a[0]
        if ((before or tie) > 0) == (rightwards := (after or tie) > 0):
            continue
        tie = end[1] - start[1] or start[0] - end[0]
        if ((_turn(start, end, a) or tie) > 0) != ((_turn(start, end, b) or tie) > 0):
            yield Cut(before / (before - after), section, rightwards)


def holds(corners: Sequence[Point], point: Point) -> bool:
    """A point on a side that two polygons share is in exactly one of them."""
    y = point[1]
    inside = False
    for a, b in pairwise([*corners, corners[0]]):
        if (a[1] > y) != (b[1] > y) and (_turn(a, b, point) * (b[1] - a[1]) > 0):
            inside = not inside
    return inside


def distance(point: Point, points: Sequence[Point]) -> float:
    """To the nearest part of a polyline."""
    return min(math.dist(point, _nearest(point, a, b)) for a, b in pairwise(points))


def between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def shared_area(a: Box, b: Box) -> float:
    return max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)


def overlap(a: Box, b: Box) -> float:
    """Intersection over union of one pair, for which arrays would be slower."""
    shared = shared_area(a, b)
    return shared and shared / (shared_area(a, a) + shared_area(b, b) - shared)


def inner_share(a: Box, b: Box) -> float:
    """How much of the smaller box lies in the other."""
    shared = shared_area(a, b)
    return shared and shared / min(shared_area(a, a), shared_area(b, b))


def _nearest(point: Point, a: Point, b: Point) -> Point:
    along = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1])
    return between(a, b, min(max(along / (math.dist(a, b) ** 2 or 1), 0), 1))


def _turn(a: Point, b: Point, point: Point) -> float:
    """Positive where the point is right of the way from `a` to `b`."""
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])
