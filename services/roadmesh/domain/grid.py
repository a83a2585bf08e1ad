"""Grids over an area, with exact borders."""

import math
import re
from bisect import bisect_right
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError

MAX_GRID_SIDE = 10_000
MAX_GRID_CELLS = 1_000_000


class Grid:
    """Row 0 is the southern and column 0 the western. An inner border belongs to the north or east."""

    def __init__(self, area: Area, rows: int, cols: int) -> None:
        if min(rows, cols) < 1 or max(rows, cols) > MAX_GRID_SIDE or rows * cols > MAX_GRID_CELLS:
            raise InputError(
                f"a grid may have 1 to {MAX_GRID_SIDE:,} rows or columns, and up to {MAX_GRID_CELLS:,} cells"
            )
        self.area, self.rows, self.cols = area, rows, cols
        west, east = _as_typed(area.west), _as_typed(area.east)
        if west > east:
            east += 360
        self.lats = _borders(_as_typed(area.south), _as_typed(area.north), rows)
        """The rows' borders, outer ones included, as `lons` are the columns'."""
        self._lons = _borders(west, east, cols)
        self._lons_past_180 = _borders(west - 360, east - 360, cols) if area.west > area.east else self._lons
        self.lons = [a if a <= 180 else b for a, b in zip(self._lons, self._lons_past_180, strict=True)]

    def cell_of(self, lat: float, lon: float) -> tuple[int, int]:
        """The row and column of a point in the area."""
        lons = self._lons if lon >= self.area.west else self._lons_past_180
        return bisect_right(self.lats, lat, 1, self.rows) - 1, bisect_right(lons, lon, 1, self.cols) - 1

    def cells_of(self, lat: NDArray[np.float64], lon: NDArray[np.float64]) -> NDArray[np.int64]:
        """For each point in the area, its row times `cols`, plus its column."""
        cols = np.searchsorted(self._lons[1:-1], lon, "right")
        if (past_180 := lon < self.area.west).any():
            cols[past_180] = np.searchsorted(self._lons_past_180[1:-1], lon[past_180], "right")
        return np.searchsorted(self.lats[1:-1], lat, "right") * self.cols + cols

    def area_of(self, row: int, col: int) -> Area:
        return Area(self.lats[row], self.lons[col], self.lats[row + 1], self.lons[col + 1])


def parse_grid(text: str, area: Area) -> Grid:
    """Reads `ROWSxCOLS`."""
    match = re.fullmatch(r"\s*(\d{1,20})\s*[xX×]\s*(\d{1,20})\s*", text)
    if not match:
        raise InputError(f"{text!r} is not ROWSxCOLS, such as 10x20")
    return Grid(area, int(match[1]), int(match[2]))


def _as_typed(degrees: float) -> Fraction:
    """The shortest decimal that gives this float: 0.3 is three tenths, though its float is a little less."""
    return Fraction(str(degrees))


def _borders(low: Fraction, high: Fraction, cells: int) -> list[float]:
    """For each border, outer ones included, the least float whose decimal is on or past it."""
    borders = []
    for i in range(cells + 1):
        exact = low + (high - low) * i / cells
        nearest = float(exact)
        borders.append(nearest if _as_typed(nearest) >= exact else math.nextafter(nearest, math.inf))
    return borders
