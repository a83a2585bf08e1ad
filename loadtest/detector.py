"""The detector's accuracy and speed in each way that this machine can run it."""

import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from loadtest.data import SHARED_DATA, labels
from loadtest.harness import show
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.domain.boxes import Box, Detection, areas, as_boxes, intersections, iou
from roadmesh.domain.errors import InputError
from roadmesh.domain.labels import is_vehicle
from roadmesh.inference.models import Models
from roadmesh.recognize.photo import load_photo

_MIN_HEIGHT_PX = 25  # KITTI's own rule.
_WAYS = {
    "f32": Config(device="cpu", precision="f32"),
    "bf16": Config(device="cpu", precision="bf16"),
    "int8": Config(device="cpu", precision="int8"),
    "cuda": Config(device="cuda"),
}


def run(quick: bool) -> dict[str, float]:
    wanted: dict[str, list[Box]] = defaultdict(list)
    ignored: dict[str, list[Box]] = defaultdict(list)
    for row in labels("detection"):
        x, y, width, height = (float(row[name]) for name in ("x", "y", "width", "height"))
        counts = row["label"] != "ignore" and height >= _MIN_HEIGHT_PX
        (wanted if counts else ignored)[row["image"]].append((x, y, x + width, y + height))
    # The detector was trained on COCO's training pictures.
    paths = [p for p in sorted((SHARED_DATA / "detection" / "images").iterdir()) if "train" not in p.name]
    paths = paths[:: 3 if quick else 1]
    images = [load_photo(path) for path in paths]
    frames = [np.zeros((720, 1280, 3), np.uint8)] * 32
    rows = []
    for way, config in _WAYS.items():
        try:
            detector = Models(config).detector(DEFAULT_DETECTOR)
        except InputError as error:
            print(f"{way} is left out: {error}")
            continue
        truth = [(wanted[path.name], ignored[path.name]) for path in paths]
        precision = _average_precision(detector.detect(images), truth)
        for _ in range(2):  # The first pass warms up.
            began = time.perf_counter()
            for first in range(0, len(frames), 16):
                detector.detect(frames[first : first + 16])
        rows.append(
            (way, detector.network.description, precision, len(frames) / (time.perf_counter() - began))
        )
    show(f"{len(paths)} street photographs", ("", "run by", "vehicle AP at IoU 0.5", "720p frames/s"), rows)
    return {f"ap_{row[0]}": row[2] for row in rows} | {
        f"{row[0]}_speed_vs_f32": row[3] / rows[0][3] for row in rows[1:]
    }


def _average_precision(
    found: Sequence[Sequence[Detection]], truth: Sequence[tuple[list[Box], list[Box]]]
) -> float:
    scored = []
    for detections, (wanted, ignored) in zip(found, truth, strict=True):
        unmatched = list(wanted)
        for detection in (d for d in detections if is_vehicle(d.label)):
            box = as_boxes(detection.box)
            overlaps = iou(box, as_boxes(unmatched))[0]
            excused = (intersections(box, as_boxes(ignored)) > areas(box)[0] / 2).any()
            if (overlaps > 0.5).any():
                del unmatched[overlaps.argmax()]
                scored.append((detection.confidence, True))
            elif not excused and detection.box[3] - detection.box[1] >= _MIN_HEIGHT_PX:
                scored.append((detection.confidence, False))
    right = np.array([hit for _, hit in sorted(scored, reverse=True)])
    precision = right.cumsum() / np.arange(1, len(right) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ right) / sum(
        len(wanted) for wanted, _ in truth
    )
