"""Stopped vehicles. A stay belongs to a place in the picture, since tracks break and change hands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from roadmesh.domain.boxes import Box
from roadmesh.watch.road.geometry import inner_share, overlap, shared_area
from roadmesh.watch.road.plan import Plan, Zone
from roadmesh.watch.road.trails import Trail

_STILL_MS = 1000
_LEFT_SHARE = 0.4
# The track may have been carried off by a vehicle that passed in front.
_AFTER_LEAVING_MS = 10_000
_LONGEST_HIDDEN_MS = 900_000
_SAME_PLACE, _SAME_VEHICLE, _PART_OF = 0.8, 0.6, 0.7


@dataclass
class Stay:
    key: str
    """That of the trail with which it began."""
    began_ms: int
    box: Box
    holder: str
    since_ms: int
    """This and the times below move on by the length of each gap in the video."""
    seen_ms: int
    hidden_ms: int = 0
    has_left: bool = False
    alerted: list[str] = field(default_factory=list)
    """Zones."""

    def skip(self, gap_ms: int) -> None:
        self.since_ms += gap_ms
        self.seen_ms += gap_ms
        self.hidden_ms += gap_ms


class Stop(NamedTuple):
    zone: Zone
    stay: Stay
    trail: Trail


def stopped(
    stays: list[Stay], trails: Sequence[Trail], time_ms: int, plan: Plan, same_stay_ms: float
) -> Iterator[Stop]:
    """`trails` are those of this frame."""
    vehicles = {trail.key: trail for trail in trails if trail.is_vehicle}
    for stay in stays:
        _look_at(stay, vehicles, time_ms, plan)
    stays[:] = [stay for stay in stays if not _is_over(stay, time_ms, same_stay_ms)]
    held = {stay.holder: stay for stay in stays if stay.seen_ms == time_ms}
    for key, trail in vehicles.items():
        if key not in held:
            if time_ms - trail.rest_ms < _STILL_MS or not _zones(trail.box, plan):
                continue
            held[key] = _stay_of(trail, stays, time_ms)
        stay = held[key]
        for zone in _zones(stay.box, plan):
            if zone.name not in stay.alerted and time_ms - stay.since_ms >= (zone.stopped_after_ms or 0):
                is_known = any(zone.name in other.alerted and _are_one(stay, other) for other in stays)
                stay.alerted.append(zone.name)
                if not is_known:
                    yield Stop(zone, stay, trail)


def _look_at(stay: Stay, vehicles: dict[str, Trail], time_ms: int, plan: Plan) -> None:
    if holder := vehicles.get(stay.holder):
        stay.has_left = plan.has_moved(stay.box, holder.box, _LEFT_SHARE)
        if not stay.has_left:
            stay.seen_ms = time_ms
    elif any(
        2 * shared_area(stay.box, one.box) >= shared_area(stay.box, stay.box) for one in vehicles.values()
    ):
        stay.hidden_ms = time_ms


def _is_over(stay: Stay, time_ms: int, same_stay_ms: float) -> bool:
    if stay.has_left:
        return time_ms - stay.seen_ms > _AFTER_LEAVING_MS
    hidden_ms = min(stay.hidden_ms, stay.seen_ms + _LONGEST_HIDDEN_MS)
    return time_ms - max(stay.seen_ms, hidden_ms) > max(same_stay_ms, _AFTER_LEAVING_MS)


def _stay_of(trail: Trail, stays: list[Stay], time_ms: int) -> Stay:
    """The one whose vehicle it must be, or else a new one."""
    vacant = sorted(
        (stay for stay in stays if stay.seen_ms != time_ms), key=lambda stay: -overlap(stay.box, trail.box)
    )
    for stay in vacant:
        if trail.has_travelled:  # Nobody can drive in within a second, so two tracks have changed hands.
            is_same = (
                overlap(stay.box, trail.box) >= _SAME_PLACE and trail.rest_ms <= stay.seen_ms + _STILL_MS
            )
        else:
            is_same = inner_share(stay.box, trail.box) >= _PART_OF
        if is_same:
            stay.holder, stay.seen_ms, stay.has_left = trail.key, time_ms, False
            return stay
    since_ms = max(trail.rest_ms, time_ms - 2 * _STILL_MS)
    new = Stay(trail.key, trail.rest_ms, trail.box, trail.key, since_ms, time_ms)
    # It may be the vehicle that nobody saw leave. In doubt it is neither timed from then, nor reported again.
    if vacant and not vacant[0].has_left and overlap(vacant[0].box, trail.box) >= _SAME_PLACE:
        new.alerted = vacant[0].alerted
        stays.remove(vacant[0])
    stays.append(new)
    return new


def _are_one(stay: Stay, other: Stay) -> bool:
    """Two tracks at once on one vehicle."""
    return other.seen_ms > stay.since_ms + _STILL_MS and overlap(stay.box, other.box) >= _SAME_VEHICLE


def _zones(box: Box, plan: Plan) -> list[Zone]:
    point = plan.foot(box)
    return [zone for zone in plan.no_stopping if zone.holds(point)]
