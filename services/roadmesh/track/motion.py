"""How boxes move: a Kalman filter in seconds, run on all tracks at once.

A state is a box's four edges (xyxy, pixels) and their four speeds (pixels a second): means are (N, 8) and
covariances (N, 8, 8). Every noise is a share of the box's size, so resolution and distance do not matter.
"""

import numpy as np

from roadmesh.domain.boxes import Floats
from roadmesh.track.candidates import OPPOSITE, Flags

_EDGES = np.eye(4)
_ACROSS, _DOWN, _OUTWARD = np.array([[1.0, 0, 1, 0], [0, 1, 0, 1], [-0.5, -0.5, 0.5, 0.5]])


def _spread(across: float, down: float, growth: float, each_edge: float) -> Floats:
    """(4, 4) covariance of edges that shift together, grow together, and also wander alone."""
    ways = np.vstack([across * _ACROSS, down * _DOWN, growth * _OUTWARD, each_edge * _EDGES])
    return ways.T @ ways


_DETECTOR_ERROR = 0.04
_FIRST_SPEED = _spread(across=3.0, down=1.2, growth=0.5, each_edge=0.15)
_SPEED_DRIFT = _spread(across=0.5, down=0.15, growth=0.1, each_edge=0.06)
_SHAKE = _spread(across=0.1, down=0.1, growth=0.0, each_edge=0.0)
_DRIFT_PER_SPEED = 0.3
_SMALLEST_PX = 20.0
_SLIVER_LENGTH = 1.5
_UNSEEN_SHARE = 0.4
_MOST_GROWTH = 2.0


def scales(boxes: Floats) -> Floats:
    """(N, 4) the length that each edge's errors are a share of. A sliver counts as a squarer box."""
    sides = boxes[:, 2:4] - boxes[:, :2]
    lengths = np.hypot(np.maximum(sides, 0.7 * sides[:, ::-1]), _SMALLEST_PX)
    return np.hstack([lengths, lengths])


def whole_scales(boxes: Floats, cut: Flags) -> Floats:
    """(N, 4) `scales` of the whole vehicles. Only its other side hints at the length of one that is cut."""
    scale = scales(boxes)
    return np.maximum(scale, (cut | cut[:, OPPOSITE]) * _SLIVER_LENGTH * scale[:, [1, 0, 1, 0]])


def start(boxes: Floats, cut: Flags) -> tuple[Floats, Floats]:
    """The states of boxes that have been seen once, with (N, 4) edges at which they may be cut off."""
    scale = whole_scales(boxes, cut)
    covariance = np.zeros((len(boxes), 8, 8))
    covariance[:, :4, :4] = detector_error(boxes) + _EDGES * _outer(cut * _UNSEEN_SHARE * scale)
    covariance[:, 4:, 4:] = _FIRST_SPEED * _outer(scale)
    return np.hstack([boxes, np.zeros_like(boxes)]), covariance


def detector_error(boxes: Floats) -> Floats:
    """(N, 4, 4) covariance of a detection's edges."""
    return _EDGES * _outer(_DETECTOR_ERROR * scales(boxes))


def predict(mean: Floats, covariance: Floats, elapsed_s: Floats, whole: Flags) -> tuple[Floats, Floats]:
    """The states after (N,) seconds at a steady speed on the road, which in the picture is not steady.

    A box that grows at rate g is 1 / (1 - g t) times as large after t, and its edges speed up to match.
    That is applied only where `whole` says that its full height was seen, or nothing would check it.
    """
    rates = (mean[:, 6:] - mean[:, 4:6]) / np.maximum(mean[:, 2:4] - mean[:, :2], 1)
    # Only what width and height agree on: one alone also changes when a vehicle turns or is cut off.
    growth = np.maximum(rates.min(axis=1), 0) + np.minimum(rates.max(axis=1), 0)
    zoom = (1 / np.maximum(1 - whole * growth * elapsed_s, 1 / _MOST_GROWTH))[:, None, None]
    t = elapsed_s[:, None, None]
    step = np.zeros_like(covariance)
    step[:, :4, :4], step[:, :4, 4:], step[:, 4:, 4:] = _EDGES, _EDGES * t * zoom, _EDGES * zoom**2

    size = _outer(scales(mean))
    drift = _SPEED_DRIFT * size + _outer(_DRIFT_PER_SPEED * mean[:, 4:])
    covariance = step @ covariance @ step.mT
    covariance[:, :4, :4] += drift * t**3 / 3 + _SHAKE * size * t
    covariance[:, :4, 4:] += drift * t**2 / 2
    covariance[:, 4:, :4] += drift * t**2 / 2
    covariance[:, 4:, 4:] += drift * t
    return (step @ mean[:, :, None])[:, :, 0], covariance


def correct(mean: Floats, covariance: Floats, boxes: Floats) -> tuple[Floats, Floats]:
    """The states after each has seen its box."""
    gain = np.linalg.solve(covariance[:, :4, :4] + detector_error(boxes), covariance[:, :4]).mT
    mean = mean + (gain @ (boxes - mean[:, :4])[:, :, None])[:, :, 0]
    covariance = covariance - gain @ covariance[:, :4]
    return mean, (covariance + covariance.mT) / 2


def view_shift(boxes: Floats, view_motion: Floats) -> Floats:
    """(N, 4) how far the (2, 3) motion of the background carries each edge."""
    centres, sides = (boxes[:, :2] + boxes[:, 2:4]) / 2, boxes[:, 2:4] - boxes[:, :2]
    moved = centres @ view_motion[:, :2].T + view_motion[:, 2] - centres
    grown = sides * (np.sqrt(abs(np.linalg.det(view_motion[:, :2]))) - 1) / 2
    return np.hstack([moved - grown, moved + grown])


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None, :]
