"""Puts a vehicle's pieces together."""

import numpy as np

from roadmesh.domain.boxes import Floats, overlapping


def joined(boxes: Floats) -> Floats:
    """Glass as grey as the road cuts a vehicle into pieces, whose boxes overlap."""
    while True:
        pairs = np.argwhere(np.triu(overlapping(boxes, boxes, 0.3), 1))
        if not len(pairs):
            return boxes
        pair = boxes[pairs[0]]
        whole = (*pair[:, :2].min(axis=0), *pair[:, 2:].max(axis=0))
        boxes = np.vstack([np.delete(boxes, pairs[0], axis=0), whole])
