"""Finds what travels over the ground, in a view from above that may itself drift or fly.

Corners are followed from frame to frame, and those that leave their place on the ground mark a vehicle. They
stay on it when it stops, and leave no ghost in the bay that it left, as background subtraction would. One
too quick for that is found as a fresh patch that differs from the bare ground.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from roadmesh.detect.pieces import joined
from roadmesh.domain.boxes import Floats, Image, as_boxes

LONG_SIDE_PX = 640
_MOST_CORNERS, _CORNERS_APART_PX, _LEAST_CORNER = 1500, 4, 0.004
_FLOW: dict[str, Any] = {"winSize": (9, 9), "maxLevel": 3}
_RETURN_PX, _ON_GROUND_PX = 1.0, 0.7
_LEAST_GROUND_CORNERS, _GROUND_SPAN = 12, 0.6
_LEAST_CORNERS = 5
_UNLIKE_STEPS = 0.35
"""The share of their speed by which neighbouring corners of a turning vehicle may differ."""
_FORGETTING = 0.04
"""The share of a corner's displacement that is put down to error in each frame."""
_LEAST_DIFFERENCE, _LEARNT_LEVELS = 22, np.array([8.0])  # Grey levels.
_USUAL_GREY, _MOST_GAIN = 110, 3.0
_FRESH_SHARE, _SHARP_SHARE = 0.4, 0.4
_CHANGED_SHARE = 0.35
"""If more of the picture differs, the view or the light has changed."""
_RIM = np.ones((3, 3), np.uint8)

# In lengths of a car.
_TRAVELLED, _NEAR, _GAP = 0.12, 0.35, 0.2
_FULL_AREA, _LARGEST = 0.25, (0.95, 1.6)
_LEAST_LENGTH, _LEAST_WIDTH, _KNOWN_LENGTH = 0.68, 0.22, 0.35


def _no_points() -> Floats:
    return np.empty((0, 2), np.float32)


@dataclass
class Ground:
    """All in the last picture's pixels."""

    last: Image
    bare: Image
    """The ground with no traffic: each pixel's running median."""
    changed: Image = field(default_factory=lambda: np.zeros((1, 1), bool))
    """Its pixels that differ from the picture before."""
    corners: Floats = field(default_factory=_no_points)
    homes: Floats = field(default_factory=_no_points)
    """Where each corner would be, had it stayed on the ground."""
    on_vehicle: Image = field(default_factory=lambda: np.empty(0, bool))
    boxes: Floats = field(default_factory=lambda: as_boxes([]))
    """(N, 4) of the vehicles."""
    fullness: Floats = field(default_factory=lambda: np.empty(0))
    """How much of a car each one is, up to 1. A person with a trolley and a shadow can be over half."""


def follow(ground: Ground | None, grey: Image, length_px: float) -> Ground:
    """`length_px` is that of a usual car."""
    grey = cv2.convertScaleAbs(
        grey, alpha=min(_USUAL_GREY / (float(np.median(grey[::4, ::4])) + 1), _MOST_GAIN)
    )
    if ground is None or ground.last.shape != grey.shape or not len(ground.corners):
        return _with_new_corners(Ground(grey, grey))
    corners, kept = _flow(ground.last, grey, ground.corners)
    before, corners, on_vehicle = ground.corners[kept], corners[kept], ground.on_vehicle[kept]
    view = _view_motion(before[~on_vehicle], corners[~on_vehicle], grey)
    last, bare = (_aligned(one, view, grey) for one in (ground.last, ground.bare))
    differs = _differs(grey, last)
    if differs.mean() > _CHANGED_SHARE:
        return _with_new_corners(Ground(grey, grey))

    homes = _moved(ground.homes[kept], view)
    on_vehicle |= np.linalg.norm(corners - homes, axis=1) > _TRAVELLED * length_px
    steps = corners - _moved(before, view)
    known = _moved(ground.boxes.reshape(-1, 2), view).reshape(-1, 4)
    groups = _followed(corners[on_vehicle], steps[on_vehicle], known, length_px)
    groups += _arrived(grey, bare, differs, length_px)
    boxes, fullness = _vehicles(_whole_enough(groups, known, length_px), length_px)
    is_still = np.linalg.norm(steps, axis=1) < _ON_GROUND_PX / 2
    # One that a passing vehicle or a person dragged along has come to rest outside any vehicle.
    strays = on_vehicle & is_still & ~_inside(corners, boxes).any(axis=1)
    homes = np.where(strays[:, None], corners, homes + _FORGETTING * (corners - homes))
    return _with_new_corners(
        Ground(
            grey, _learnt(bare, grey, boxes), differs, corners, homes, on_vehicle & ~strays, boxes, fullness
        )
    )


