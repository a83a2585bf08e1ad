"""How well what was found agrees with the labels. Each sequence has an item for each file."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from roadmesh.domain.boxes import Detection, areas, as_boxes, intersections, iou
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.plates import plate_key
from roadmesh.evaluate.labels import Truth

MIN_HEIGHT_PX = 25  # KITTI's rule.


def average_precision(found: Sequence[Sequence[Detection]], truths: Sequence[Truth]) -> float:
    """Of vehicles of any type, at an IoU of 0.5. Lower boxes count neither for nor against."""
    scored: list[tuple[float, bool]] = []
    wanted = 0
    for detections, truth in zip(found, truths, strict=True):
        unmatched = [box for box in truth.boxes if box[3] - box[1] >= MIN_HEIGHT_PX]
        ignored = as_boxes([*truth.ignored, *(box for box in truth.boxes if box not in unmatched)])
        wanted += len(unmatched)
        for detection in sorted((d for d in detections if is_vehicle(d.label)), key=lambda d: -d.confidence):
            box = as_boxes(detection.box)
            overlaps = iou(box, as_boxes(unmatched))[0]
            is_excused = (intersections(box, ignored) > areas(box)[0] / 2).any()
            if (overlaps > 0.5).any():
                del unmatched[overlaps.argmax()]
                scored.append((detection.confidence, True))
            elif not is_excused and detection.box[3] - detection.box[1] >= MIN_HEIGHT_PX:
                scored.append((detection.confidence, False))
    # Of equally confident ones the wrong come first, or a detector that is always sure would look precise.
    right = np.array([hit for _, hit in sorted(scored, key=lambda one: (-one[0], one[1]))], bool)
    precision = right.cumsum() / np.arange(1, len(right) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ right) / max(wanted, 1)


def plate_scores(found: Sequence[Sequence[str]], truths: Sequence[Truth]) -> tuple[float, float, float]:
    """F1, precision and recall, by plate key. A plate that is reported twice is right only once."""
    right = sum(
        (Counter(map(plate_key, plates)) & Counter(truth.plates)).total()
        for plates, truth in zip(found, truths, strict=True)
    )
    given, wanted = sum(map(len, found)), sum(len(truth.plates) for truth in truths)
    return 2 * right / (given + wanted), right / max(given, 1), right / wanted


def count_accuracy(found: Sequence[int], truths: Sequence[Truth]) -> float:
    """One file's surplus does not make up for another's shortfall."""
    error = sum(abs(count - truth.vehicles) for count, truth in zip(found, truths, strict=True))
    return max(1 - error / sum(truth.vehicles for truth in truths), 0)
