"""Reads every plate in a still photograph."""

from collections.abc import Sequence
from pathlib import Path

from roadmesh.config import BACKGROUND_DETECTOR
from roadmesh.domain.boxes import Detection, Image
from roadmesh.domain.errors import InputError
from roadmesh.inference.models import Models
from roadmesh.inference.photo import decode_photo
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
    try:
        return decode_photo(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def plates_in(image: Image, models: Models, detector: str) -> list[PlateRead]:
    # One picture has no background to subtract.
    vehicles = [] if detector == BACKGROUND_DETECTOR else models.detector(detector).detect([image])[0]
    return read_photo(PlateReader(models.text_finder, models.text_reader), image, vehicles)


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
