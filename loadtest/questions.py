"""Questions at the paper's selectivities, with answers worked out from the city's columns alone."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from loadtest.city import AREA, END_MS, FIXED_CAMERAS, HOUR_MS, START_MS, City
from loadtest.harness import show
from roadmesh.domain.area import Area
from roadmesh.domain.period import Period
from roadmesh.query import queries
from roadmesh.store import Store
from roadmesh.store.search import Search

SELECTIVITIES = ("1", "0.1", "0.01", "0")
"""The sightings that match, in per cent of all."""
QUERIES = ("count", "congestion")
GRID_SIDE = 10
MONTH = Period(START_MS, END_MS)

Clock = Callable[[], float]
Answer = dict[int, int]
"""Distinct vehicles, with no zeros. A count's keys are 1 for identified and 0 for not; a grid's are cells."""
Answerer = Callable[[str, Search], Answer]
"""Takes one of QUERIES."""


@dataclass(frozen=True)
class Question:
    selectivity: str
    shape: str
    query: str
    search: Search
    answer: Answer


@dataclass(frozen=True)
class Timing:
    seconds: Mapping[tuple[str, str, str], float]
    """The mean for each selectivity, query and shape."""
    wrong: int

    def mean_s(self, *key: str) -> float:
        return fmean(value for full, value in self.seconds.items() if full[: len(key)] == key)


def questions(city: City, per_shape: int) -> list[Question]:
    """Each selectivity is reached by the period alone, by the area alone, and by both in equal parts."""
    rng, found = np.random.default_rng(2), []
    for selectivity, _ in product(SELECTIVITIES, range(per_shape)):
        share = float(selectivity) / 100
        for shape, search in _searches(city, share, rng) if share else _empty_searches(city, rng):
            found += [Question(selectivity, shape, q, search, expected(city, q, search)) for q in QUERIES]
    # Apart, so that a search's pages are not still in SQLite's cache for its second query.
    return sorted(found, key=lambda question: QUERIES.index(question.query))


def expected(city: City, query: str, search: Search) -> Answer:
    area, period = search.area, search.period
    rows = _inside(city, area)
    rows = rows[(city.time_ms[rows] >= period.from_ms) & (city.time_ms[rows] < period.to_ms)]
    vehicle = city.vehicle[rows].astype(np.int64)
    groups = (vehicle >= 0).astype(np.int64)
    if query == "congestion":
        row = (city.lat[rows] - area.south) / (area.north - area.south) * GRID_SIDE
        col = (city.lon[rows] - area.west) / (area.east - area.west) * GRID_SIDE
        groups = row.astype(np.int64) * GRID_SIDE + col.astype(np.int64)
    pairs = np.sort(groups << 32 | vehicle & 0xFFFF_FFFF)
    return dict(Counter((pairs[np.diff(pairs, prepend=-1) != 0] >> 32).tolist()))


def planned(store: Store) -> Answerer:
    def answer(query: str, search: Search) -> Answer:
        if query == "count":
            count = queries.count(store, search)
            return {key: n for key, n in enumerate((count.unidentified, count.identified)) if n}
        cells = queries.congestion(store, search, GRID_SIDE, GRID_SIDE)
        return {cell.row * GRID_SIDE + cell.col: cell.vehicles for cell in cells if cell.vehicles}

    return answer


def timed(
    answer: Answerer,
    asked: Sequence[Question],
    rounds: int = 1,
    clock: Clock = time.process_time,
) -> Timing:
    """Every question is asked before any is asked again."""
    seconds, wrong = defaultdict(list), set()
    for _, (number, question) in product(range(rounds), enumerate(asked)):
        began = clock()
        given = answer(question.query, question.search)
        seconds[question.selectivity, question.query, question.shape].append(clock() - began)
        if given != question.answer:
            wrong.add(number)
    return Timing({key: fmean(values) for key, values in seconds.items()}, len(wrong))


def report(title: str, store: Timing, scan: Timing, **others: Timing) -> dict[str, float]:
    """Prints the table, and gives each selectivity's speed-up: the lower of the two queries'."""
    timings = {"planned": store, "scan": scan, **others}
    keys = list(product(SELECTIVITIES, QUERIES))
    speedup = {key: scan.mean_s(*key) / store.mean_s(*key) for key in keys}
    rows = [
        (*key, *(f"{t.mean_s(*key) * 1000:,.1f}" for t in timings.values()), round(speedup[key]))
        for key in keys
    ]
    show(title, ("%", "query", *(f"{name} ms" for name in timings), "speed-up"), rows)
    shapes = [
        (share, shape, *(f"{store.mean_s(share, query, shape) * 1000:,.1f}" for query in QUERIES))
        for share, query, shape in store.seconds
        if query == QUERIES[0]
    ]
    show("Planned, by shape", ("%", "shape", *(f"{query} ms" for query in QUERIES)), shapes)
    return {share: min(speedup[share, query] for query in QUERIES) for share in SELECTIVITIES}


def _searches(city: City, share: float, rng: np.random.Generator) -> Iterator[tuple[str, Search]]:
    rows = max(round(share * len(city)), 1)
    for shape, area_share in (("whole city", 1), ("district", share**0.5), ("few cameras", share)):
        area = AREA
        if area_share < 1:
            lat, lon = _at_a_camera(city, rng)
            distances = np.maximum(abs(city.lat - lat), abs(city.lon - lon) * 0.6)
            nearest = max(round(area_share * len(city)), rows)
            area = _square(lat, lon, np.partition(distances, nearest)[nearest] + rng.uniform(1e-5, 2e-5))
        times_ms = city.time_ms[_inside(city, area)]
        first = rng.integers(len(times_ms) - rows)
        yield shape, Search(area, Period(int(times_ms[first]), int(times_ms[first + rows])))


def _empty_searches(city: City, rng: np.random.Generator) -> Iterator[tuple[str, Search]]:
    before_ms = START_MS - int(rng.integers(1, 1000)) * HOUR_MS
    yield "city, week before", Search(AREA, Period(before_ms - 7 * 24 * HOUR_MS, before_ms))
    yield "next town, month", Search(_square(AREA.north + 0.3, rng.uniform(AREA.west, AREA.east), 0.1), MONTH)
    while True:
        lat, lon = _at_a_camera(city, rng)
        area = _square(lat + rng.uniform(-0.003, 0.003), lon + rng.uniform(-0.005, 0.005), 0.0002)
        if not len(_inside(city, area)):
            yield "yard near a camera, month", Search(area, MONTH)
            return


def _at_a_camera(city: City, rng: np.random.Generator) -> tuple[float, float]:
    row = np.argmax(city.camera == rng.integers(FIXED_CAMERAS))
    return float(city.lat[row]), float(city.lon[row])


def _square(lat: float, lon: float, reach_deg: float) -> Area:
    # A little off centre, or the camera would be on a grid's border, where `expected` is not exact.
    north, east = float(reach_deg), float(reach_deg) / 0.6
    return Area(lat - north, lon - east, lat + north * 1.01, lon + east * 1.01)


def _inside(city: City, area: Area) -> NDArray[np.int64]:
    in_lat = (city.lat >= area.south) & (city.lat <= area.north)
    return np.flatnonzero(in_lat & (city.lon >= area.west) & (city.lon <= area.east))
