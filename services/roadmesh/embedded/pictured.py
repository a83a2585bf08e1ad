"""The vehicles in a photo or a clip that somebody wants to search by. Nothing of it is kept."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from roadmesh.config import BACKGROUND_DETECTOR, VISION_KEYS, Config
from roadmesh.domain.boxes import Detection, Image, areas, as_boxes, intersections, to_rect
from roadmesh.domain.errors import InputError
from roadmesh.domain.labels import is_vehicle
from roadmesh.embedded.pipeline import open_pipeline
from roadmesh.inference.models import Models
from roadmesh.inference.photo import MAX_SENT_PIXELS, decode_photo
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.recognize.photo import read_photo
from roadmesh.recognize.reader import PlateReader
from roadmesh.reid.features import as_crop
from roadmesh.v1.reid_pb2 import PicturedVehicle

MAX_CLIP_S, MAX_VEHICLES = 60, 100
_MIN_SIDE_PX = 24
_SURE_SHARE = 0.75
"""Of the confidence that the detector gives a vehicle in plain view."""
_SAME_SETTINGS = (*VISION_KEYS, "triton")


def vehicles_in(file: bytes, config: Config, models: Models) -> list[PicturedVehicle]:
    models.check()  # The models themselves would wait a minute for Triton to come back.
    try:
        image = decode_photo(file, MAX_SENT_PIXELS)
    except InputError as error:
        if not str(error).startswith("not a picture"):
            raise
        return list(_in_clip(file, config, models))[:MAX_VEHICLES]
    return _in_photo(image, config, models)


def _in_photo(image: Image, config: Config, models: Models) -> list[PicturedVehicle]:
    if config.detector == BACKGROUND_DETECTOR:  # One picture has no background to subtract.
        found = [Detection("vehicle", 1, (0, 0, image.shape[1], image.shape[0]))]
    else:
        detector = models.detector(config.detector)
        least = _SURE_SHARE * detector.spec.clear_confidence
        found = [one for one in detector.detect([image])[0] if one.confidence >= least and _is_usable(one)]
        found = sorted(found, key=lambda one: -areas(as_boxes(one.box))[0])[:MAX_VEHICLES]
    if not found:
        return []
    vehicles = []
    for one in found:
        box = to_rect(one.box)
        crop = as_crop(image[box.y : box.y + box.height, box.x : box.x + box.width])
        vehicles.append(PicturedVehicle(crop=crop, label=one.label, box=box))
    boxes = as_boxes([one.box for one in found])
    for plate in read_photo(PlateReader(models.text_finder, models.text_reader), image, found):
        inside = intersections(boxes, as_boxes(plate.box))[:, 0] > 0.9 * areas(as_boxes(plate.box))
        # In two boxes it may be either's, and a wrong plate would drop the right candidates.
        if inside.sum() == 1 and not (vehicle := vehicles[inside.argmax()]).plate:
            vehicle.plate, vehicle.confidence = plate.text, plate.confidence
    return vehicles


def _is_usable(found: Detection) -> bool:
    left, top, right, bottom = found.box
    return is_vehicle(found.label) and min(right - left, bottom - top) >= _MIN_SIDE_PX


def _in_clip(file: bytes, config: Config, models: Models) -> Iterator[PicturedVehicle]:
    """By the pipeline itself, in a data folder of its own."""
    with TemporaryDirectory(prefix="roadmesh-") as folder:
        (path := Path(folder, "clip")).write_bytes(file)
        plan = plan_recordings([path], PlanOptions(camera="clip", at=(0, 0), start_ms=0))
        if plan.unreadable:
            raise InputError(
                f"not a photo (JPEG, PNG, WebP, TIFF or BMP); as a clip: {plan.unreadable[0].reason}"
            )
        ((recording,),) = plan.streams
        if recording.duration_ms > MAX_CLIP_S * 1000:
            raise InputError(
                f"a clip may be {MAX_CLIP_S} s long, and this is {recording.duration_ms / 1000:,.0f} s; "
                "cut it, or process it and search by its sighting"
            )
        own = Config(data=Path(folder, "data"), **{name: getattr(config, name) for name in _SAME_SETTINGS})
        with open_pipeline(own, models) as pipeline:
            pipeline.process([recording])
            for one in list(pipeline.store.of_recordings([recording.id])):
                if crop := pipeline.store.crop(one.id):
                    yield PicturedVehicle(
                        crop=crop,
                        label=one.label,
                        plate=one.plate,
                        confidence=one.confidence,
                        offset_ms=one.offset_ms,
                        color=one.color,
                    )
