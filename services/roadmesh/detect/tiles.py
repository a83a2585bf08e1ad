"""Finds small vehicles in large frames, by also giving the detector their parts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from roadmesh.domain.boxes import Detection, Image, areas, as_boxes, intersections, iou, unrepeated
from roadmesh.inference.detector import Detector, family_of

_LONG_SIDE_PX, _SHORT_SIDE_PX = 1440, 864
_OVERLAP_PX = 192
"""A vehicle too large to be whole in any tile is large enough for the look at the whole frame."""
_EDGE_PX = 6
_SAME_IOU, _PART_INSIDE = 0.45, 0.8
_THUMBNAIL_SCALE, _CHANGED_LEVELS = 1 / 8, 10

_Tile = tuple[int, int, int, int]


class _Look(NamedTuple):
    thumbnail: Image
    found: list[Detection]


class TiledDetector:
    """Serves one stream. A tile in which nothing has changed keeps its detections."""

    batch_size = 1

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._looks: dict[_Tile, _Look] = {}

    def detect(self, images: Sequence[Image]) -> list[list[Detection]]:
        return [self._detect(image) for image in images]

    def _detect(self, image: Image) -> list[Detection]:
        rows, columns = image.shape[:2]
        parts = {tile: image[tile[1] : tile[3], tile[0] : tile[2]] for tile in tiles_of(columns, rows)}
        thumbnails = {tile: _thumbnail(part) for tile, part in parts.items()}
        looks = {tile: look for tile, look in self._looks.items() if _is_alike(look, thumbnails.get(tile))}
        due = [tile for tile in parts if tile not in looks]
        whole, *seen = self._detector.detect([image, *map(parts.__getitem__, due)])
        for tile, found in zip(due, seen, strict=True):
            looks[tile] = _Look(thumbnails[tile], _placed(found, tile, columns, rows))
        self._looks = looks
        return _without_repeats([*whole, *(one for tile in parts for one in looks[tile].found)])


def tiles_of(columns: int, rows: int) -> list[_Tile]:
    """xyxy, all of one size. A frame that would be one tile has none."""
    limits = (_LONG_SIDE_PX, _SHORT_SIDE_PX) if columns >= rows else (_SHORT_SIDE_PX, _LONG_SIDE_PX)
    across, down = map(_spans, (columns, rows), limits)
    tiles = [(left, top, right, bottom) for (top, bottom), (left, right) in product(down, across)]
    return tiles if len(tiles) > 1 else []


def _spans(length: int, limit: int) -> list[tuple[int, int]]:
    count = max(math.ceil((length - _OVERLAP_PX) / (limit - _OVERLAP_PX)), 1)
    size = math.ceil((length + (count - 1) * _OVERLAP_PX) / count)
    return [(start, start + size) for start in np.linspace(0, length - size, count).astype(int).tolist()]


def _thumbnail(part: Image) -> Image:
    size = tuple(math.ceil(side * _THUMBNAIL_SCALE) for side in part.shape[1::-1])
    return cv2.resize(part, size, interpolation=cv2.INTER_AREA)


def _is_alike(look: _Look, thumbnail: Image | None) -> bool:
    return thumbnail is not None and cv2.norm(look.thumbnail, thumbnail, cv2.NORM_INF) <= _CHANGED_LEVELS


def _placed(found: Sequence[Detection], tile: _Tile, columns: int, rows: int) -> list[Detection]:
    """In the frame's pixels, less those that the tile has cut."""
    boxes = as_boxes([one.box for one in found]) + tile[:2] * 2
    is_cut = (abs(boxes - tile) < _EDGE_PX) & np.not_equal(tile, (0, 0, columns, rows))
    placed = zip(found, boxes.tolist(), map(any, is_cut), strict=True)
    return [replace(one, box=tuple(box)) for one, box, cut in placed if not cut]


def _without_repeats(found: Sequence[Detection]) -> list[Detection]:
    """The surer of two boxes stays. A tile can also take the cab of a large lorry for a vehicle."""
    boxes, family = as_boxes([one.box for one in found]), np.array([family_of(one.label) for one in found])
    is_part = intersections(boxes, boxes) > _PART_INSIDE * areas(boxes)[:, None]
    repeats = ((iou(boxes, boxes) > _SAME_IOU) | is_part) & (family[:, None] == family)
    return [found[index] for index in unrepeated(repeats, np.array([one.confidence for one in found]))]
