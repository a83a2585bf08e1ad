"""Trips and travel times between cameras."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import distance_m
from roadmesh.domain.travel import beyond_reach
from roadmesh.query.columns import (
    Floats,
    Ints,
    Reading,
    Rows,
    firsts,
    joined,
    lasts,
    sorted_together,
    successive,
    take,
)
from roadmesh.query.question import Question, Scope, at_most, search_of
from roadmesh.rpc.messages import PAGE
from roadmesh.v1 import query_pb2 as pb

DEFAULT_GAP_S, MAX_GAP_S = 1800, 86_400

# A trip sorts as one number: its origin, its destination, and its time in tenths of a second.
_CAMERAS, _TENTHS = 2**18, 2**27


class _Trips(NamedTuple):
    vehicle: Ints
    origin: Ints
    destination: Ints
    left_ms: Ints
    reached_ms: Ints


def ask(request: pb.JourneysRequest) -> Question:
    asked = search_of(request, request.filter)
    gap_ms = 1000 * at_most(request.max_gap_s or DEFAULT_GAP_S, MAX_GAP_S, "the longest gap, in seconds,")

    def answer(scope: Scope) -> Iterator[pb.JourneysResponse]:
        reading = Reading(scope.store, scope.search)
        positions: dict[int, tuple[float, float]] = {}
        hops = _hops(reading, _at_cameras(reading, positions), gap_ms)
        parts = []
        for trips in _whole(hops, gap_ms) if request.whole_trips else (trips for trips, _ in hops):
            if asked.camera is not None:
                camera = reading.cameras.get(asked.camera, -1)
                trips = take(trips, (trips.origin == camera) | (trips.destination == camera))
            tenths = ((trips.reached_ms - trips.left_ms + 50) // 100).clip(0, _TENTHS - 1)
            parts.append((trips.origin * _CAMERAS + trips.destination) * _TENTHS + tenths)
        return _routes(sorted_together(parts), list(reading.cameras), positions)

    # As in a count, naming a camera lets in the private sources that the caller may see.
    return Question(replace(asked, camera=None), answer, counting=asked.camera is None)


def _at_cameras(reading: Reading, positions: dict[int, tuple[float, float]]) -> Iterator[Rows]:
    """Plates at fixed cameras. It notes each camera's latest position."""
    for rows in reading:
        if len(reading.cameras) > _CAMERAS:
            raise InputError(f"journeys may span {_CAMERAS:,} cameras; choose a smaller area")
        rows = take(rows, (rows.vehicle >= 0) & reading.at_fixed_camera[rows.kind])
        camera, latest_ms = reading.camera[rows.kind], np.full(len(reading.cameras), -(2**62))
        np.maximum.at(latest_ms, camera, rows.time_ms)
        for n in np.flatnonzero(rows.time_ms == latest_ms[camera]):
            positions[int(camera[n])] = float(rows.lat[n]), float(rows.lon[n])
        yield rows


def _hops(reading: Reading, batches: Iterable[Rows], gap_ms: int) -> Iterator[tuple[_Trips, int]]:
    """From each camera to the next, by vehicle and time, and the time up to which all have been given."""
    for pairs in successive(batches, gap_ms):
        first, second = pairs.first, pairs.second
        hops = _Trips(
            first.vehicle,
            reading.camera[first.kind],
            reading.camera[second.kind],
            first.last_seen_ms,
            second.time_ms,
        )
        real = (hops.origin != hops.destination) & (hops.reached_ms - hops.left_ms <= gap_ms)
        yield take(hops, real & ~beyond_reach(pairs.distance_m, pairs.gap_s)), pairs.until_ms


def _whole(hops: Iterable[tuple[_Trips, int]], gap_ms: int) -> Iterator[_Trips]:
    """Joins each hop to the one that ended where it begins, unless the vehicle stayed there too long."""
    under_way: list[_Trips] = []
    for batch, until_ms in hops:
        parts = joined([*under_way, batch])
        parts = take(parts, np.argsort(parts.vehicle, kind="stable"))
        begins = firsts(parts.vehicle) | (parts.origin != np.roll(parts.destination, 1))
        begins |= parts.left_ms - np.roll(parts.reached_ms, 1) > gap_ms
        ends = take(parts, lasts(begins))
        trips = ends._replace(origin=parts.origin[begins], left_ms=parts.left_ms[begins])
        # It may yet stay for one gap, and then take another to reach the next camera.
        may_go_on = lasts(firsts(trips.vehicle)) & (trips.reached_ms + 2 * gap_ms >= until_ms)
        under_way = [take(trips, may_go_on)]
        yield take(trips, ~may_go_on)
    yield from under_way


def _routes(
    trips: Ints, names: list[str], positions: dict[int, tuple[float, float]]
) -> Iterator[pb.JourneysResponse]:
    starts = np.flatnonzero(firsts(trips // _TENTHS))
    counts = np.diff(starts, append=len(trips))
    rank = np.argsort(sorted(range(len(names)), key=names.__getitem__)).astype(np.int32)
    by_name = rank[trips[starts] // _TENTHS % _CAMERAS], rank[trips[starts] // (_TENTHS * _CAMERAS)]
    order = np.lexsort((*by_name, -counts))
    for at in range(0, max(1, len(order)), PAGE):
        start, count = starts[order[at : at + PAGE]], counts[order[at : at + PAGE]]
        times_s = (_percentile_s(trips, start, count, share).tolist() for share in (0.15, 0.5, 0.85))
        response = pb.JourneysResponse()
        routes = (trips[start] // _TENTHS).tolist()
        for route, total, fast_s, median_s, slow_s in zip(routes, count.tolist(), *times_s, strict=True):
            origin, destination = divmod(route, _CAMERAS)
            here, there = positions[origin], positions[destination]
            response.routes.add(
                origin=names[origin],
                destination=names[destination],
                origin_position=pb.Corner(lat=here[0], lon=here[1]),
                destination_position=pb.Corner(lat=there[0], lon=there[1]),
                distance_m=distance_m(*here, *there),
                trips=total,
                median_s=median_s,
                fast_s=fast_s,
                slow_s=slow_s,
            )
        yield response


def _percentile_s(trips: Ints, start: Ints, count: Ints, share: float) -> Floats:
    """Of each route, between the two nearest of its times."""
    at = (count - 1) * share
    below, above = (trips[start + nearest(at).astype(int)] % _TENTHS for nearest in (np.floor, np.ceil))
    seconds: Floats = np.round((below + (above - below) * (at % 1)) / 10, 3)
    return seconds
