"""How well each part of a search's area was watched."""

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.area import Area
from roadmesh.domain.grid import Grid
from roadmesh.store.coverage.pieces import State, touching
from roadmesh.store.coverage.survey import Survey

Floats = NDArray[np.float64]


class Places:
    """A part's share is the mean, over the cameras that were in it, of their analysed time there."""

    def __init__(self, found: Survey) -> None:
        stretches, pieces, cameras = found.stretches, found.pieces, len(found.names)
        lengths_ms = stretches.to_ms - stretches.from_ms
        watched_ms, pending_ms = (
            np.bincount(stretches.camera, lengths_ms * (stretches.state == state), cameras)
            for state in (State.ANALYSED, State.PENDING)
        )
        whole_ms = np.maximum(found.to_ms - found.from_ms - pending_ms, 1)
        analysed_ms = (pieces["to_ms"] - pieces["from_ms"]) * (pieces["state"] == State.ANALYSED)
        self._pieces, self._camera = pieces, found.camera
        self._shares = analysed_ms / whole_ms[found.camera]
        self._most: Floats = watched_ms / whole_ms  # A camera's pieces may overlap.

    def watched_in(self, area: Area) -> float:
        inside = touching(self._pieces, area)
        camera = self._camera[inside]
        shares = np.minimum(np.bincount(camera, self._shares[inside], len(self._most)), self._most)
        return float(shares[np.bincount(camera, minlength=len(shares)) > 0].mean()) if len(camera) else 0.0

    def watched_grid(self, grid: Grid) -> Floats:
        totals, cameras = np.zeros((grid.rows, grid.cols)), np.zeros((grid.rows, grid.cols))
        for camera, boxes in self._boxes(grid).items():
            top, left = (min(box[side] for box in boxes) for side in (0, 1))
            bottom, right = (max(box[side] for box in boxes) + 1 for side in (2, 3))
            shares = np.zeros((bottom - top, right - left))
            was_there = np.zeros(shares.shape, bool)
            for (row, col, last_row, last_col), share in boxes.items():
                cells = np.s_[row - top : last_row + 1 - top, col - left : last_col + 1 - left]
                shares[cells] += share
                was_there[cells] = True
            totals[top:bottom, left:right] += np.minimum(shares, self._most[camera])
            cameras[top:bottom, left:right] += was_there
        return totals / np.maximum(cameras, 1)

    def _boxes(self, grid: Grid) -> dict[int, dict[tuple[int, int, int, int], float]]:
        """By camera, the first row and column and the last of its pieces, with their shares."""
        found: dict[int, dict[tuple[int, int, int, int], float]] = {}
        for part in grid.area.parts():
            inside = touching(self._pieces, part)
            pieces = self._pieces.compress(inside)
            sides = (
                np.maximum(pieces["south"], part.south),
                np.maximum(pieces["west"], part.west),
                np.minimum(pieces["north"], part.north),
                np.minimum(pieces["east"], part.east),
            )
            columns = (column.tolist() for column in (self._camera[inside], *sides))
            distinct: dict[tuple[int, float, float, float, float], float] = {}
            for key, share in zip(zip(*columns, strict=True), self._shares[inside].tolist(), strict=True):
                distinct[key] = distinct.get(key, 0) + share
            for (camera, south, west, north, east), share in distinct.items():
                box, own = (
                    (*grid.cell_of(south, west), *grid.cell_of(north, east)),
                    found.setdefault(camera, {}),
                )
                own[box] = own.get(box, 0) + share
        return found
