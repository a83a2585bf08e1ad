"""The detector's accuracy and speed in each way that this machine can run it."""

import time

import numpy as np

from loadtest.data import SHARED_DATA
from loadtest.harness import show
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.domain.boxes import Image
from roadmesh.domain.errors import InputError
from roadmesh.evaluate.labels import Truth, read_labels
from roadmesh.evaluate.scores import average_precision
from roadmesh.inference.models import Models
from roadmesh.recognize.photo import load_photo

_WAYS = {
    "f32": Config(device="cpu", precision="f32"),
    "bf16": Config(device="cpu", precision="bf16"),
    "int8": Config(device="cpu", precision="int8"),
    "cuda": Config(device="cuda"),
}


def labelled_photos(quick: bool) -> tuple[list[Image], list[Truth]]:
    folder = SHARED_DATA / "detection"
    truths = read_labels(folder / "labels.csv", folder / "images").files
    # The detector was trained on COCO's training pictures.
    paths = [p for p in sorted((folder / "images").iterdir()) if "train" not in p.name]
    paths = paths[:: 3 if quick else 1]
    return [load_photo(path) for path in paths], [truths.get(path, Truth()) for path in paths]


def run(quick: bool) -> dict[str, float]:
    images, truths = labelled_photos(quick)
    frames = [np.zeros((720, 1280, 3), np.uint8)] * 32
    rows = []
    for way, config in _WAYS.items():
        try:
            detector = Models(config).detector(DEFAULT_DETECTOR)
        except InputError as error:
            print(f"{way} is left out: {error}")
            continue
        precision = average_precision(detector.detect(images), truths)
        for _ in range(2):  # The first pass warms up.
            began = time.perf_counter()
            for first in range(0, len(frames), 16):
                detector.detect(frames[first : first + 16])
        rows.append(
            (way, detector.network.description, precision, len(frames) / (time.perf_counter() - began))
        )
    show(f"{len(images)} street photographs", ("", "run by", "vehicle AP at IoU 0.5", "720p frames/s"), rows)
    return {f"ap_{row[0]}": row[2] for row in rows} | {
        f"{row[0]}_speed_vs_f32": row[3] / rows[0][3] for row in rows[1:]
    }
