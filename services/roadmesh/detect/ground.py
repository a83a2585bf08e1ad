"""Follows the ground, and what travels over it, in a view from above that may itself drift or fly.

Corners are followed from frame to frame, and those that leave their place on the ground mark a vehicle. They
stay on it when it stops, and leave no ghost in the bay that it left, as background subtraction would. One
too quick for that is found as a fresh patch that differs from the bare ground.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from roadmesh.detect import movers
from roadmesh.domain.boxes import Floats, Image, as_boxes

LONG_SIDE_PX = 640
_MOST_CORNERS, _CORNERS_APART_PX, _LEAST_CORNER = 1500, 4, 0.004
_FLOW: dict[str, Any] = {"winSize": (9, 9), "maxLevel": 3}
_RETURN_PX, _ON_GROUND_PX = 1.0, 0.7
_LEAST_GROUND_CORNERS, _GROUND_SPAN = 12, 0.6
_FORGETTING = 0.04
"""The share of a corner's displacement that is put down to error in each frame."""
_LEARNT_LEVELS = np.array([8.0])
_USUAL_GREY, _MOST_GAIN = 110, 3.0
_CHANGED_SHARE = 0.35
_RIM = np.ones((3, 3), np.uint8)
_TRAVELLED = 0.12  # In lengths of a car.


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
    differs = movers.differing(grey, last)
    homes, steps = _moved(ground.homes[kept], view), corners - _moved(before, view)
    is_off = np.linalg.norm(steps, axis=1) > _ON_GROUND_PX
    # The light has changed, or the view is not of flat ground, as a dashcam's is not.
    if differs.mean() > _CHANGED_SHARE or (
        2 * is_off.sum() > len(is_off) and _is_all_over(corners[is_off], grey)
    ):
        return _with_new_corners(Ground(grey, grey))

    on_vehicle |= np.linalg.norm(corners - homes, axis=1) > _TRAVELLED * length_px
    known = _moved(ground.boxes.reshape(-1, 2), view).reshape(-1, 4)
    groups = movers.followed(corners[on_vehicle], steps[on_vehicle], known, length_px)
    groups += movers.arrived(grey, bare, differs, corners[on_vehicle], length_px)
    boxes, fullness = movers.vehicles(groups, known, length_px)
    is_still = np.linalg.norm(steps, axis=1) < _ON_GROUND_PX / 2
    # One that a passing vehicle or a person dragged along has come to rest outside any vehicle.
    strays = on_vehicle & is_still & ~movers.inside(corners, boxes).any(axis=1)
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
        if matrix is not None and _is_all_over(before[inliers[:, 0] > 0], grey):
            return np.asarray(matrix, np.float64)
    return np.eye(3)


def _is_all_over(points: Floats, grey: Image) -> bool:
    low, high = np.percentile(points, (5, 95), axis=0)
    return bool((high - low > _GROUND_SPAN * np.array(grey.shape[::-1])).all())


def _moved(points: Floats, view: Floats) -> Floats:
    return np.asarray(cv2.perspectiveTransform(points[None], view)[0]) if len(points) else points


def _aligned(earlier: Image, view: Floats, grey: Image) -> Image:
    """What has just come into view is taken from the new picture."""
    return cv2.warpPerspective(
        earlier, view, grey.shape[::-1], grey.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )


def _learnt(bare: Image, grey: Image, vehicles: Floats) -> Image:
    learnt: Image = grey.clip(cv2.subtract(bare, _LEARNT_LEVELS), cv2.add(bare, _LEARNT_LEVELS))
    for left, top, right, bottom in vehicles.astype(int):
        learnt[top:bottom, left:right] = bare[top:bottom, left:right]
    return learnt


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
