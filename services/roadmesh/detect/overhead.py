"""Views from straight above, where a detector of street scenes takes cars for things on a table."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

import cv2
import numpy as np

from roadmesh.detect.ground import LONG_SIDE_PX, Ground, follow
from roadmesh.detect.reducing import enlarged, reduced
from roadmesh.domain.boxes import Detection, Floats, Image, as_boxes, iou, overlapping
from roadmesh.domain.labels import is_vehicle
from roadmesh.inference.detector import INDOOR, OTHER, Detector

_CLEAR, _SURE, _LIKELY = 0.99, 0.9, 0.4
_NEAR_LENGTH, _MOVING_SHARE, _NEAR_IOU = 0.13, 0.25, 0.5
_LEAST_INDOOR = 0.8
"""Of summed confidence. Street scenes give next to none, though a close-up of a bus can reach it."""
# Two frames show a view to be from above. It takes up to a hundred street scenes to undo that.
_ABOVE_STEP, _BELIEVED, _MOST_BELIEF = 10, 11, 110
_LENGTHS_KEPT = 41
_USUAL_LENGTH = 0.06
"""Of a car, as a share of the picture's long side, until the detector has measured some."""


@dataclass
class _View:
    belief: int = 0
    lengths: list[float] = field(default_factory=list)
    """Of the usual car in each of the latest frames, as shares of the picture's long side."""
    near: Floats = field(default_factory=lambda: as_boxes([]))
    """(N, 4) of the detector's boxes that were last taken for vehicles."""
    ground: Ground | None = None


class OverheadDetector:
    """Serves one stream. In a view from above, it adds the vehicles that move to the detector's own."""

    def __init__(self, detector: Detector, always: bool, saves_pictures: bool = True) -> None:
        """Unless `always`, the detector's INDOOR things tell such a view. They are never passed on."""
        self._detector, self._always, self._saves_pictures = detector, always, saves_pictures
        self.batch_size = detector.batch_size
        self._view = _View()

    def detect(self, images: Sequence[Image]) -> list[list[Detection]]:
        """`images` are the stream's next analysed frames, in order."""
        return [self._detect(*pair) for pair in zip(images, self._detector.detect(images), strict=True)]

    def snapshot(self) -> bytes:
        view, buffer = self._view, io.BytesIO()
        if view.belief or view.ground:
            ground = vars(view.ground) if view.ground and self._saves_pictures else {}
            np.savez(buffer, belief=view.belief, lengths=view.lengths, near=view.near, **ground)
        return buffer.getvalue()

    def restore(self, state: bytes) -> None:
        self._view = _View()
        if state:
            saved = dict(np.load(io.BytesIO(state), allow_pickle=False))
            belief, lengths, near = (saved.pop(name) for name in ("belief", "lengths", "near"))
            self._view = _View(int(belief), lengths.tolist(), near, Ground(**saved) if saved else None)

    def _detect(self, image: Image, found: list[Detection]) -> list[Detection]:
        view, outdoor = self._view, [one for one in found if one.label not in (INDOOR, OTHER)]
        self._judge([one for one in found if one.label == INDOOR], outdoor, max(image.shape[:2]))
        if not (self._always or view.belief >= _ABOVE_STEP):
            view.ground = None
            return outdoor
        picture = reduced(image, LONG_SIDE_PX)
        length_px = median(view.lengths or [_USUAL_LENGTH]) * LONG_SIDE_PX
        view.ground = follow(view.ground, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), length_px)
        if not (self._always or view.belief >= _BELIEVED):
            return outdoor
        view.near = _near_vehicles(found, view.near, view.ground.changed, image)
        return _merged(outdoor, view.near, enlarged(view.ground.boxes, picture, image), view.ground.fullness)

    def _judge(self, indoor: Sequence[Detection], outdoor: Sequence[Detection], long_side_px: int) -> None:
        view = self._view
        indoors, outdoors = (sum(one.confidence for one in some) for some in (indoor, outdoor))
        if indoors >= max(_LEAST_INDOOR, outdoors):
            view.belief = min(view.belief + _ABOVE_STEP, _MOST_BELIEF)
            boxes = as_boxes([one.box for one in indoor])
            sides = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
            weights = np.array([one.confidence for one in indoor])
            usual_px = np.quantile(sides, 0.5, weights=weights, method="inverted_cdf")
            view.lengths = [*view.lengths, float(usual_px) / long_side_px][-_LENGTHS_KEPT:]
        elif outdoors >= _SURE and not indoor:
            view.belief = max(view.belief - 1, 0)
            view.lengths = view.lengths if view.belief or self._always else []


def _near_vehicles(found: Sequence[Detection], before: Floats, changed: Image, image: Image) -> Floats:
    """The detector boxes a near vehicle well, whatever it calls it. It counts if it moves, or has moved."""
    vehicles = as_boxes([])
    for one in found:
        box = as_boxes(one.box)
        is_thing = one.label in (INDOOR, OTHER) or is_vehicle(one.label)
        is_near = (box[:, 2:] - box[:, :2]).max() >= _NEAR_LENGTH * max(image.shape[:2])
        if is_thing and is_near and one.confidence >= _LIKELY and not _is_same(box, vehicles).any():
            left, top, right, bottom = enlarged(box, image, changed)[0].astype(int)
            moves = changed[top : bottom + 1, left : right + 1].mean() >= _MOVING_SHARE
            if moves or (iou(box, before) >= _NEAR_IOU).any():
                vehicles = np.vstack([vehicles, box])
    return vehicles


def _merged(outdoor: Sequence[Detection], near: Floats, moving: Floats, fullness: Floats) -> list[Detection]:
    """A vehicle that the detector is sure of always keeps its box, in case this is a street after all."""
    others = [one for one in outdoor if not is_vehicle(one.label)]
    vehicles = [
        one
        for one in outdoor
        if is_vehicle(one.label) and not (iou(as_boxes(one.box), near) > _NEAR_IOU).any()
    ]
    sure = [one for one in vehicles if one.confidence >= _SURE]
    is_new = ~_is_same(moving, as_boxes([*near, *(one.box for one in sure)])).any(axis=1)
    boxes = np.vstack([near, moving[is_new]])
    confidences = [_CLEAR] * len(near) + (_CLEAR * fullness[is_new] ** 2).tolist()
    return [
        *others,
        *(one for one in vehicles if one in sure or not _is_same(as_boxes(one.box), boxes).any()),
        *(Detection("vehicle", *pair) for pair in zip(confidences, map(tuple, boxes.tolist()), strict=True)),
    ]


def _is_same(first: Floats, second: Floats) -> Image:
    """(N, M)."""
    return overlapping(first, second, 1 / 3)
