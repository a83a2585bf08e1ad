"""Judges from one picture whether a line of text was burnt in by the camera: white, and exactly level."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from roadmesh.domain.arrays import strongest
from roadmesh.domain.boxes import Box, Image
from roadmesh.inference.text import Line
from roadmesh.recognize.crops import levelled
from roadmesh.recognize.levels import percentiles

_ROWS = 64
_MIDDLE = slice(_ROWS // 3, -_ROWS // 3)
_LEVEL = 0.06  # Sine of the angle. The finder is a few degrees out on a short line.
_WHITE, _BLACK = 228, 28
_MARGIN = 0.15
_STROKE = 0.19  # The most that half a stroke can be of a character's height.


@dataclass(frozen=True)
class Typeset:
    is_white: bool = False
    on_black: bool = False
    """It is white, with a black box or outline."""

    @classmethod
    def of(cls, image: Image, line: Line, characters: int) -> "Typeset":
        if abs(line.along[1]) > _LEVEL:
            return cls()
        pixels = levelled(image, replace(line, height=1.2 * line.height), _ROWS)
        whiteness = 255 - strongest(255 - pixels)
        ground, peak = percentiles(whiteness[_MIDDLE], (10, 98))
        if peak < _WHITE or not _spells(whiteness > (ground + peak) / 2, characters):
            return cls()
        return cls(True, percentiles(strongest(pixels[_MIDDLE]), [10])[0] < _BLACK)


def is_in_margin(box: Box, image: Image) -> bool:
    """Near the top or bottom of the picture, where cameras write."""
    return bool(abs((box[1] + box[3]) / 2 / image.shape[0] - 0.5) > 0.5 - _MARGIN)


def _spells(white: Image, characters: int) -> bool:
    """Whether the white marks are the characters, and not the paper round them and inside them."""
    mask = white.astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    _, top, width, height, area = stats[1:].T
    marks = (top > 0) & (top + height < _ROWS) & (height > 0.18 * _ROWS) & (width < 2 * height)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    for index in np.flatnonzero(marks):
        marks[index] = depth[labels == index + 1].max() < _STROKE * height[index]
    if not marks.any():
        return False
    marks &= np.abs(height / np.median(height[marks]) - 1) < 0.2
    is_on_light = white[_MIDDLE].mean() > 0.45 or area[marks].sum() < 0.5 * area.sum()
    return bool(marks.sum() >= (0.9 if is_on_light else 0.6) * characters)
