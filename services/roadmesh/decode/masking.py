"""Blanks the masked parts of a camera's pictures."""

import cv2
import numpy as np

from roadmesh.config.masks import Masks
from roadmesh.domain.arrays import namespace
from roadmesh.domain.boxes import Image

_FRACTION_BITS = 4


class Masker:
    """For one stream. A pixel that a mask touches is blanked, and so are its neighbours."""

    def __init__(self, masks: Masks = ()) -> None:
        self.masks = masks
        self._kept: dict[int, Image] = {}  # One for frames and one for thumbnails.

    def __call__(self, image: Image) -> Image:
        """A copy of (H, W) or (H, W, 3), NumPy's or CuPy's. With no masks, the image itself."""
        if not self.masks:
            return image
        if (kept := self._kept.get(image.ndim)) is None or kept.shape != image.shape:
            # With every channel, which is several times faster than broadcasting one.
            plane = self._unmasked(*image.shape[:2])
            kept = namespace(image).asarray(plane if image.ndim == 2 else np.dstack([plane] * 3))
            self._kept[image.ndim] = kept
        masked: Image = image & kept
        return masked

    def _unmasked(self, rows: int, columns: int) -> Image:
        kept = np.full((rows, columns), 255, np.uint8)
        for mask in self.masks:  # One at a time, or OpenCV leaves a hole where two overlap.
            corners = (np.array(mask) * (columns, rows) - 0.5) * 2**_FRACTION_BITS
            cv2.fillPoly(kept, [corners.round().astype(np.int32)], 0, shift=_FRACTION_BITS)
        return cv2.erode(kept, np.ones((3, 3), np.uint8))
