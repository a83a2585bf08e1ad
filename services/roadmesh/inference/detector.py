"""A DETR-style detector: picture in, detections out, on any back end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from roadmesh.config.presets import INPUT_PIXELS
from roadmesh.domain.arrays import DeviceFrame, gpu_faults, namespace, on_host
from roadmesh.domain.boxes import Detection, Floats, Image, areas, intersections, iou, unrepeated
from roadmesh.domain.errors import InputError
from roadmesh.domain.labels import is_vehicle
from roadmesh.inference import meters
from roadmesh.inference.network import Network

MIN_CONFIDENCE = 0.3
CLEAR_SIGMOID = 0.5
_LETTERBOX_GREY = 114  # What the YOLOs are trained with.
_STRIDE = 32
_SAME_OBJECT_IOU = 0.7
# A weaker box this far inside another of its family, and at least this share of it, is a part of it.
_PART_INSIDE, _PART_SIZE = 0.9, 0.45

INDOOR = "indoor"
"""The label of things that no street has, and that COCO's detectors take a car for from straight above."""
OTHER = "other"
"""The label of what else they take one for, which a street may have."""

# Types that a detector takes for one another. Their scores add up, and their boxes suppress each other.
_FAMILIES = (("car", "truck", "bus", "vehicle"), ("motorcycle", "bicycle"), ("person",), (INDOOR, OTHER))
_INDOOR_NAMES = (
    *("bottle", "wine glass", "cup", "fork", "knife", "spoon", "bowl", "toilet", "tv", "laptop", "mouse"),
    *("remote", "keyboard", "cell phone", "microwave", "oven", "toaster", "sink", "refrigerator", "book"),
    *("vase", "scissors", "hair drier", "toothbrush"),
)
_OTHER_NAMES = {"motorbike": "motorcycle", "van": "truck", "lorry": "truck", "pedestrian": "person"}
_OTHER_NAMES |= dict.fromkeys(_INDOOR_NAMES, INDOOR)
_OTHER_NAMES |= dict.fromkeys(("boat", "train", "airplane", "suitcase", "surfboard", "parking meter"), OTHER)


class Detector(Protocol):
    batch_size: int

    def detect(self, images: Sequence[Image]) -> list[list[Detection]]: ...


@dataclass(frozen=True)
class DetectorSpec:
    """What must be known of a model, beside its weights."""

    classes: list[str]
    """The name of each column of its scores."""
    size: tuple[int, int] | None
    """(width, height), if the model takes only one size."""
    clear_confidence: float = 0.9
    """What it gives a vehicle in plain view: about 0.9 from DETR's softmax, and 0.5 from a sigmoid."""
    letterbox: bool = False
    """A picture keeps its shape, in the top left corner of the input, and is not stretched."""

    def input_size(self, columns: int, rows: int, pixels: int = INPUT_PIXELS) -> tuple[int, int]:
        """(width, height) with about that many pixels, in about the picture's shape."""
        if self.size:
            return self.size
        aspect = min(max(columns / rows, 0.25), 4.0)
        height = round(math.sqrt(pixels / aspect) / _STRIDE) * _STRIDE
        return round(pixels / height / _STRIDE) * _STRIDE, height

    def filled_size(self, columns: int, rows: int, pixels: int = INPUT_PIXELS) -> tuple[int, int]:
        """The part of the input that the picture takes."""
        width, height = self.input_size(columns, rows, pixels)
        if not self.letterbox:
            return width, height
        scale = min(width / columns, height / rows)
        return max(round(columns * scale), 1), max(round(rows * scale), 1)

    def check_classes(self, model: str) -> None:
        if not any(map(is_vehicle, self.labels())):
            raise InputError(
                f"{model} has no class named car, truck, bus or motorcycle; "
                f"its classes begin {', '.join(self.classes[:5])}"
            )

    def columns_of(self, label: str) -> list[int]:
        names = (name.lower() for name in self.classes)
        return [column for column, name in enumerate(names) if _OTHER_NAMES.get(name, name) == label]

    def labels(self, indoor: bool = False) -> list[str]:
        known = (label for family in _FAMILIES for label in family if indoor or label not in (INDOOR, OTHER))
        return list(filter(self.columns_of, known))


