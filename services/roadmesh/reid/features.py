"""What the appearance model's backbone makes of a vehicle's crop."""

from collections.abc import Sequence

import cv2
import numpy as np

from roadmesh.domain.batches import chunks
from roadmesh.domain.boxes import Image
from roadmesh.inference.models import Models
from roadmesh.inference.photo import decode_photo
from roadmesh.reid.heads import Vectors

_MAX_CROP_PIXELS = 16_000_000
_BATCH = 32
_CROP_SIDE_PX, _CROP_JPEG = 320, (cv2.IMWRITE_JPEG_QUALITY, 85)


def as_crop(image: Image) -> bytes:
    """At the size of a sighting's."""
    scale = min(_CROP_SIDE_PX / max(image.shape), 1)
    size = [max(round(length * scale), 1) for length in image.shape[1::-1]]
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, _CROP_JPEG)[1].tobytes()


def decode_crop(jpeg: bytes) -> Image:
    return decode_photo(jpeg, _MAX_CROP_PIXELS)


class Features:
    """The model is prepared and loaded when any of these is first used."""

    def __init__(self, models: Models) -> None:
        self._models = models

    @property
    def identity(self) -> str:
        """The same on every back end."""
        return self._models.appearance.identity

    @property
    def size(self) -> int:
        return self._models.appearance.size

    def of_crops(self, jpegs: Sequence[bytes]) -> Vectors:
        """(N, size), each row of length 1."""
        batches = (self.of_images(list(map(decode_crop, some))) for some in chunks(jpegs, _BATCH))
        return np.vstack([np.zeros((0, self.size), np.float32), *batches])

    def of_images(self, images: Sequence[Image]) -> Vectors:
        return self._models.appearance.features(images)
