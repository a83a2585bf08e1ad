"""The questions that users ask of a store. Long answers stream."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, product
from operator import itemgetter

from roadmesh.domain.area import WORLD, Area, Grid
from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.store.planner import by_bucket, plan
from roadmesh.store.protocol import Count, Store
from roadmesh.store.search import ALWAYS, Period, Search


@dataclass(frozen=True, slots=True)
class GridCell:
    row: int
    col: int
    vehicles: int
    level: float
    """Its count over the mean of the cells that are not empty."""
    area: Area


def sightings(
    store: Store, area: Area = WORLD, period: Period = ALWAYS, camera: str | None = None
) -> Iterator[Sighting]:
    """Oldest first."""
    search = Search(area, period, camera)
    for bucket, spans in by_bucket(plan(store, search)):
        yield from store.in_bucket(bucket, spans, search)


def trajectory(store: Store, plate: str, area: Area = WORLD, period: Period = ALWAYS) -> Iterator[Sighting]:
    """The sightings with this plate's key, oldest first."""
    key = plate_key(plate)
    if not key:
        raise InputError(f"the plate {plate!r} has no letter or digit")
    return store.of_plate(key, Search(area, period))


def count(store: Store, area: Area = WORLD, period: Period = ALWAYS) -> Count:
    """Distinct plate keys, and distinct tracks with no plate."""
    search = Search(area, period)
    return store.count(plan(store, search), search)


def congestion(store: Store, grid: Grid, period: Period = ALWAYS) -> Iterator[GridCell]:
    """Every cell, row by row from the south-west. A vehicle counts once in each cell that it was seen in."""
    search = Search(grid.area, period)
    counts: Counter[tuple[int, int]] = Counter()
    for _, positions in groupby(store.positions(plan(store, search), search), itemgetter(0)):
        for cell in {grid.cell_of(lat, lon) for _, lat, lon in positions}:
            counts[cell] += 1
    mean = counts.total() / len(counts) if counts else 1
    for row, col in product(range(grid.rows), range(grid.cols)):
        yield GridCell(row, col, counts[row, col], counts[row, col] / mean, grid.area_of(row, col))
