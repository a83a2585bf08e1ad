"""Vehicles that go against a zone's flow."""

import math
from collections.abc import Iterator

from roadmesh.watch.road.geometry import Point
from roadmesh.watch.road.plan import Plan, Zone
from roadmesh.watch.road.trails import Step

# So it takes three steps, and a track that leaps to another vehicle is not enough.
_MOST_IN_A_STEP = 0.4
# What it goes across the flow counts against it, or traffic that crosses the zone at a slant would do.
_SIDEWAYS = 0.5
_LEAST_PX = 12


def gone_wrong(step: Step, plan: Plan) -> Iterator[Zone]:
    """Once for each trail and zone: when it has gone back by its own length, or by half of the zone's."""
    trail = step.trail
    if not (plan.one_way and trail.is_vehicle):
        return
    start, end = plan.foot(step.box), plan.foot(trail.box)
    for zone in plan.one_way:
        before = trail.against.get(zone.name, 0)
        if before >= 1 or zone.flow is None:
            continue
        if not (zone.holds(start) and zone.holds(end)):
            trail.against.pop(zone.name, None)
            continue
        along, across = _parts((end[0] - start[0], end[1] - start[1]), zone.flow)
        share = (-along - _SIDEWAYS * abs(across)) / _needed_px(step, zone, zone.flow)
        now = max(before + min(share, _MOST_IN_A_STEP), 0)
        if now >= 1 and not trail.has_travelled:
            now = math.nextafter(1, 0)
        trail.against[zone.name] = now
        if now >= 1:
            yield zone


def _needed_px(step: Step, zone: Zone, flow: Point) -> float:
    own = max(
        (right - left) * abs(flow[0]) + (bottom - top) * abs(flow[1])
        for left, top, right, bottom in (step.box, step.trail.box)
    )
    reach = [_parts(corner, flow)[0] for corner in zone.corners]
    return max(min(own, (max(reach) - min(reach)) / 2), _LEAST_PX)


def _parts(vector: Point, flow: Point) -> Point:
    return vector[0] * flow[0] + vector[1] * flow[1], vector[1] * flow[0] - vector[0] * flow[1]
