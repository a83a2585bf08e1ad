"""Plates seen in two places too far apart for the time between."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roadmesh.domain.geo import EARTH_RADIUS_M
from roadmesh.domain.travel import beyond_reach, highest_speed_kmh
from roadmesh.query.columns import NO_CAMERA, Floats, Ints, Reading, firsts, joined, successive, take
from roadmesh.query.doubts import moves, with_usual
from roadmesh.query.question import Question, Scope, at_most, checked_key, search_of
from roadmesh.rpc.messages import to_sighting
from roadmesh.v1 import query_pb2 as pb

DEFAULT_LIMIT, MAX_LIMIT = 100, 1000
MAX_SUSPECTS = 5000
"""Each costs a read of its sightings."""

_Finding = pb.ClonesResponse.Finding


class _Rank(NamedTuple):
    """The lower, the better founded."""

    weak_reads: int
    doubts: int
    fewer_pairs: int = 0
    nearer_m: float = 0
    key: str = ""


class _Suspects(NamedTuple):
    vehicle: Ints
    pairs: Ints
    furthest_m: Floats

    def plus(self, more: "_Suspects") -> "_Suspects":
        """With each vehicle once."""
        both = joined([self, more])
        vehicle, pairs, apart_m = take(both, np.argsort(both.vehicle, kind="stable"))
        starts = np.flatnonzero(firsts(vehicle))
        return _Suspects(
            vehicle[starts], np.add.reduceat(pairs, starts), np.maximum.reduceat(apart_m, starts)
        )


def ask(request: pb.ClonesRequest) -> Question:
    key = checked_key(request.plate) if request.plate else ""
    speed_kmh = highest_speed_kmh(request.max_speed_kmh)
    limit = at_most(request.limit or DEFAULT_LIMIT, MAX_LIMIT, "the limit")

    def answer(scope: Scope) -> Iterator[pb.ClonesResponse]:
        suspects = [key] if key else _suspects(scope, speed_kmh)
        found, sound = [], 0
        for suspect in suspects[:MAX_SUSPECTS]:
            if ranked := _finding(scope, suspect, speed_kmh):
                found.append(ranked)
                sound += not ranked[1].doubts
            if sound > limit:  # No later suspect can outrank these.
                break
        found.sort(key=lambda ranked: ranked[0])
        more = len(found) > limit or len(suspects) > MAX_SUSPECTS
        yield pb.ClonesResponse(findings=[finding for _, finding in found[:limit]], more=more)

    return Question(search_of(request), answer, plate=request.plate)


def _suspects(scope: Scope, speed_kmh: float) -> list[str]:
    """The keys of the plates with the most impossible pairs, and then the furthest apart."""
    reading = Reading(scope.store, scope.search)
    memory_ms = math.ceil(math.pi * EARTH_RADIUS_M / speed_kmh * 3600)  # Time to reach the antipodes.
    found = _Suspects(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
    for pairs in successive((take(rows, rows.vehicle >= 0) for rows in reading), memory_ms, from_latest=True):
        camera, apart_m = reading.camera[pairs.first.kind], pairs.distance_m
        two_cameras = (camera == NO_CAMERA) | (camera != reading.camera[pairs.second.kind])
        each = _Suspects(pairs.first.vehicle, np.ones_like(camera), apart_m.round())
        found = found.plus(take(each, two_cameras & beyond_reach(apart_m, pairs.gap_s, speed_kmh)))
    best = take(found, np.lexsort((-found.furthest_m, -found.pairs))[: MAX_SUSPECTS + 1])
    keys = (reading.plate_key(vehicle) for vehicle in best.vehicle.tolist())
    return [key for *_, key in sorted(zip(-best.pairs, -best.furthest_m, keys, strict=True))]


def _finding(scope: Scope, key: str, speed_kmh: float) -> tuple[_Rank, _Finding] | None:
    usual, sightings = with_usual(scope.store.of_plate(key, scope.search))
    best, pairs, furthest_m = None, 0, 0
    for move in moves(sightings):
        # One camera cannot be in two places, so there its position or its clock is at fault.
        one_camera = move.first.camera is not None and move.first.camera == move.second.camera
        if one_camera or not move.is_too_fast(speed_kmh):
            continue
        pairs, furthest_m = pairs + 1, max(furthest_m, round(move.distance_m))
        doubts = [*usual.doubts(move.first), *usual.doubts(move.second)]
        weak_reads = sum(doubt.kind == pb.Doubt.KIND_WEAK_READ for doubt in doubts)
        rank = _Rank(weak_reads, len(doubts), nearer_m=-move.distance_m)
        if best is None or rank < best[0]:
            best = rank, move, doubts
    if best is None:
        return None
    rank, move, doubts = best
    return rank._replace(fewer_pairs=-pairs, nearer_m=-furthest_m, key=key), _Finding(
        first=to_sighting(move.first),
        second=to_sighting(move.second),
        distance_m=move.distance_m,
        gap_s=move.gap_s,
        speed_kmh=move.speed_kmh,
        pairs=pairs,
        doubts=doubts,
    )
