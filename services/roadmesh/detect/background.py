"""A cheap detector for fixed cameras: a vehicle is whatever differs from the empty scene."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from roadmesh.detect.pieces import joined
from roadmesh.detect.reducing import enlarged, reduced
from roadmesh.domain.arrays import strongest
from roadmesh.domain.boxes import Detection, Floats, Image, as_boxes

CONFIDENCE = 0.9
PARKED_AFTER_FRAMES = 250
"""Something that has not moved for this many analysed frames becomes part of the scene."""

_LONG_SIDE_PX = 192
_LEAST_AREA_SHARE = 0.002
_NEW_SCENE_SHARE = 0.7
_LEAST_DIFFERENCE = 20  # Grey levels.
_LEARNING_RATE = 0.1
_SPECK = np.ones((2, 2), np.uint8)
_RIM = np.ones((3, 3), np.uint8)
_GAP = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


@dataclass
class _Scene:
    """All uint8, and of the reduced picture's size, so that a snapshot is small and exact."""

    background: Image
    flicker: Image
    """How far each pixel strays with nothing in front of it, as leaves do, in quarter grey levels."""
    last_gray: Image
    still_frames: Image
    """For how long each pixel has been covered by something that has not moved. 0 where it is uncovered."""


class BackgroundDetector:
    """Serves one stream. It cannot tell a car from a person, and it sees nothing in a first frame."""

    batch_size = 1

    def __init__(self) -> None:
        self._scene: _Scene | None = None

    def detect(self, images: Sequence[Image]) -> list[list[Detection]]:
        """`images` are the stream's next analysed frames, in order."""
        return [self._detect(image) for image in images]

    def snapshot(self) -> bytes:
        if self._scene is None:
            return b""
        buffer = io.BytesIO()
        np.savez(buffer, **vars(self._scene))
        return buffer.getvalue()

    def restore(self, state: bytes) -> None:
        self._scene = _Scene(**np.load(io.BytesIO(state), allow_pickle=False)) if state else None

    def _detect(self, image: Image) -> list[Detection]:
        picture = reduced(image, _LONG_SIDE_PX)
        gray = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        scene = self._scene
        if scene is not None and scene.background.shape == picture.shape:
            expected = _exposed_like(picture, scene)
            difference = strongest(cv2.absdiff(picture, expected))
            changed = difference > _LEAST_DIFFERENCE + scene.flicker.astype(np.float32)
            if changed.mean() < _NEW_SCENE_SHARE:
                boxes = enlarged(_update(scene, picture, gray, expected, difference, changed), picture, image)
                return [Detection("vehicle", CONFIDENCE, tuple(box)) for box in boxes.tolist()]
        self._scene = _Scene(picture, np.zeros_like(gray), gray, np.zeros_like(gray))
        return []


def _update(
    scene: _Scene, picture: Image, gray: Image, expected: Image, difference: Image, changed: Image
) -> Floats:
    """Learns from one picture, and returns the (N, 4) boxes of what covers the scene."""
    solid = (changed & ~_in_shadow(picture, expected)).astype(np.uint8)
    still = cv2.absdiff(gray, scene.last_gray) < _LEAST_DIFFERENCE
    edge_gain = _edges(picture).astype(np.float32) - _edges(expected)
    covered, vacated = np.zeros_like(gray), np.zeros_like(gray)
    boxes = []
    for outline in _outlines(solid):
        x, y = outline[:, 0].T
        # Where a vehicle has left, its outline is in the remembered scene and not in the picture.
        gone = edge_gain[y, x].mean() < 0 and still[y, x].mean() > 0.7
        cv2.fillPoly(vacated if gone else covered, [cv2.convexHull(outline)], (1,))
        if not gone:
            boxes.append((x.min(), y.min(), x.max() + 1, y.max() + 1))

    hidden = (cv2.dilate(covered, _GAP) > 0) | (changed & (cv2.dilate(covered, _GAP, iterations=4) > 0))
    scene.still_frames = np.where(hidden, scene.still_frames * still + 1, 0).astype(np.uint8)
    parked = scene.still_frames >= PARKED_AFTER_FRAMES
    scene.still_frames[parked] = 0
    replaced = parked | ((cv2.dilate(vacated, _GAP) > 0) & (covered == 0))
    # A change too small for a box may be the edge of a creeping vehicle, so it is learnt slowly.
    rate = np.select([replaced, hidden, changed], [1, 0, 0.015], _LEARNING_RATE).astype(np.float32)
    scene.background = cv2.blendLinear(picture, expected, rate, 1 - rate)
    rate[replaced] = 0
    scene.flicker = cv2.blendLinear(cv2.convertScaleAbs(difference, alpha=4), scene.flicker, rate, 1 - rate)
    scene.last_gray = gray
    return joined(as_boxes(boxes))


def _exposed_like(picture: Image, scene: _Scene) -> Image:
    """The empty scene, under the picture's exposure and white balance."""
    uncovered = scene.still_frames[::3, ::3] == 0
    if not uncovered.any():
        return scene.background
    now, before = picture[::3, ::3][uncovered] + 1.0, scene.background[::3, ::3][uncovered] + 1.0
    return cv2.transform(scene.background, np.diag(np.median(now / before, axis=0)))


def _in_shadow(picture: Image, expected: Image) -> Image:
    """A shadow dims every channel alike, and not by much."""
    dimming = (picture + np.float32(4)) / (expected + np.float32(4))
    low, high = -strongest(-dimming), strongest(dimming)
    shaded: Image = (low > 0.55) & (high < 1) & (high - low < 0.12)
    return shaded


def _outlines(mask: Image) -> Iterator[Image]:
    """(N, 1, 2) rims of the patches that are large enough to be vehicles."""
    mask = cv2.morphologyEx(cv2.dilate(cv2.erode(mask, _SPECK), _SPECK, anchor=(0, 0)), cv2.MORPH_CLOSE, _GAP)
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        if cv2.contourArea(outline) >= _LEAST_AREA_SHARE * mask.size:
            yield outline


def _edges(picture: Image) -> Image:
    return strongest(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _RIM))
