"""Reads every plate in a still photograph."""

import math
from collections.abc import Sequence
from pathlib import Path

from roadmesh.config import BACKGROUND_DETECTOR
from roadmesh.domain.boxes import Detection, Image, areas, as_boxes
from roadmesh.domain.errors import InputError
from roadmesh.inference.models import Models
from roadmesh.inference.photo import decode_photo
from roadmesh.recognize.caption import is_in_margin
from roadmesh.recognize.reader import (
    VEHICLE_SIDES_PX,
    PlateRead,
    PlateReader,
    can_show_plate,
    distinct,
)

_MIN_VEHICLE_CONFIDENCE = 0.5
_SUBJECT_LEAD = 1.2
# The finder can overlook at one size what it finds at the next, so the largest vehicle gets more tries.
_FURTHER_SIDES_PX = (400, 256, 640)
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
    """Best first: the clearest and, of equally clear ones, the largest, or that of the largest vehicle."""
    plates: list[PlateRead] = []
    subjects_box = None
    vehicles = [
        one for one in detections if can_show_plate(one) and one.confidence >= _MIN_VEHICLE_CONFIDENCE
    ]
    subject = max(vehicles, key=lambda one: areas(as_boxes(one.box))[0], default=None)
    for found in vehicles:
        own: list[PlateRead] = []
        for side_px in (*VEHICLE_SIDES_PX, *(_FURTHER_SIDES_PX if found is subject else ())):
            if not _has_good(own):
                own += reader.on_vehicle(image, found.box, side_px, lambda _: True)
        plates += distinct(own)[:1]
        if found is subject and own:
            subjects_box = plates[-1].box
    for side_px in _WHOLE_PHOTO_SIDES_PX:
        if not _has_good(plates):
            plates += reader.anywhere(image, side_px)
    # With no video to show it moving, what looks burnt in counts only mid-picture, for want of any other.
    plates = [plate for plate in plates if not plate.like_caption] or [
        plate for plate in plates if not is_in_margin(plate.box, image)
    ]

    def prominence(plate: PlateRead) -> float:
        size = math.sqrt(plate.box[2] - plate.box[0])
        return plate.score * size * (_SUBJECT_LEAD if plate.box == subjects_box else 1)

    return sorted(distinct(plates), key=prominence, reverse=True)


def _has_good(plates: Sequence[PlateRead]) -> bool:
    return any(plate.ends_search for plate in plates)
