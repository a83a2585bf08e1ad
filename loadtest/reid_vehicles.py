"""Real vehicles for the re-identification benchmark, from the shared clips and photographs, plates masked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from loadtest.data import SHARED_DATA, Photo, labels, photos
from roadmesh.config import DEFAULT_DETECTOR
from roadmesh.domain.boxes import Box, Detection, Image, areas, as_boxes, intersections, iou
from roadmesh.domain.events import Event
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.plates import plate_key
from roadmesh.inference.models import Models
from roadmesh.inference.photo import decode_photo
from roadmesh.track.offline import TrackedBox, track_events

_SAMPLE_FPS = 5
_MIN_SIDE_PX, _MAX_SIDE_PX = 32, 320
_MIN_CONFIDENCE = 0.8
_MOST_HIDDEN = 0.3
_APART_FRAMES, _MOVED_IOU, _PICTURES = 4, 0.3, 4
_PLATE_CHARACTERS = 3
_FOR_TESTING = ("plate-", "dashcam-highway-overtaking", "cctv-overhead")
"""The other clips, and the street photographs, are for training. No source is on both sides."""


@dataclass(frozen=True)
class Vehicle:
    source: str
    for_testing: bool
    pictures: Sequence[Image]
    """Several only where it was really seen several times, and not in the same place."""


def vehicles(models: Models, quick: bool = False) -> list[Vehicle]:
    # The detector does not know cars from straight above.
    clips = sorted(path for path in (SHARED_DATA / "video").glob("*.mp4") if "drone" not in path.name)
    found = [*in_streets(models), *with_plates(photos()[:: 2 if quick else 1], models)]
    return found + [vehicle for clip in clips for vehicle in _in_clip(clip, models)]


def in_streets(models: Models) -> Iterator[Vehicle]:
    boxes = defaultdict(list)
    for row in labels("detection"):
        if row["label"] != "ignore":
            x, y, width, height = (float(row[name]) for name in ("x", "y", "width", "height"))
            boxes[row["image"]].append((x, y, x + width, y + height))
    for name, own in boxes.items():
        image = decode_photo(SHARED_DATA / "detection" / "images" / Path(name).name)
        for box in own:
            if _is_clear(box, own):
                yield Vehicle(name, False, [_masked(image, box, models)])


def with_plates(labelled: Sequence[Photo], models: Models) -> Iterator[Vehicle]:
    """Their licence is for measuring only, so they are never trained on."""
    pictures = defaultdict(list)
    for photo in labelled:
        image = decode_photo(photo.path)
        x, y, width, height = photo.box
        plate = (x, y, x + width, y + height)
        around = [
            found
            for found in _detected(image, models)
            if intersections(as_boxes(found.box), as_boxes(plate))[0, 0] > 0.9 * width * height
        ]
        if around:
            box = max(around, key=lambda found: found.confidence).box
            pictures[plate_key(photo.plate)].append(_masked(image, box, models, plate))
    return (Vehicle("plates", True, own) for own in pictures.values())


def _in_clip(path: Path, models: Models) -> Iterator[Vehicle]:
    with av.open(str(path)) as container:
        step = max(round(float(container.streams.video[0].average_rate or 0) / _SAMPLE_FPS), 1)
        numbered = enumerate(container.decode(video=0))
        frames = [frame.to_ndarray(format="bgr24") for number, frame in numbered if number % step == 0]
    found = [_detected(frame, models) for frame in frames]
    tracks = defaultdict(list)
    for seen in track_events([Event(n, one) for n, own in enumerate(found) for one in own], _SAMPLE_FPS):
        others = [one.box for one in found[seen.frame]]
        if (seen.confidence or 0) >= _MIN_CONFIDENCE and _is_clear(seen.box, others):
            tracks[seen.id].append(seen)
    for track in tracks.values():
        if len(track) >= 3:
            pictures = [_masked(frames[seen.frame], seen.box, models) for seen in _apart(track, frames[0])]
            if pictures:
                yield Vehicle(path.name, path.name.startswith(_FOR_TESTING), pictures)


def _apart(track: Sequence[TrackedBox], frame: Image) -> list[TrackedBox]:
    """Its largest whole views that differ in both time and place."""
    rows, columns = frame.shape[:2]
    chosen: list[TrackedBox] = []
    for seen in sorted(track, key=lambda seen: -areas(as_boxes(seen.box))[0]):
        left, top, right, bottom = seen.box
        is_whole = min(left, top, columns - right, rows - bottom) > 3
        if is_whole and all(
            abs(seen.frame - other.frame) >= _APART_FRAMES
            and iou(as_boxes(seen.box), as_boxes(other.box))[0, 0] < _MOVED_IOU
            for other in chosen
        ):
            chosen.append(seen)
    return chosen[:_PICTURES]


def _detected(image: Image, models: Models) -> list[Detection]:
    return [
        found for found in models.detector(DEFAULT_DETECTOR).detect([image])[0] if is_vehicle(found.label)
    ]


def _is_clear(box: Box, boxes: Sequence[Box]) -> bool:
    """Large enough, and not mostly behind a vehicle that stands lower in the picture."""
    nearer = as_boxes([other for other in boxes if other[3] > box[3]])
    hidden = intersections(as_boxes(box), nearer).sum() / areas(as_boxes(box))[0]
    return bool(min(box[2] - box[0], box[3] - box[1]) >= _MIN_SIDE_PX and hidden < _MOST_HIDDEN)


def _masked(image: Image, box: Box, models: Models, plate: Box | None = None) -> Image:
    """Without its labelled plate, or any other text that can be read.

    The paint around is drawn over them, since a grey patch would itself mark the vehicle.
    """
    left, top, right, bottom = (max(round(edge), 0) for edge in box)
    crop = image[top:bottom, left:right]
    rows, columns = crop.shape[:2]
    scale = _MAX_SIDE_PX / max(rows, columns)
    lines = models.text_finder.find(crop, (0, 0, columns, rows), scale, [0.3])
    read = zip(lines, models.text_reader.read(crop, lines), strict=True)
    hidden = [line.box for line, reading in read if len(reading.text) >= _PLATE_CHARACTERS]
    if plate:
        hidden.append((plate[0] - left, plate[1] - top, plate[2] - left, plate[3] - top))
    scale = min(scale, 1)
    small = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    mask = np.zeros(small.shape[:2], np.uint8)
    for x0, y0, x1, y1 in as_boxes(hidden) * scale:
        margin = 0.15 * (y1 - y0)
        corners = (round(x0 - margin), round(y0 - margin)), (round(x1 + margin), round(y1 + margin))
        cv2.rectangle(mask, *corners, (1,), cv2.FILLED)
    return np.asarray(cv2.inpaint(small, mask, 3, cv2.INPAINT_TELEA))