def _flow(last: Image, grey: Image, corners: Floats) -> tuple[Floats, Image]:
    """Where the corners are now, and which of them lead back to where they were."""
    there, found, _ = cv2.calcOpticalFlowPyrLK(last, grey, corners, corners.copy(), **_FLOW)
    back, returned, _ = cv2.calcOpticalFlowPyrLK(grey, last, there, there.copy(), **_FLOW)
    in_view = ((there >= 0) & (there <= np.subtract(grey.shape[::-1], 1))).all(axis=1)
    agrees = np.linalg.norm(back - corners, axis=1) < _RETURN_PX
    return there.astype(np.float32), np.logical_and(found, returned)[:, 0] & in_view & agrees


def _view_motion(before: Floats, after: Floats, grey: Image) -> Floats:
    """(3, 3). On a plain road most corners are a vehicle's, so it must hold for corners all over the view."""
    if len(before) >= _LEAST_GROUND_CORNERS:
        matrix, inliers = cv2.findHomography(before, after, cv2.RANSAC, _ON_GROUND_PX)
        if matrix is not None:
            low, high = np.percentile(before[inliers[:, 0] > 0], (5, 95), axis=0)
            if (high - low > _GROUND_SPAN * np.array(grey.shape[::-1])).all():
                return np.asarray(matrix, np.float64)
    return np.eye(3)


def _moved(points: Floats, view: Floats) -> Floats:
    return np.asarray(cv2.perspectiveTransform(points[None], view)[0]) if len(points) else points


def _aligned(earlier: Image, view: Floats, grey: Image) -> Image:
    """What has just come into view is taken from the new picture."""
    return cv2.warpPerspective(
        earlier, view, grey.shape[::-1], grey.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )


def _differs(grey: Image, earlier: Image) -> Image:
    """From every pixel beside it too, since no alignment is exact."""
    brighter, darker = (
        cv2.subtract(grey, cv2.dilate(earlier, _RIM)),
        cv2.subtract(cv2.erode(earlier, _RIM), grey),
    )
    differs: Image = np.maximum(brighter, darker) > _LEAST_DIFFERENCE
    return differs


def _learnt(bare: Image, grey: Image, vehicles: Floats) -> Image:
    learnt: Image = grey.clip(cv2.subtract(bare, _LEARNT_LEVELS), cv2.add(bare, _LEARNT_LEVELS))
    for left, top, right, bottom in vehicles.astype(int):
        learnt[top:bottom, left:right] = bare[top:bottom, left:right]
    return learnt


def _followed(corners: Floats, steps: Floats, known: Floats, length_px: float) -> list[Floats]:
    """Groups of corners that move alike, and are near one another or were on one vehicle."""
    was_on = _inside(corners - steps, known)
    together = (cdist(corners, corners) < _NEAR * length_px) | (was_on @ was_on.T)
    speeds = np.linalg.norm(steps, axis=1)
    alike = cdist(steps, steps) < _ON_GROUND_PX + _UNLIKE_STEPS * np.minimum.outer(speeds, speeds)
    count, groups = connected_components(together & alike, directed=False)
    return [
        corners[groups == group]
        for group in np.flatnonzero(np.bincount(groups, minlength=count) >= _LEAST_CORNERS)
    ]


