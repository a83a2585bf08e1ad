"""A layout in the pixels of one size of picture."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from roadmesh.domain.boxes import Box
from roadmesh.domain.digest import digest
from roadmesh.v1 import road_pb2 as pb
from roadmesh.watch.road.geometry import Point, foot, holds, size

_JITTER_PX = 2


@dataclass(frozen=True)
class Line:
    name: str
    points: tuple[Point, ...]
    alert_left_to_right: bool = False
    alert_right_to_left: bool = False

    @cached_property
    def bounds(self) -> Box:
        return _bounds(self.points)

    @cached_property
    def key(self) -> str:
        """It changes when the line is moved."""
        return digest(self.name, self.points)


@dataclass(frozen=True)
class Zone:
    name: str
    corners: tuple[Point, ...]
    flow: Point | None = None
    """Of length 1."""
    stopped_after_ms: int | None = None

    @cached_property
    def bounds(self) -> Box:
        return _bounds(self.corners)

    def holds(self, point: Point) -> bool:
        left, top, right, bottom = self.bounds
        return left <= point[0] <= right and top <= point[1] <= bottom and holds(self.corners, point)


class Plan:
    def __init__(self, layout: pb.Layout, columns: int, rows: int) -> None:
        self.version = layout.version
        self.columns, self.rows = columns, rows
        self.alert_unusual_traffic = layout.alert_unusual_traffic
        self.lines = [
            Line(line.name, self._pixels(line.points), line.alert_left_to_right, line.alert_right_to_left)
            for line in layout.lines
        ]
        self.zones = [self._zone(zone) for zone in layout.zones]
        self.one_way = [zone for zone in self.zones if zone.flow]
        self.no_stopping = [zone for zone in self.zones if zone.stopped_after_ms]
        self.has_events = bool(self.lines or self.one_way or self.no_stopping or self.alert_unusual_traffic)

    def foot(self, box: Box) -> Point:
        """Where the box stands. It is kept inside the picture, so a zone drawn to an edge holds it."""
        x, y = foot(box)
        return min(max(x, 0.5), self.columns - 0.5), min(max(y, 0.5), self.rows - 0.5)

    def has_moved(self, before: Box, after: Box, share: float) -> bool:
        """Whether two opposite sides have shifted by this share of its size.

        A vehicle in front hides one side or one corner, and so does not move it. A side at the picture's
        edge cannot be seen to shift, so there the other side decides.
        """
        least = max(share * size(before), _JITTER_PX)
        for axis, end in enumerate((self.columns, self.rows)):
            first, second = (abs(after[side] - before[side]) > least for side in (axis, axis + 2))
            is_cut = min(before[axis], after[axis]) <= _JITTER_PX
            is_second_cut = max(before[axis + 2], after[axis + 2]) >= end - _JITTER_PX
            if (first and (second or is_second_cut)) or (second and is_cut):
                return True
        return False

    def zones_of(self, box: Box) -> frozenset[str]:
        """Their names in lower case, as standing queries read them."""
        point = self.foot(box)
        return frozenset(zone.name.casefold() for zone in self.zones if zone.holds(point))

    def _zone(self, zone: pb.Layout.Zone) -> Zone:
        flow = None
        if zone.flow:
            start, end = zone.flow
            x, y = (end.x - start.x) * self.columns, (end.y - start.y) * self.rows
            flow = x / (math.hypot(x, y) or 1), y / (math.hypot(x, y) or 1)
        after_ms = round(zone.stopped_after_s * 1000) if zone.HasField("stopped_after_s") else None
        return Zone(zone.name, self._pixels(zone.corners), flow, after_ms)

    def _pixels(self, spots: Iterable[pb.Spot]) -> tuple[Point, ...]:
        """Whole ones, with which the geometry has no rounding."""
        return tuple((round(spot.x * self.columns), round(spot.y * self.rows)) for spot in spots)


def _bounds(points: Iterable[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
