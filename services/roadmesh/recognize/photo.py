"""Reads every plate in a still photograph."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image as pillow
from PIL import ImageOps, UnidentifiedImageError

from roadmesh.domain.boxes import Detection, Image
from roadmesh.domain.errors import InputError
from roadmesh.recognize.reader import (
    GOOD_SCORE,
    VEHICLE_SIDES_PX,
    PlateRead,
    PlateReader,
    can_show_plate,
    distinct,
)

_MIN_VEHICLE_CONFIDENCE = 0.5
# A detector can miss a vehicle, and a close-up of a plate has none in it.
_WHOLE_PHOTO_SIDES_PX = (768, 192)


def load_photo(path: Path) -> Image:
    """Upright, as its EXIF data says. Pillow refuses more than about 179 million pixels."""
    try:
        with warnings.catch_warnings(action="ignore"), pillow.open(path) as photo:
            upright = ImageOps.exif_transpose(photo)
            if upright.mode.startswith("I;16"):  # Pillow would clip these to white.
                upright = pillow.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            return np.ascontiguousarray(np.asarray(upright.convert("RGB"))[..., ::-1])
    except UnidentifiedImageError:
        cause = (
            "is not a picture; use JPEG, PNG, WebP, TIFF or BMP"
            if path.stat().st_size
            else "the file is empty"
        )
        raise InputError(f"{path}: {cause}") from None
    except (OSError, pillow.DecompressionBombError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_photo(reader: PlateReader, image: Image, detections: Sequence[Detection]) -> list[PlateRead]:
    """Best first: the clearest and, of equally clear ones, the largest."""
    plates: list[PlateRead] = []
    for found in detections:
        if can_show_plate(found) and found.confidence >= _MIN_VEHICLE_CONFIDENCE:
            own: list[PlateRead] = []
            for side_px in VEHICLE_SIDES_PX:
                if not _has_good(own):
                    own += reader.on_vehicle(image, found.box, side_px, lambda _: True)
            plates += distinct(own)[:1]
    for side_px in _WHOLE_PHOTO_SIDES_PX:
        if not _has_good(plates):
            plates += reader.anywhere(image, side_px)
    return sorted(distinct(plates), key=lambda plate: -plate.score * (plate.box[2] - plate.box[0]) ** 0.5)


def _has_good(plates: Sequence[PlateRead]) -> bool:
    return any(plate.score >= GOOD_SCORE for plate in plates)
