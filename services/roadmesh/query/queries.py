"""The questions that users ask of a store. Long answers stream."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.area import Area
from roadmesh.domain.grid import Grid
from roadmesh.domain.sighting import Sighting
from roadmesh.query.question import checked_key
from roadmesh.store.planner import oldest_first, plan
from roadmesh.store.protocol import Count, Store
from roadmesh.store.search import Search

_EVERYTHING = Search()
_UNSORTED_VALUES = 4_000_000


@dataclass(frozen=True, slots=True)
class GridCell:
    row: int
    col: int
    vehicles: int
    level: float
    """Its count over the mean of the cells that are not empty."""
    area: Area


def sightings(store: Store, search: Search = _EVERYTHING) -> Iterator[Sighting]:
    """Oldest first."""
    return oldest_first(store, search)


def trajectory(store: Store, plate: str, search: Search = _EVERYTHING) -> Iterator[Sighting]:
    """The sightings with this plate's key, oldest first."""
    return store.of_plate(checked_key(plate), search)


def count(store: Store, search: Search = _EVERYTHING) -> Count:
    """Distinct plate keys, and distinct tracks with no plate."""
    vehicles = distinct(facts.vehicle for facts in store.facts(plan(store, search), search))
    unidentified = int(np.searchsorted(vehicles, 0))
    return Count(len(vehicles) - unidentified, unidentified)


def congestion(store: Store, search: Search, rows: int, cols: int) -> Iterator[GridCell]:
    """Every cell of a grid over the area's bounds, row by row from the south-west.

    A vehicle counts once in each cell that it was seen in.
    """
    grid = Grid(search.area, rows, cols)
    counts = cell_counts(store, grid, search)
    mean = mean_of(counts)
    return (
        GridCell(row, col, vehicles, vehicles / mean, grid.area_of(row, col))
        for row, in_row in enumerate(counts.reshape(rows, cols).tolist())
        for col, vehicles in enumerate(in_row)
    )


def cell_counts(store: Store, grid: Grid, search: Search) -> NDArray[np.int64]:
    """(rows * cols,) distinct vehicles. The grid is over the search's area."""
    cells = grid.rows * grid.cols
    visits = distinct(
        facts.vehicle * cells + grid.cells_of(facts.lat, facts.lon)
        for facts in store.facts(plan(store, search), search)
    )
    return np.bincount(np.remainder(visits, cells, out=visits), minlength=cells)


def mean_of(counts: NDArray[np.int64]) -> float:
    """Of the cells that are not empty. A cell's level is its count over this."""
    return int(counts.sum()) / int(np.count_nonzero(counts)) if counts.any() else 1


def distinct(batches: Iterable[NDArray[np.int64]]) -> NDArray[np.int64]:
    """Their values in order, each once. Memory follows the answer's size, and not theirs."""
    held = [np.zeros(0, np.int64)]
    waiting = 0
    for batch in batches:
        held.append(batch)
        waiting += len(batch)
        if waiting > max(_UNSORTED_VALUES, len(held[0]) // 2):
            held, waiting = [_merged(held)], 0
    return _merged(held)


def _merged(arrays: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    values = np.concatenate(arrays)
    arrays.clear()
    values.sort()  # np.unique hashes, which takes many times as long.
    is_first = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return values[is_first]
