"""Judges from the picture whether a line of text stands on a plate, rather than on paint or glass."""

import cv2
import numpy as np

from roadmesh.domain.boxes import Image
from roadmesh.inference.text import Line

# Where a threshold is tried between the ink's level and the paper's. A high one finds a faint rim.
_LEVELS = (0.35, 0.55, 0.7, 0.85)
_DARK_PANEL = 0.7  # Few plates are dark, and many grilles and windows are.


def panel_score(close_up: Image, line: Line) -> float:
    """From 0 to 1: how well the text's background closes into a four-sided panel little larger than the text.

    Behind a badge, lettering on a van or a caption, the background runs on out of the picture.
    """
    grey = cv2.cvtColor(close_up, cv2.COLOR_BGR2GRAY)
    text = line.cut(grey, 24)
    inner = text[6:18, text.shape[1] // 8 : text.shape[1] - text.shape[1] // 8]
    dark, light = np.percentile(inner, (8, 85))
    light_panel = max(_best_panel(grey > dark + level * (light - dark), line) for level in _LEVELS)
    dark, light = np.percentile(inner, (15, 92))
    dark_panel = max(_best_panel(grey < light - level * (light - dark), line) for level in _LEVELS)
    return max(light_panel, _DARK_PANEL * dark_panel)


def _best_panel(paper: Image, line: Line) -> float:
    best = 0.0
    contours, family = cv2.findContours(paper.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, contour in enumerate(contours):
        x, y, width, height = cv2.boundingRect(contour)
        is_hole = family[0, index, 3] >= 0
        enclosed = min(x, y) > 0 and x + width < paper.shape[1] and y + height < paper.shape[0]
        sized = 0.6 < width / line.width < 1.7 and 0.5 < height / line.height < 3.5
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
