"""Decides which of several overlapping vehicles a plate belongs to."""

from collections.abc import Sequence

from roadmesh.domain.boxes import Box, areas, as_boxes, intersections


def owns(vehicle: Box, others: Sequence[Box], plate: Box) -> bool:
    """False if the plate lies where a nearer vehicle would carry one. Nearer vehicles stand lower."""
    inside = intersections(as_boxes(plate), as_boxes(others))[0] > 0.8 * areas(as_boxes(plate))
    for (left, top, right, bottom), holds in zip(others, inside, strict=True):
        # The top of a box is mostly not the vehicle: what is behind shows round its roof.
        below_roof = (plate[1] + plate[3]) / 2 > top + 0.3 * (bottom - top)
        if holds and below_roof and bottom > vehicle[3] and right - left > 1.5 * (plate[2] - plate[0]):
            return False
    return True
