"""Searches by plate: trajectories, partial plates and near ones."""

import time
from collections.abc import Callable, Sequence
from fnmatch import filter as matching
from functools import partial
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from loadtest.city import City, plate
from loadtest.questions import Clock
from roadmesh.domain.patterns import Pattern
from roadmesh.query.queries import trajectory
from roadmesh.store import Store

TRAJECTORY_SIGHTINGS = 12
PATTERNS = ("AB?2*", "*12C*", "*CDE", "A??2?D*", "*A*B*")

_T = TypeVar("_T")


class Lookup(NamedTuple):
    median_ms: float
    found: float
    """The mean length of an answer."""
    wrong: int


def trajectories(stores: Sequence[tuple[Store, City]], clock: Clock = time.process_time) -> list[Lookup]:
    """Of plates with equally many sightings, each asked for once. The stores take turns."""
    turns = [
        [
            _timed(partial(_times_seen, store), [one], clock)
            for (store, _), one in zip(stores, asked, strict=True)
        ]
        for asked in zip(*(_journeys(city) for _, city in stores), strict=False)
    ]
    return [
        Lookup(median(one.median_ms for one in own), TRAJECTORY_SIGHTINGS, sum(one.wrong for one in own))
        for own in zip(*turns, strict=True)
    ]


def plate_searches(store: Store, city: City, clock: Clock = time.process_time) -> dict[str, Lookup]:
    vehicles = np.flatnonzero(np.bincount(city.vehicle[city.vehicle >= 0]))
    keys = sorted(plate(vehicle).replace(" ", "") for vehicle in vehicles.tolist())
    found = {
        glob: _timed(
            lambda text: sorted(store.plates_like(Pattern(text))), [(glob, matching(keys, glob))] * 3, clock
        )
        for glob in PATTERNS
    }
    slips = [key[: n % 7] + "7" + key[n % 7 + 1 :] for n, key in enumerate(keys[:: len(keys) // 14])]
    near = [
        (slip, process.extract(slip, keys, scorer=OSA.distance, score_cutoff=1, limit=None)) for slip in slips
    ]
    expected = [(slip, sorted(match[0] for match in matches)) for slip, matches in near]
    return found | {
        "one character wrong": _timed(lambda key: sorted(store.plates_near(key)), expected, clock)
    }


def _journeys(city: City) -> list[tuple[str, list[int]]]:
    seen = np.bincount(city.vehicle[city.vehicle >= 0])
    chosen = np.random.default_rng(3).permutation(np.flatnonzero(seen == TRAJECTORY_SIGHTINGS))[:500]
    rows = np.flatnonzero(np.isin(city.vehicle, chosen))
    return [(plate(n), city.time_ms[rows[city.vehicle[rows] == n]].tolist()) for n in chosen.tolist()]


def _times_seen(store: Store, text: str) -> list[int]:
    return [sighting.time_ms for sighting in trajectory(store, text)]


def _timed(
    search: Callable[[str], list[_T]], expected: Sequence[tuple[str, list[_T]]], clock: Clock
) -> Lookup:
    seconds, wrong = [], 0
    for text, answer in expected:
        began = clock()
        given = search(text)
        seconds.append(clock() - began)
        wrong += given != answer
    return Lookup(median(seconds) * 1000, sum(len(answer) for _, answer in expected) / len(expected), wrong)
