"""Judges from the picture whether a line of text stands on a plate, rather than on paint or glass."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from roadmesh.domain.arrays import strongest
from roadmesh.domain.boxes import Image
from roadmesh.inference.text import Line
from roadmesh.recognize.crops import levelled
from roadmesh.recognize.levels import percentile_along, percentiles

# Where a threshold is tried between the ink's level and the paper's. A high one finds a faint rim.
_LEVELS = (0.35, 0.55, 0.7, 0.85)
_LINE_ROWS = 20
_SHEARS = (-0.3, -0.15, 0.0, 0.15, 0.3)
_LIGHT_INK_SKEW = 0.45
_WIDEST = 1.7


@dataclass(frozen=True)
class Panel:
    """What a line of text stands on."""

    rim: float
    """From 0 to 1: how clearly straight edges pass on all four sides, even on white paint."""
    patch: float
    """From 0 to 1: how well the paper closes round the text. Behind a badge or lettering, it runs on."""
    light_ink: bool
    """Few plates have it, and most badges and captions do."""
    aspect: float
    """The line's width over its height."""
    alone: float = 0
    """From 0 to 1: how clearly a few dark characters stand in the middle of an otherwise empty plate."""

    @classmethod
    def of(cls, close_up: Image, line: Line, dark_characters: Line | None) -> "Panel":
        """On a small plate `line` can hold the frame too. `dark_characters` holds only those, if found."""
        grey = cv2.cvtColor(close_up, cv2.COLOR_BGR2GRAY)
        fitted = dark_characters or line
        levels = fitted.cut(grey, 24).astype(np.float32)
        side = levels.shape[1] // 8
        levels = levels[4:20, side : levels.shape[1] - side]
        light_ink = bool(((levels - levels.mean()) ** 3).mean() > _LIGHT_INK_SKEW * levels.std() ** 3)
        ink, paper = percentiles(levels, (8, 85))
        papers = (grey > ink + at * (paper - ink) for at in _LEVELS)
        patch = 0 if light_ink else _best(_patch(each, line, _WIDEST * line.width) for each in papers)
        rim = _best(_rim(close_up, each) for each in filter(None, (line, dark_characters)))
        return cls(rim, patch, light_ink, line.width / line.height)


def aloneness(image: Image, line: Line) -> float:
    """See `Panel.alone`. A plate of full size reaches far beyond the close-up of a short number."""
    window = replace(line, width=line.width + 7 * line.height, height=4 * line.height)
    grey = cv2.cvtColor(levelled(image, window, 4 * _LINE_ROWS), cv2.COLOR_BGR2GRAY)
    rows, columns = grey.shape
    own = Line(np.array([columns, rows]) / 2, np.array([1.0, 0.0]), columns - 7 * _LINE_ROWS, _LINE_ROWS)
    band = grey[rows // 2 - _LINE_ROWS // 4 : rows // 2 + _LINE_ROWS // 4]
    end, reach = 7 * _LINE_ROWS // 2, _LINE_ROWS // 2
    ink, paper = percentiles(band[:, end:-end], (8, 85))
    beside = np.hstack([band[:, end - reach : end], band[:, -end : reach - end]])
    if percentiles(beside, [8])[0] < (ink + paper) / 2:
        return 0
    widest = max(_WIDEST * own.width, 6.5 * _LINE_ROWS)
    return max(_patch(grey > ink + at * (paper - ink), own, widest) for at in _LEVELS)


def _best(scores: Iterable[float]) -> float:
    """None is above 1, so the rest need not be worked out."""
    best = 0.0
    for score in scores:
        if (best := max(best, score)) >= 1:
            break
    return best


def _rim(close_up: Image, line: Line) -> float:
    window = replace(line, width=1.6 * line.width + line.height, height=3.2 * line.height)
    pixels = cv2.GaussianBlur(window.cut(close_up, round(3.2 * _LINE_ROWS)), (0, 0), 0.7).astype(np.float32)
    across, down = (strongest(np.abs(cv2.Sobel(pixels, -1, *order))) / 4 for order in ((1, 0), (0, 1)))
    level = cv2.dilate(np.maximum(down - across / 2, 0), np.ones((3, 1)))
    upright = cv2.dilate(np.maximum(across - down / 2, 0), np.ones((1, 3)))
    rows, columns = level.shape
    y, x = np.arange(rows) - rows / 2, np.arange(columns) - columns / 2
    inside = np.abs(x) <= max(0.43 * _LINE_ROWS * line.width / line.height, 1)
    by_row = percentile_along(level[:, inside], 25, axis=1)
    top, bottom = by_row[y < -0.35 * _LINE_ROWS].max(), by_row[y >= 0.35 * _LINE_ROWS].max()
    sheared = [
        cv2.warpAffine(upright, np.array([[1, shear, -shear * rows / 2], [0, 1, 0]]), (columns, rows))
        for shear in _SHEARS
    ]
    by_column = percentile_along(np.array(sheared)[:, np.abs(y) < _LINE_ROWS / 2], 10, axis=1).max(axis=0)
    left, right = by_column[~inside & (x < 0)].max(), by_column[~inside & (x > 0)].max()
    return float(np.interp(min(top, bottom), (8, 28), (0, 1)) * np.interp(min(left, right), (6, 15), (0, 1)))


def _patch(paper: Image, line: Line, widest: float) -> float:
    best = 0.0
    contours, family = cv2.findContours(paper.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, contour in enumerate(contours):
        x, y, width, height = cv2.boundingRect(contour)
        is_hole = family[0, index, 3] >= 0
        enclosed = min(x, y) > 0 and x + width < paper.shape[1] and y + height < paper.shape[0]
        sized = 0.6 * line.width < width < widest and 0.5 < height / line.height < 3.5
        if is_hole or not enclosed or not sized:
            continue
        hull = cv2.convexHull(contour)
        if cv2.pointPolygonTest(hull, line.centre.tolist(), True) > 0.2 * line.height:
            outline = Line.around(hull.reshape(-1, 2).astype(np.float32))
            squareness = cv2.contourArea(hull) / (outline.width * outline.height)
            # Characters that touch the rim bite into the panel, so it need not be quite solid.
            solidity = cv2.contourArea(contour) / cv2.contourArea(hull)
            best = max(
                best,
                float(np.interp(squareness, (0.7, 0.85), (0, 1)) * np.interp(solidity, (0.45, 0.75), (0, 1))),
            )
    return best
