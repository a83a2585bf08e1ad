"""Line crossings. One counts when the track is clear of the line, so a box that jitters on it counts once."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from roadmesh.watch.road.geometry import Point, between, cuts, distance, size
from roadmesh.watch.road.plan import Line, Plan
from roadmesh.watch.road.trails import Step, Straddle, Trail

_CLEAR_SHARE, _CLEAR_PX = 0.25, 4
_JUST_BEFORE_MS = 1000


class Crossing(NamedTuple):
    line: Line
    trail: Trail
    serial: int
    time_ms: int
    rightwards: bool
    section: int
    point: Point


def crossed(step: Step, plan: Plan) -> Iterator[Crossing]:
    trail = step.trail
    start, end = plan.foot(step.box), plan.foot(trail.box)
    (x0, x1), (y0, y1) = (sorted(pair) for pair in zip(start, end, strict=True))
    for line in plan.lines:
        left, top, right, bottom = line.bounds
        is_near = x0 <= right and left <= x1 and y0 <= bottom and top <= y1
        met = cuts(start, end, line.points) if is_near else []
        for cut, following in zip_longest(met, met[1:]):
            time_ms = round(step.time_ms + cut.share * (trail.seen_ms - step.time_ms))
            straddle = trail.straddles.setdefault(line.key, Straddle(time_ms))
            straddle.rightwards += 1 if cut.rightwards else -1
            straddle.time_ms, straddle.section = time_ms, cut.section
            straddle.point = between(start, end, cut.share)
            if not straddle.rightwards:
                del trail.straddles[line.key]
            elif following:  # One long step can go in and out of a bend.
                yield from _if_clear(trail, line, between(start, end, (cut.share + following.share) / 2))
        if line.key in trail.straddles:
            yield from _if_clear(trail, line, end)


def crossed_at_last(trail: Trail, plan: Plan) -> Iterator[Crossing]:
    """Of a track that has ended just past a line."""
    for line in plan.lines if trail.straddles and trail.has_travelled else ():
        straddle = trail.straddles.get(line.key)
        if straddle and trail.rest_ms >= straddle.since_ms - _JUST_BEFORE_MS:
            yield _settled(trail, line)


def _if_clear(trail: Trail, line: Line, point: Point) -> Iterator[Crossing]:
    # The box of a parked vehicle can shrink well past a line while another passes in front.
    has_moved = trail.rest_ms >= trail.straddles[line.key].since_ms
    if has_moved and distance(point, line.points) >= max(_CLEAR_SHARE * size(trail.box), _CLEAR_PX):
        yield _settled(trail, line)


def _settled(trail: Trail, line: Line) -> Crossing:
    last = trail.straddles.pop(line.key)
    trail.passes += 1
    return Crossing(
        line, trail, trail.passes - 1, last.time_ms, last.rightwards > 0, last.section, last.point
    )