def _arrived(grey: Image, bare: Image, fresh: Image, length_px: float) -> list[Floats]:
    """The outlines of what covers the ground and is new there. An empty bay covers it too, but not newly."""
    marks = cv2.morphologyEx(_differs(grey, bare).astype(np.uint8), cv2.MORPH_OPEN, _RIM)
    closed = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, _RIM, iterations=max(round(_GAP * length_px / 2), 1))
    patches = cv2.connectedComponents(closed)[1].astype(np.intp)
    is_fresh = np.bincount(patches.ravel(), (marks & fresh).ravel()) > _FRESH_SHARE * np.bincount(
        patches.ravel(), marks.ravel()
    )
    outlines, _ = cv2.findContours(
        is_fresh[patches].astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    # A patch of light has no sharp outline, and one that a vehicle has left has it in the remembered ground.
    now, before = (cv2.morphologyEx(one, cv2.MORPH_GRADIENT, _RIM, iterations=2) for one in (grey, bare))
    is_sharper = cv2.subtract(now, before) > _LEAST_DIFFERENCE
    rims = (outline[:, 0].astype(np.intp) for outline in outlines)
    return [rim.astype(np.float32) for rim in rims if is_sharper[rim[:, 1], rim[:, 0]].mean() > _SHARP_SHARE]


def _whole_enough(groups: Sequence[Floats], known: Floats, length_px: float) -> list[Floats]:
    """Those that are too large for a person. A known vehicle may show less of itself."""

    def is_enough(points: Floats) -> bool:
        width, length = _sides(points) / length_px
        is_known = _inside(points, known).any(axis=1).mean() > 0.5
        return bool(width >= _LEAST_WIDTH and length >= (_KNOWN_LENGTH if is_known else _LEAST_LENGTH))

    return list(filter(is_enough, groups))


def _vehicles(groups: Sequence[Floats], length_px: float) -> tuple[Floats, Floats]:
    """Their boxes and fullness."""
    groups = _pieced_together(list(groups), length_px)
    boxes = joined(as_boxes([(*points.min(axis=0), *points.max(axis=0) + 1) for points in groups]))
    points = np.vstack([_no_points(), *groups])
    covered = np.array([cv2.contourArea(cv2.convexHull(points[its])) for its in _inside(points, boxes).T])
    return boxes, np.minimum(covered / (_FULL_AREA * length_px**2), 1)


def _pieced_together(groups: list[Floats], length_px: float) -> list[Floats]:
    """Two that would fit on one vehicle are its front and its back."""
    for first, second in combinations(range(len(groups)), 2):
        both = np.vstack([groups[first], groups[second]])
        if (_sides(both) <= np.multiply(_LARGEST, length_px)).all():
            others = (group for index, group in enumerate(groups) if index not in (first, second))
            return _pieced_together([*others, both], length_px)
    return groups


def _sides(points: Floats) -> Floats:
    """The width and length."""
    return np.sort(cv2.minAreaRect(points)[1])


def _inside(points: Floats, boxes: Floats) -> Image:
    """(N, M): whether each point is in each box."""
    within = (points[:, None] >= boxes[:, :2] - 1) & (points[:, None] <= boxes[:, 2:])
    return np.asarray(within.all(axis=2))


def _with_new_corners(ground: Ground) -> Ground:
    """Where there are too many, the faintest of those that have not moved go."""
    free = np.full_like(ground.last, 255)
    columns, rows = ground.corners.round().astype(int).T
    free[rows, columns] = 0
    free = cv2.erode(free, _RIM, iterations=_CORNERS_APART_PX)
    found = cv2.goodFeaturesToTrack(ground.last, _MOST_CORNERS, _LEAST_CORNER, _CORNERS_APART_PX, mask=free)
    new = _no_points() if found is None else found[:, 0]
    corners, homes = (np.vstack([old, new]) for old in (ground.corners, ground.homes))
    on_vehicle = np.append(ground.on_vehicle, np.zeros(len(new), bool))
    columns, rows = corners.round().astype(int).T
    strength = cv2.dilate(cv2.cornerMinEigenVal(ground.last, 3), _RIM)[rows, columns]
    has_moved = on_vehicle | (np.linalg.norm(corners - homes, axis=1) > _RETURN_PX)
    kept = np.argsort(-(strength + has_moved), kind="stable")[:_MOST_CORNERS]
    return replace(ground, corners=corners[kept], homes=homes[kept], on_vehicle=on_vehicle[kept])
