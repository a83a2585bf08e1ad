"""A frame's detections, made ready for matching."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.boxes import Box, Detection, Floats, areas, as_boxes, intersections, iou

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

OUTWARD = np.array([-1, -1, 1, 1])
"""The way in which each edge of an xyxy box moves when the box grows."""
OPPOSITE = [2, 3, 0, 1]

STARTING_CONFIDENCE = 0.6
_SURE_CONFIDENCE = 0.9
_DUPLICATE_IOU = 0.75
_NESTED_SHARE = 0.5
_BORDER_SHARE = 0.15
_COVERED_SHARE = 0.7
_TOUCHING_SHARE = 0.1

# Labels of one kind flicker on one object. Any other label is a four-wheeler's.
_KINDS = {
    **dict.fromkeys(("person", "people", "pedestrian", "person_sitting"), "person"),
    **dict.fromkeys(("bicycle", "bike", "cycle", "cyclist", "motorcycle", "motorbike"), "two-wheeler"),
}


@dataclass(frozen=True)
class Candidates:
    """The M detections that are not duplicates, most confident first."""

    index: Indices
    """Their places in the frame."""
    boxes: Floats
    confidence: Floats
    kind: NDArray[np.str_]
    clipped: Flags
    """(M, 4) edges that lie on the picture's border."""
    hidden: Flags
    """(M, 4) edges that may be those of something in front."""

    @classmethod
    def of(cls, detections: Sequence[Detection], bounds: Box | None) -> Self:
        confidence = np.array([d.confidence for d in detections])
        index = np.argsort(-confidence, kind="stable")
        boxes = as_boxes([d.box for d in detections])[index]
        kind = np.array([_KINDS.get(d.label.lower(), "four-wheeler") for d in detections], dtype=str)[index]
        kept = ~np.triu((iou(boxes, boxes) > _DUPLICATE_IOU) & (kind[:, None] == kind), 1).any(axis=0)
        index, boxes = index[kept], boxes[kept]
        return cls(index, boxes, confidence[index], kind[kept], _on_border(boxes, bounds), _behind(boxes))

    @property
    def cut(self) -> Flags:
        return self.clipped | self.hidden

    def newcomers(self, matched: Indices) -> list[int]:
        """Those that no track took and that may start one."""
        taken = np.zeros(len(self.boxes), dtype=bool)
        taken[matched] = True
        new = []
        for column in np.flatnonzero(~taken & (self.confidence >= STARTING_CONFIDENCE)).tolist():
            others = self.boxes[taken & (self.kind == self.kind[column])]
            if self.confidence[column] >= _SURE_CONFIDENCE or not _nested(self.boxes[[column]], others):
                taken[column] = True
                new.append(column)
        return new


def _on_border(boxes: Floats, bounds: Box | None) -> Flags:
    """(N, 4) edges that reach the picture's border. A detector stops well short of it with a cut box."""
    if bounds is None:
        return np.zeros(boxes.shape, dtype=bool)
    reached: Flags = (boxes - np.array(bounds)) * OUTWARD >= -_BORDER_SHARE * np.tile(
        boxes[:, 2:] - boxes[:, :2], 2
    )
    return reached


def _nested(box: Floats, others: Floats) -> bool:
    """Detectors also box a lorry's cab, or two cars together, but are less sure of those."""
    return bool((intersections(box, others) > _NESTED_SHARE * np.minimum(areas(box), areas(others))).any())


def _behind(boxes: Floats) -> Flags:
    """(N, 4) side edges that meet a nearer box. On a road, the nearer of two boxes reaches lower."""
    left, top, right, bottom = boxes.T[:, :, None]
    margin = _TOUCHING_SHARE * np.maximum(bottom - top, (right - left).T / 2)
    covers = np.minimum(bottom, bottom.T) - np.maximum(top, top.T) > _COVERED_SHARE * (bottom - top)
    in_front = covers & (bottom - _TOUCHING_SHARE * (bottom - top) < bottom.T)
    hidden = np.zeros(boxes.shape, dtype=bool)
    hidden[:, 0] = (in_front & (left > left.T) & (left < right.T + margin)).any(axis=1)
    hidden[:, 2] = (in_front & (right < right.T) & (right > left.T - margin)).any(axis=1)
    return hidden
