"""Parts of a frame, cut so that little of one on a GPU is copied to the host."""

import math
from dataclasses import replace

import cv2
import numpy as np

from roadmesh.domain.arrays import DeviceFrame
from roadmesh.domain.boxes import Box, Floats, Image
from roadmesh.inference.text import Line

_REACH_PX = 4  # Further than interpolation looks.


def around(frame: Image, size: tuple[int, int], centre: tuple[float, float]) -> Image:
    """(width, height) pixels about a point. Beyond the frame, its edge goes on."""
    (x, y), (width, height) = centre, size
    part, corner = _holding(frame, (x - width / 2, y - height / 2, x + width / 2, y + height / 2))
    return cv2.getRectSubPix(part, size, (centre - corner).tolist())


def levelled(frame: Image, line: Line, height: int) -> Image:
    part, corner = _holding(frame, line.box)
    return replace(line, centre=line.centre - corner).cut(part, height)


def grid(frame: Image, box: Box, side: int) -> Image:
    """(side, side, 3) pixels, picked evenly from a box inside the frame."""
    left, top, right, bottom = map(int, box)
    if not isinstance(frame, DeviceFrame):
        return cv2.resize(frame[top:bottom, left:right], (side, side), interpolation=cv2.INTER_NEAREST)
    # Rounded as OpenCV rounds, to pick the same pixels.
    rows, columns = ((np.arange(side) * (1 / (side / n))).astype(int) for n in (bottom - top, right - left))
    picked: Image = frame[np.ix_(top + rows, left + columns)]
    return picked


def _holding(frame: Image, box: Box) -> tuple[Image, Floats]:
    """A part that holds the box, or the nearest edge to it, and that part's top left corner."""
    if not isinstance(frame, DeviceFrame):
        return frame, np.zeros(2)
    last = np.tile(frame.shape[1::-1], 2) - 1
    reach = np.array([-_REACH_PX, -_REACH_PX, _REACH_PX, _REACH_PX])
    left, top, right, bottom = map(math.floor, (box + reach).clip(0, last))
    return frame[top : bottom + 1, left : right + 1], np.array([left, top], float)
