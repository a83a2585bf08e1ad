"""Vehicles seen from above, from corners that have travelled and patches that cover the ground."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from roadmesh.detect.pieces import joined
from roadmesh.domain.boxes import Floats, Image, as_boxes

_LEAST_CORNERS = 5
_STEP_ERROR_PX, _UNLIKE_STEPS = 0.7, 0.35
"""The second is the share of their speed by which neighbouring corners of a turning vehicle may differ."""
_LEAST_DIFFERENCE = 22  # Grey levels.
_FRESH_SHARE, _SHARP_SHARE, _LORRY_SHARP_SHARE = 0.4, 0.4, 0.8
_RIM = np.ones((3, 3), np.uint8)

# In lengths of a car.
_NEAR, _GAP = 0.35, 0.2
_FULL_AREA, _LARGEST = 0.25, (0.95, 1.6)
_LEAST_LENGTH, _LEAST_WIDTH, _KNOWN_LENGTH = 0.68, 0.22, 0.35


def followed(corners: Floats, steps: Floats, known: Floats, length_px: float) -> list[Floats]:
    """Groups of corners that move alike, and are near one another or were on one vehicle."""
    was_on = inside(corners - steps, known)
    together = (cdist(corners, corners) < _NEAR * length_px) | (was_on @ was_on.T)
    speeds = np.linalg.norm(steps, axis=1)
    alike = cdist(steps, steps) < _STEP_ERROR_PX + _UNLIKE_STEPS * np.minimum.outer(speeds, speeds)
    count, groups = connected_components(together & alike, directed=False)
    return [
        corners[groups == group]
        for group in np.flatnonzero(np.bincount(groups, minlength=count) >= _LEAST_CORNERS)
    ]


def arrived(grey: Image, bare: Image, fresh: Image, travelled: Floats, length_px: float) -> Iterator[Floats]:
    """The rims of what covers the ground and is new there, and of lorries, whose roofs have no corners."""
    marks = cv2.morphologyEx(differing(grey, bare).astype(np.uint8), cv2.MORPH_OPEN, _RIM)
    closed = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, _RIM, iterations=max(round(_GAP * length_px / 2), 1))
    patches = cv2.connectedComponents(closed)[1].astype(np.intp)
    all_px, fresh_px = (np.bincount(patches.ravel(), some.ravel()) for some in (marks, marks & fresh))
    # A patch of light has no sharp rim, and one that a vehicle has left has it in the remembered ground.
    now, before = (cv2.morphologyEx(one, cv2.MORPH_GRADIENT, _RIM, iterations=2) for one in (grey, bare))
    is_sharper = cv2.subtract(now, before) > _LEAST_DIFFERENCE
    for outline in cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        (columns, rows), rim = outline[:, 0].astype(np.intp).T, outline[:, 0].astype(np.float32)
        patch, sharp_share = patches[rows[0], columns[0]], is_sharper[rows, columns].mean()
        is_new = sharp_share > _SHARP_SHARE and fresh_px[patch] > _FRESH_SHARE * all_px[patch]
        is_lorry = sharp_share > _LORRY_SHARP_SHARE and _sides(rim)[1] > _LARGEST[1] * length_px
        if is_new or (is_lorry and inside(travelled, as_boxes(_box(rim))).any()):
            yield rim


def differing(grey: Image, earlier: Image) -> Image:
    """From every pixel beside it too, since no alignment is exact."""
    brighter, darker = (
        cv2.subtract(grey, cv2.dilate(earlier, _RIM)),
        cv2.subtract(cv2.erode(earlier, _RIM), grey),
    )
    differs: Image = np.maximum(brighter, darker) > _LEAST_DIFFERENCE
    return differs


def _whole_enough(groups: Sequence[Floats], known: Floats, length_px: float) -> list[Floats]:
    """Those that are too large for a person. A known vehicle may show less of itself."""

    def is_enough(points: Floats) -> bool:
        width, length = _sides(points) / length_px
        is_known = inside(points, known).any(axis=1).mean() > 0.5
        return bool(width >= _LEAST_WIDTH and length >= (_KNOWN_LENGTH if is_known else _LEAST_LENGTH))

    return list(filter(is_enough, groups))


def vehicles(groups: Sequence[Floats], known: Floats, length_px: float) -> tuple[Floats, Floats]:
    """The boxes and fullness of the vehicles that these groups of points make."""
    groups = _pieced_together(_whole_enough(groups, known, length_px), length_px)
    boxes = joined(as_boxes(list(map(_box, groups))))
    points = np.vstack([np.empty((0, 2), np.float32), *groups])
    covered = np.array([cv2.contourArea(cv2.convexHull(points[its])) for its in inside(points, boxes).T])
    return boxes, np.minimum(covered / (_FULL_AREA * length_px**2), 1)


def _pieced_together(groups: list[Floats], length_px: float) -> list[Floats]:
    """Two that would fit on one vehicle are its front and its back."""
    for first, second in combinations(range(len(groups)), 2):
        both = np.vstack([groups[first], groups[second]])
        if (_sides(both) <= np.multiply(_LARGEST, length_px)).all():
            others = (group for index, group in enumerate(groups) if index not in (first, second))
            return _pieced_together([*others, both], length_px)
    return groups


def _box(points: Floats) -> Floats:
    return np.hstack([points.min(axis=0), points.max(axis=0) + 1])


def _sides(points: Floats) -> Floats:
    """The width and length."""
    return np.sort(cv2.minAreaRect(points)[1])


def inside(points: Floats, boxes: Floats) -> Image:
    """(N, M): whether each point is in each box."""
    within = (points[:, None] >= boxes[:, :2] - 1) & (points[:, None] <= boxes[:, 2:])
    return np.asarray(within.all(axis=2))
