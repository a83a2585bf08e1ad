"""The outline of a view: which way the edges run in each cell of a coarse grid.

Light changes how strong an edge is, and not its direction. So an outline tells a camera that has been
turned from one at dusk. It holds no pixel, and no plate or face can be made out in it.
"""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.boxes import Floats, Image

ROWS, COLUMNS, _CELL_PX = 24, 32, 8
SIZE = COLUMNS * _CELL_PX, ROWS * _CELL_PX
"""Of the picture that an outline is taken from."""
_UNKNOWN, _FULL = -128, 127
# In Sobel's units. Noise has no direction, so it stays well below this even at night.
_HALF_STRENGTH = 7.0
_MARGIN_PX = 3
_LEAST_KNOWN = 0.25


def outline_of(grey: Image, hidden: Iterable[Floats]) -> bytes:
    """`grey` is of SIZE. Each of `hidden` is a polygon, (N, 2) fractions of it."""
    covered = np.zeros(grey.shape, np.uint8)
    for polygon in hidden:
        corners = [(polygon * SIZE).round().astype(np.int32)]
        cv2.polylines(cv2.fillPoly(covered, corners, 1), corners, True, 1, 2 * _MARGIN_PX)
    known = _by_cell(covered.astype(np.float32)) == 0
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.8)
    # Without the broad shading, which a lamp or a hand over the lens gives as well.
    smooth = cv2.subtract(smooth, cv2.GaussianBlur(smooth, (0, 0), 4))
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    # Angles are doubled, so an edge is the same whichever side is the lighter.
    cells = np.stack([_by_cell(across**2 - down**2), _by_cell(2 * across * down)], axis=-1)
    cells *= _FULL / (np.linalg.norm(cells, axis=-1, keepdims=True) + _HALF_STRENGTH**2)
    cells[~known] = _UNKNOWN
    return cells.round().astype(np.int8).tobytes()


def detail(outline: bytes) -> float:
    """The share of its known cells that have a clear edge."""
    cells, known = _parsed(outline)
    return float((np.linalg.norm(cells[known], axis=-1) > 0.5).mean()) if known.any() else 0.0


def likeness(one: bytes, other: bytes) -> float | None:
    """1 for the same view and about 0 for another. None if they know too few of the same cells."""
    (a, a_known), (b, b_known) = _parsed(one), _parsed(other)
    if (known := a_known & b_known).mean() < _LEAST_KNOWN:
        return None
    a, b = _local(a, known), _local(b, known)
    return float((a * b).sum() / max(float(np.linalg.norm(a) * np.linalg.norm(b)), 1e-6))


def _local(cells: Floats, known: NDArray[np.bool_]) -> Floats:
    """Less what a cell shares with its row, since a horizon or a kerb looks the same after a turn."""
    weights = known[..., None].astype(np.float64)
    row_means = (cells * weights).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True).clip(1)
    local: Floats = (cells - row_means)[known]
    return local


def _parsed(outline: bytes) -> tuple[Floats, NDArray[np.bool_]]:
    cells = np.frombuffer(outline, np.int8).reshape(ROWS, COLUMNS, 2)
    return cells / _FULL, cells[..., 0] != _UNKNOWN


def _by_cell(values: NDArray[np.float32]) -> NDArray[np.float32]:
    means: NDArray[np.float32] = values.reshape(ROWS, _CELL_PX, COLUMNS, _CELL_PX).mean(axis=(1, 3))
    return means
