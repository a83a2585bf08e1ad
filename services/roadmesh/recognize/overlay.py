"""Recognises text that the camera burns into its picture: it stays while the vehicle under it moves on."""

from typing import Self

import cv2
import numpy as np

from roadmesh.domain.boxes import Box, Floats, Image
from roadmesh.recognize.caption import is_in_margin
from roadmesh.recognize.crops import around
from roadmesh.runtime.state import State

_COLUMNS, _ROWS = 64, 16  # Of the text. As many rows again are kept above it, and below.
_SAME_TEXT = 0.6
_CHANGED_LEVELS = 10


class Imprint(State):
    """How a line of text and what is above and below it looked."""

    box: Box
    patch: bytes
    like_caption: bool
    """Light text near the top or bottom of the picture."""

    @classmethod
    def of(cls, frame: Image, box: Box) -> Self:
        patch = _patch(frame, box)
        text = patch[_ROWS + 3 : -_ROWS - 3].astype(np.float32)
        is_light = bool(((text - text.mean()) ** 3).mean() > 0)
        return cls(box=box, patch=patch.tobytes(), like_caption=is_light and is_in_margin(box, frame))

    def text_remains(self, frame: Image) -> bool:
        then, now = (_strokes(patch[_ROWS:-_ROWS]) for patch in self._pair(frame))
        return bool((then * now).sum() > _SAME_TEXT * np.linalg.norm(then) * np.linalg.norm(now))

    def surroundings_changed(self, frame: Image) -> bool:
        """On both sides, since someone walking past a parked car changes only a part."""
        changed = cv2.absdiff(*self._pair(frame)) > _CHANGED_LEVELS
        height = self.box[3] - self.box[1]
        in_frame = (self.box[1] > height / 2, self.box[3] < frame.shape[0] - height / 2)
        bands = (changed[:_ROWS], changed[-_ROWS:])
        return all(band.mean() > 0.3 for band, seen in zip(bands, in_frame, strict=True) if seen)

    def _pair(self, frame: Image) -> tuple[Image, Image]:
        return np.frombuffer(self.patch, np.uint8).reshape(-1, _COLUMNS), _patch(frame, self.box)


def _patch(frame: Image, box: Box) -> Image:
    left, top, right, bottom = box
    size = (max(round(right - left), 1), 3 * max(round(bottom - top), 1))
    pixels = around(frame, size, ((left + right) / 2, (top + bottom) / 2))
    return cv2.resize(
        cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), (_COLUMNS, 3 * _ROWS), interpolation=cv2.INTER_AREA
    )


def _strokes(patch: Image) -> Floats:
    """Upright strokes only: a plate's long edges look the same when it has slid sideways."""
    return np.diff(patch.astype(np.float32), axis=1)
