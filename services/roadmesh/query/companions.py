"""Vehicles that pass the same places as a plate, at the same times."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import EARTH_RADIUS_M, distance_m
from roadmesh.domain.period import Period
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.query import queries
from roadmesh.query.columns import distances_m
from roadmesh.query.question import Question, Scope, at_most, checked_key, search_of
from roadmesh.rpc.messages import to_sighting
from roadmesh.v1 import query_pb2 as pb

DEFAULT_WITHIN_S, MAX_WITHIN_S = 60, 600
DEFAULT_MIN_PLACES = 3
MAX_OWN_SIGHTINGS = 5000
TOGETHER_M = 50
PLACE_M = 2 * TOGETHER_M
MAX_COMPANIONS, MAX_SIGHTINGS_EACH = 100, 20


def ask(request: pb.CompanionsRequest) -> Question:
    key = checked_key(request.plate)
    within_ms = 1000 * at_most(
        request.within_s or DEFAULT_WITHIN_S, MAX_WITHIN_S, "the time apart, in seconds,"
    )
    min_places = request.min_places or DEFAULT_MIN_PLACES

    def answer(scope: Scope) -> Iterator[pb.CompanionsResponse]:
        own = list(islice(scope.store.of_plate(key, scope.search), MAX_OWN_SIGHTINGS + 1))
        if len(own) > MAX_OWN_SIGHTINGS:
            raise InputError(f"that plate was seen over {MAX_OWN_SIGHTINGS:,} times; choose a shorter period")
        places = _places(own)
        company = _Company(scope, within_ms)
        for place in places if len(places) >= min_places else ():
            company.add(place)
        ranked = [other for other in company.closest_first(min_places) if other != key]
        companions = map(company.companion, ranked[:MAX_COMPANIONS])
        yield pb.CompanionsResponse(
            companions=companions, places=len(places), more=len(ranked) > MAX_COMPANIONS
        )

    return Question(search_of(request), answer, plate=request.plate)


class _Company:
    """Who was with the plate. It holds ids and not sightings, since most vehicles are met only once."""

    def __init__(self, scope: Scope, within_ms: int) -> None:
        self._scope, self._within_ms = scope, within_ms
        self._met: dict[str, list[tuple[int, str]]] = {}
        """By plate key: the time and id of its first sighting with the plate at each place."""
        self._meetings: Counter[str] = Counter()

    def add(self, place: Sequence[Sighting]) -> None:
        first: dict[str, tuple[int, str]] = {}
        for own in place:
            keys = set()
            for other in self._beside(own):
                if key := plate_key(other.plate or ""):
                    first.setdefault(key, (other.time_ms, other.id))
                    keys.add(key)
            self._meetings.update(keys)
        for key, meeting in first.items():
            met = self._met.setdefault(key, [])
            if meeting not in met:  # One sighting between two places is not with the plate at both.
                met.append(meeting)

    def closest_first(self, min_places: int) -> list[str]:
        keys = (key for key, met in self._met.items() if len(met) >= min_places)
        return sorted(keys, key=lambda key: (-len(self._met[key]), -self._meetings[key], key))

    def companion(self, key: str) -> pb.CompanionsResponse.Companion:
        ids = [sighting_id for _, sighting_id in sorted(self._met[key])[:MAX_SIGHTINGS_EACH]]
        sightings = [s for s in map(self._scope.store.get, ids) if s and self._scope.search.admits(s)]
        return pb.CompanionsResponse.Companion(
            plate=sightings[0].plate if sightings else key,
            places=len(self._met[key]),
            sightings=map(to_sighting, sightings),
        )

    def _beside(self, own: Sighting) -> Iterator[Sighting]:
        allowed = self._scope.search
        moment = Period(own.time_ms - self._within_ms, own.time_ms + self._within_ms + 1)
        for other in queries.sightings(self._scope.store, replace(allowed, area=_around(own), period=moment)):
            if distance_m(own.lat, own.lon, other.lat, other.lon) <= TOGETHER_M and allowed.admits(other):
                yield other


def _places(sightings: Sequence[Sighting]) -> list[list[Sighting]]:
    """Each joins the first place that began within PLACE_M of it, or begins one."""
    lat, lon = np.array([[s.lat for s in sightings], [s.lon for s in sightings]])
    places, left = [], np.arange(len(sightings))
    while len(left):
        near = distances_m(lat[left[:1]], lon[left[:1]], lat[left], lon[left]) <= PLACE_M
        places.append([sightings[n] for n in left[near]])
        left = left[~near]
    return places


def _around(sighting: Sighting) -> Area:
    """It holds all within TOGETHER_M."""
    reach_deg = math.degrees(TOGETHER_M / EARTH_RADIUS_M) * 1.01
    south, north = max(-90, sighting.lat - reach_deg), min(90, sighting.lat + reach_deg)
    across_deg = reach_deg / math.cos(math.radians(max(-south, north)))
    if across_deg >= 90:
        return Area(south, -180, north, 180)
    west, east = (math.remainder(sighting.lon + side * across_deg, 360) for side in (-1, 1))
    return Area(south, west, north, east)
