"""Finds a plate again by its looks, which costs a hundredth of searching the vehicle for text."""

from typing import Self

import cv2
import numpy as np

from roadmesh.domain.boxes import Box, Image
from roadmesh.inference.text import Line
from roadmesh.recognize.crops import around
from roadmesh.runtime.state import State

_COLUMNS = 32
_MARGIN = 1.4
_ZOOMS = (1.0, 0.87, 1.15)
_ALIKE, _SAME = 0.7, 0.9


class Trace(State):
    """A small grey picture of a plate with its surroundings, and the line of its text."""

    patch: bytes
    scale: float
    along: tuple[float, float]
    size: tuple[float, float]

    @classmethod
    def of(cls, frame: Image, line: Line) -> Self:
        left, top, right, bottom = line.box
        columns, rows = (max(round(_MARGIN * side), 1) for side in (right - left, bottom - top))
        pixels = around(frame, (columns, rows), line.centre.tolist())
        small = _shrunk(pixels, _COLUMNS, round(rows * _COLUMNS / columns))
        along, size = tuple(line.along.tolist()), (line.width, line.height)
        return cls(patch=small.tobytes(), scale=_COLUMNS / columns, along=along, size=size)

    def find(self, frame: Image, vehicle: Box) -> Line | None:
        patch = np.frombuffer(self.patch, np.uint8).reshape(-1, _COLUMNS)
        left, top, right, bottom = (max(round(edge), 0) for edge in vehicle)
        # A plate can hang at the very bottom of the box.
        region = frame[top : bottom + round(self.size[1]), left:right]
        best, line = _ALIKE, None
        for zoom in _ZOOMS:
            rows, columns = (round(side * self.scale / zoom) for side in region.shape[:2])
            if best >= _SAME or rows < patch.shape[0] or columns < _COLUMNS:
                continue
            scores = cv2.matchTemplate(_shrunk(region, columns, rows), patch, cv2.TM_CCOEFF_NORMED)
            _, score, _, corner = cv2.minMaxLoc(scores)
            if score > best:
                share = (np.array(corner) + np.array(patch.shape[::-1]) / 2) / (columns, rows)
                centre = share * region.shape[1::-1] + (left, top)
                best, line = (
                    score,
                    Line(centre, np.array(self.along), self.size[0] * zoom, self.size[1] * zoom),
                )
        return line


def _shrunk(pixels: Image, columns: int, rows: int) -> Image:
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    return cv2.resize(grey, (columns, max(rows, 1)), interpolation=cv2.INTER_AREA)
