"""What changed between two small grey pictures: anything at all, and the view itself."""

import cv2
import numpy as np

from roadmesh.domain.boxes import Floats, Image

THUMBNAIL_SIDE = 320
# Shrinking averages sensor noise away, so these can be low enough for a car ten pixels wide.
_CHANGED_LEVELS, _CHANGED_PIXELS = 10, 4
_GRID_STEP = 16
_MIN_POINTS = 12
_STILL_PX = 0.4
# Traffic moves a part of the picture. A view moves if most of its points do, from one side to the other.
_MOVING_SHARE, _MOVING_SPAN = 0.5, 0.7


def has_changed(before: Image, after: Image) -> bool:
    difference = cv2.absdiff(cv2.blur(before, (2, 2)), cv2.blur(after, (2, 2)))
    return int(np.count_nonzero(difference > _CHANGED_LEVELS)) >= _CHANGED_PIXELS


def view_change(before: Image, after: Image) -> tuple[bool, Floats | None]:
    """Whether the background moved, and the (2, 3) matrix of that, if one matrix describes most of it."""
    start, end = _flow(before, after)
    moved = np.linalg.norm(end - start, axis=1) > _STILL_PX
    if len(start) < _MIN_POINTS or moved.mean() < _MOVING_SHARE or not _is_wide(start[moved], before):
        return False, None
    matrix, inliers = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=1.0)
    if matrix is None or inliers.mean() < _MOVING_SHARE or not _is_wide(start[inliers[:, 0] > 0], before):
        return True, None
    return True, np.asarray(matrix, np.float64)


def _is_wide(points: Floats, picture: Image) -> bool:
    return bool(np.ptp(points[:, 0]) >= _MOVING_SPAN * picture.shape[1])


def _flow(before: Image, after: Image) -> tuple[Floats, Floats]:
    """(N, 2) corners, evenly spread, and where they went."""
    corners = cv2.goodFeaturesToTrack(before, 120, 0.003, _GRID_STEP)
    if corners is None:
        return np.empty((0, 2)), np.empty((0, 2))
    found, tracked, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy(), winSize=(13, 13))
    kept = tracked[:, 0] > 0
    return corners.reshape(-1, 2)[kept].astype(np.float32), found.reshape(-1, 2)[kept].astype(np.float32)