def family_of(label: str) -> int:
    return next(number for number, family in enumerate(_FAMILIES) if label in family)


class NeuralDetector:
    """The network gives (Q, classes) scores from 0 to 1, and (Q, 4) cxcywh boxes as shares of the picture."""

    def __init__(
        self,
        network: Network,
        spec: DetectorSpec,
        weights: str,
        pixels: int = INPUT_PIXELS,
        indoor: bool = False,
    ) -> None:
        self.network = network
        self.spec = spec
        self.identity = f"{weights}, {network.description}"
        self.batch_size = network.batch_size
        self._weights, self._pixels = weights, pixels
        self._labels = spec.labels(indoor)
        self._columns = [spec.columns_of(label) for label in self._labels]
        self._family = np.array([[label in family for family in _FAMILIES] for label in self._labels])

    def variant(self, pixels: int, indoor: bool) -> Detector:
        """On the same network, with inputs of that size. With `indoor`, it gives INDOOR and OTHER too."""
        return NeuralDetector(self.network, self.spec, self._weights, pixels, indoor)

    def detect(self, images: Sequence[Image]) -> list[list[Detection]]:
        outputs = meters.DETECTOR.run(self.network, [self.prepare(image) for image in images])
        return [
            self._detections(scores, boxes, image.shape[1], image.shape[0])
            for (scores, boxes), image in zip(outputs, images, strict=True)
        ]

    def prepare(self, image: Image) -> Image:
        (width, height), filled = self._sizes(image.shape[1], image.shape[0])
        resized = _resized(image, filled)
        if filled == (width, height):
            return resized
        canvas = np.full((height, width, 3), _LETTERBOX_GREY, np.uint8)
        canvas[: filled[1], : filled[0]] = on_host(resized)
        return canvas

    def _sizes(self, columns: int, rows: int) -> tuple[tuple[int, int], tuple[int, int]]:
        return self.spec.input_size(columns, rows, self._pixels), self.spec.filled_size(
            columns, rows, self._pixels
        )

    @gpu_faults()
    def _detections(self, scores: Floats, centred: Floats, columns: int, rows: int) -> list[Detection]:
        """On CuPy if the network's outputs are. Only the likely boxes come to the host."""
        xp = namespace(scores)
        by_label = xp.stack([scores[:, which].sum(axis=1) for which in self._columns], axis=1)
        label, families = by_label.argmax(axis=1), xp.asarray(self._family)
        family = families[label].argmax(axis=1)
        confidence = xp.minimum((by_label @ families)[xp.arange(len(label)), family], 1)
        corners = xp.hstack([centred[:, :2] - centred[:, 2:] / 2, centred[:, :2] + centred[:, 2:] / 2])
        if self.spec.letterbox:
            corners *= np.tile(np.divide(*self._sizes(columns, rows)), 2)
        boxes = corners.clip(0, 1) * xp.asarray([columns, rows, columns, rows])
        likely = xp.flatnonzero((confidence >= MIN_CONFIDENCE) & (areas(boxes) >= 4))
        repeats = on_host(_repeats(boxes[likely], family[likely]))
        label, confidence, boxes = (on_host(values[likely]) for values in (label, confidence, boxes))
        kept = unrepeated(repeats, confidence)
        return [
            Detection(self._labels[label[i]], float(confidence[i]), tuple(boxes[i].tolist())) for i in kept
        ]


def _resized(image: Image, size: tuple[int, int]) -> Image:
    if isinstance(image, DeviceFrame):
        return image.resized(size)
    # Halving and then interpolating is as smooth as INTER_AREA at an uneven ratio, and much quicker.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 1.8 * size[1]:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def _repeats(boxes: Floats, family: Floats) -> Floats:
    """(N, N): whether each box would be a second one on the object of each other."""
    size = areas(boxes)
    inside = intersections(boxes, boxes) > _PART_INSIDE * size[:, None]
    part = inside & (size[:, None] > _PART_SIZE * size[None, :])
    repeats: Floats = ((iou(boxes, boxes) > _SAME_OBJECT_IOU) | part) & (family[:, None] == family[None, :])
    return repeats
