"""What changed between two small grey pictures: anything at all, and the view itself."""

import cv2
import numpy as np

from roadmesh.domain.arrays import namespace, on_host
from roadmesh.domain.boxes import Floats, Image

THUMBNAIL_SIDE = 320
# Shrinking averages sensor noise away, so these can be low enough for a car ten pixels wide.
_CHANGED_LEVELS, _CHANGED_PIXELS = 10, 4
_CELL_PX, _MIDDLE_PX = 20, 6
_MIDDLE = slice((_CELL_PX - _MIDDLE_PX) // 2, (_CELL_PX + _MIDDLE_PX) // 2)
_MIN_CORNER = 2e-5  # An eigenvalue of cornerMinEigenVal. Sky and bare walls are below it.
_MIN_POINTS = 12
_STILL_PX, _SAME_LEVELS = 0.4, 12
# Traffic moves a part of the picture. A view moves if most of its points do, from one side to the other.
_MOVING_SHARE, _MOVING_SPAN = 0.5, 0.7
# Near traffic can fill most of it. A bonnet or a caption is still too, but only along one edge.
_STILL_SHARE, _STILL_HEIGHT = 0.15, 0.55


def to_grey(bgr: Image) -> Image:
    blue, green, red = bgr.astype(np.uint16).transpose(2, 0, 1)
    grey: Image = ((29 * blue + 150 * green + 77 * red + 128) >> 8).astype(np.uint8)
    return grey


def changes(before: Image, after: Image, keen: bool = False) -> Image | None:
    """The pixels that changed, unless too few did. Both are NumPy's or CuPy's. If `keen`, one will do."""
    changed = abs(_blurred(before) - _blurred(after)) > _CHANGED_LEVELS // (2 if keen else 1)
    is_enough = int(namespace(changed).count_nonzero(changed)) >= (1 if keen else _CHANGED_PIXELS)
    return on_host(changed) if is_enough else None


def _blurred(grey: Image) -> Image:
    """Each pixel's mean with those above it and to its left, mirrored at the edges."""
    xp, sums = namespace(grey), grey.astype(np.int16)
    sums += xp.concatenate([sums[:2][-1:], sums[:-1]])
    sums += xp.concatenate([sums[:, :2][:, -1:], sums[:, :-1]], axis=1)
    blurred: Image = (sums + 3) >> 2
    return blurred


def view_change(before: Image, after: Image) -> tuple[bool, Floats | None]:
    """Whether the background moved, and the (2, 3) matrix of that, if one matrix describes most of it."""
    start, end = _flow(before, after)
    moved = np.linalg.norm(end - start, axis=1) > _STILL_PX
    if len(start) < _MIN_POINTS or moved.mean() < _MOVING_SHARE or not _is_wide(start[moved], before):
        return False, None
    if 1 - moved.mean() >= _STILL_SHARE and _is_all_over(start[~moved], before):
        return False, None
    matrix, inliers = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=1.0)
    if matrix is None or inliers.mean() < _MOVING_SHARE or not _is_wide(start[inliers[:, 0] > 0], before):
        return True, None
    return True, np.asarray(matrix, np.float64)


def _is_wide(points: Floats, picture: Image) -> bool:
    return bool(np.ptp(points[:, 0]) >= _MOVING_SPAN * picture.shape[1])


def _is_all_over(points: Floats, picture: Image) -> bool:
    top, bottom = np.percentile(points[:, 1], (15, 85))
    return _is_wide(points, picture) and bottom - top >= _STILL_HEIGHT * picture.shape[0]


def _detail(picture: Image, size_px: int) -> Image:
    """Without its broad shading, which a change of exposure would pass off as motion."""
    return cv2.addWeighted(picture, 2, cv2.blur(picture, (size_px, size_px)), -2, 128)


def _flow(before: Image, after: Image) -> tuple[Floats, Floats]:
    """(N, 2) corners, and where they went. Each cell gives one, or vehicles would outvote a plain road."""
    rows, columns = (side // _CELL_PX for side in before.shape)
    strength = cv2.cornerMinEigenVal(before, 5)[: rows * _CELL_PX, : columns * _CELL_PX]
    cells = strength.reshape(rows, _CELL_PX, columns, _CELL_PX)[:, _MIDDLE, :, _MIDDLE].swapaxes(1, 2)
    cells = cells.reshape(rows, columns, _MIDDLE_PX**2)
    row, column = np.nonzero(cells.max(axis=2) > _MIN_CORNER)
    if not len(row):
        return np.empty((0, 2)), np.empty((0, 2))
    y, x = np.divmod(cells[row, column].argmax(axis=1), _MIDDLE_PX)
    corners = np.column_stack([column * _CELL_PX + x, row * _CELL_PX + y]).astype(np.float32) + _MIDDLE.start
    # The pyramid drags a still point along with a large vehicle beside it, so each is tried in place first.
    near, _, error = cv2.calcOpticalFlowPyrLK(
        _detail(before, 9), _detail(after, 9), corners, corners.copy(), winSize=(9, 9), maxLevel=0
    )
    stayed = (np.linalg.norm(near - corners, axis=1) < _STILL_PX / 2) & (error[:, 0] < _SAME_LEVELS)
    if stayed.mean() > 1 - _MOVING_SHARE or (
        stayed.mean() >= _STILL_SHARE and _is_all_over(corners[stayed], before)
    ):
        return corners[stayed], corners[stayed]
    found, tracked, _ = cv2.calcOpticalFlowPyrLK(
        _detail(before, 61), _detail(after, 61), corners, corners.copy(), winSize=(13, 13)
    )
    found[stayed] = corners[stayed]
    kept = (tracked[:, 0] > 0) | stayed
    return corners[kept], found[kept].astype(np.float32)
