"""Boxes as arrays: (N, 4) xyxy, in pixels. They may be CuPy's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.arrays import namespace
from roadmesh.v1 import records_pb2 as pb

Floats = NDArray[np.floating[Any]]
Image = NDArray[Any]
"""uint8 pixels: (H, W, 3) BGR, or (H, W) grey. A whole frame may be a DeviceFrame, which only slices."""
Box = tuple[float, float, float, float]
"""One xyxy box."""


@dataclass(frozen=True)
class Detection:
    label: str
    confidence: float
    box: Box


def as_boxes(boxes: Any) -> Floats:
    return np.asarray(boxes, dtype=np.float64).reshape(-1, 4)


def areas(boxes: Floats) -> Floats:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def intersections(a: Floats, b: Floats) -> Floats:
    """(N, M) areas that each box of `a` shares with each box of `b`."""
    xp = namespace(a)
    sides = xp.minimum(a[:, None, 2:], b[None, :, 2:]) - xp.maximum(a[:, None, :2], b[None, :, :2])
    shared: Floats = xp.maximum(sides, 0).prod(axis=2)
    return shared


def iou(a: Floats, b: Floats) -> Floats:
    """(N, M) intersection over union."""
    shared = intersections(a, b)
    ratio: Floats = shared / namespace(a).maximum(areas(a)[:, None] + areas(b)[None, :] - shared, 1e-9)
    return ratio


def overlapping(a: Floats, b: Floats, share: float) -> NDArray[np.bool_]:
    """(N, M): whether each pair has more than that share of the smaller box in common."""
    return intersections(a, b) > share * np.minimum.outer(areas(a), areas(b))


def unrepeated(repeats: NDArray[Any], confidence: Floats) -> list[int]:
    """The boxes to keep, surest first. `repeats` is (N, N): whether each would repeat each other."""
    kept: list[int] = []
    for index in np.argsort(-confidence, kind="stable"):
        if not repeats[index, kept].any():
            kept.append(index)
    return kept


def to_rect(box: Box) -> pb.Rect:
    left, top, right, bottom = (round(edge) for edge in box)
    return pb.Rect(x=left, y=top, width=max(right - left, 1), height=max(bottom - top, 1))


def from_rect(rect: pb.Rect) -> Box:
    return (rect.x, rect.y, rect.x + rect.width, rect.y + rect.height)
