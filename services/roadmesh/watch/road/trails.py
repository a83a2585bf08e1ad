"""What is remembered of each track from one frame to the next."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from roadmesh.domain.boxes import Box, from_rect
from roadmesh.domain.labels import LABEL_OF_TYPE, is_vehicle
from roadmesh.v1.records_pb2 import ObjectsRecord
from roadmesh.watch.road.geometry import Point, overlap
from roadmesh.watch.road.plan import Plan

LOST_MS = 3000
_FORGET_MS = 120_000
# Shares of a box's size. A detector's boxes wander by up to a tenth.
_MOVED, _TRAVELLED = 0.15, 0.5
_SAME_BOX = 0.5


@dataclass
class Straddle:
    """A track has crossed a line, and is not yet clear of it."""

    since_ms: int
    rightwards: int = 0
    """Its crossings one way, less those the other way."""
    time_ms: int = 0
    section: int = 0
    point: Point = (0, 0)


@dataclass
class Trail:
    key: str
    """That of its first track."""
    box: Box
    seen_ms: int
    first_box: Box
    rest_box: Box
    rest_ms: int
    """It has not moved since."""
    label: str = ""
    id: str = ""
    sighting: str = ""
    has_travelled: bool = False
    passes: int = 0
    straddles: dict[str, Straddle] = field(default_factory=dict)
    """By the line's key."""
    against: dict[str, float] = field(default_factory=dict)
    """For each zone, its share of the way that makes it a wrong-way driver."""

    @property
    def is_vehicle(self) -> bool:
        return is_vehicle(self.label)


class Step(NamedTuple):
    """How a trail came to where it is in this frame."""

    trail: Trail
    box: Box
    """Where it was before, and when."""
    time_ms: int
    set_off: bool
    """With this step it has travelled."""


def follow(
    trails: dict[str, Trail], objects: Iterable[ObjectsRecord.Object], time_ms: int, plan: Plan
) -> list[Step]:
    """`trails` are by track key."""
    seen = {one.track_key or one.id: one for one in objects}
    steps = []
    for key, one in seen.items():
        box = from_rect(one.bounding_box)
        if key not in trails:
            broken = max(_broken_at(box, trails, seen, time_ms), default=None)
            trails[key] = trails.pop(broken[1]) if broken else Trail(key, box, time_ms, box, box, time_ms)
        trail = trails[key]
        set_off = not trail.has_travelled and plan.has_moved(trail.first_box, box, _TRAVELLED)
        steps.append(Step(trail, trail.box, trail.seen_ms, set_off))
        trail.box, trail.seen_ms, trail.has_travelled = box, time_ms, trail.has_travelled or set_off
        trail.label, trail.id, trail.sighting = LABEL_OF_TYPE.get(one.type, ""), one.id, one.sighting
        if plan.has_moved(trail.rest_box, box, _MOVED):
            trail.rest_box, trail.rest_ms = box, time_ms
    return steps


def forget(trails: dict[str, Trail], time_ms: int) -> None:
    for key in [key for key, trail in trails.items() if time_ms - trail.seen_ms > _FORGET_MS]:
        del trails[key]


def _broken_at(
    box: Box, trails: dict[str, Trail], seen: Iterable[str], time_ms: int
) -> Iterator[tuple[float, str]]:
    """The tracks that have just ended where a new one begins."""
    for key, trail in trails.items():
        is_recent = time_ms - trail.seen_ms < LOST_MS and key not in seen
        if is_recent and (shared := overlap(box, trail.box)) >= _SAME_BOX:
            yield shared, key
