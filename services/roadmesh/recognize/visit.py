"""All that is known of one vehicle while it is in view."""

import math
from dataclasses import dataclass
from typing import Self

import cv2

from roadmesh.domain.boxes import Box, Detection, Image
from roadmesh.domain.digest import digest
from roadmesh.domain.geo import distance_m
from roadmesh.recognize.color import color_votes
from roadmesh.recognize.evidence import Evidence
from roadmesh.recognize.schedule import Schedule
from roadmesh.recognize.trace import Trace
from roadmesh.runtime.state import State
from roadmesh.v1 import records_pb2 as pb

LEG_M = 50
_END_BOXES = 3
_EDGE_PX = 3
_CROP_SIDE_PX, _CROP_JPEG = 320, [cv2.IMWRITE_JPEG_QUALITY, 80]
_BETTER_CROP = 1.2
_ENOUGH_COLOR_VOTES, _THEN_EVERY = 1.5, 3
_SPECK_PX, _GLIMPSE_MS = 20, 2000
_PLATE_SHARE = 0.28  # About 45 cm of characters, on a car that is 1.6 m high or wide.
_NEAR_SHARE, _DROVE_PAST_ALLOWANCE = 0.06, 0.75


@dataclass(frozen=True)
class View:
    """A tracked vehicle in one frame."""

    track_key: str
    detection_key: str
    detection: Detection
    confirmed: bool
    info: pb.FrameInfoRecord

    def is_cut(self, box: Box) -> tuple[bool, bool]:
        """Whether the edge of the picture cuts the box: at a side, and at the top or bottom."""
        left, top, right, bottom = box
        return min(left, self.info.columns - right) < _EDGE_PX, min(top, self.info.rows - bottom) < _EDGE_PX


class Leg(State):
    """The part of a visit during which the camera stayed within LEG_M. Each is one sighting."""

    id: str
    first_ms: int
    last_ms: int
    lat: float
    lon: float
    bearing_deg: float | None
    origin: bytes
    revision: int = 0
    published_ms: int = 0
    published_plate: str = ""
    published_read: bool = False
    """Its crop is from after a plate was read, sure or not."""

    @classmethod
    def starting(cls, view: View) -> Self:
        info = view.info
        return cls(
            # By the place in the file, so that correcting the clock keeps the id.
            id=digest(info.origin.recording, info.origin.offset_ms, view.detection_key.partition("_")[2]),
            first_ms=info.time_ms,
            last_ms=info.time_ms,
            lat=info.position.lat,
            lon=info.position.lon,
            bearing_deg=info.position.bearing_deg if info.position.HasField("bearing_deg") else None,
            origin=info.origin.SerializeToString(),
        )

    def covers(self, lat: float, lon: float) -> bool:
        return distance_m(self.lat, self.lon, lat, lon) < LEG_M


class Visit(State):
    track: str
    track_keys: list[str]
    live_keys: list[str]
    """Those of its tracks that have not ended."""
    first_ms: int
    legs: list[Leg]
    """Never empty. Earlier ones leave as they become final."""
    start: tuple[float, float]
    """The camera's latitude and longitude at first, as `end` is at last."""
    end: tuple[float, float]
    first_box: Box
    box: Box
    columns: int
    confirmed: bool = False
    frames: int = 0
    moving_frames: int = 0
    area_sum: float = 0
    confidence_sum: float = 0
    """Weighted by area, since every vehicle is doubtful from afar."""
    labels: dict[str, float] = {}
    colors: dict[str, float] = {}
    first_boxes: list[Box] = []
    last_boxes: list[Box] = []
    boxes_are_whole: bool = False
    crop: bytes = b""
    crop_merit: float = 0
    evidence: Evidence = Evidence()
    schedule: Schedule = Schedule()
    trace: Trace | None = None
    read_px: float = 0
    """The widest that its plate was read."""
    likely_plate_px: float = 0
    """The widest that a plate would be on a vehicle of its size."""

    @classmethod
    def starting(cls, view: View) -> Self:
        leg = Leg.starting(view)
        return cls(
            track=digest("track", leg.id),
            track_keys=[view.track_key],
            live_keys=[view.track_key],
            first_ms=leg.first_ms,
            legs=[leg],
            start=(leg.lat, leg.lon),
            end=(leg.lat, leg.lon),
            first_box=view.detection.box,
            box=view.detection.box,
            columns=view.info.columns,
        )

    @property
    def last_ms(self) -> int:
        return self.legs[-1].last_ms

    @property
    def label(self) -> str:
        return max(self.labels, key=self.labels.__getitem__)

    def is_credible(self, clear_confidence: float) -> bool:
        """Whether the detections alone show a vehicle. A detector takes bushes and windows for faint ones."""
        size_px = math.sqrt(self.area_sum / self.frames)
        if size_px < _SPECK_PX and self.last_ms - self.first_ms < _GLIMPSE_MS:
            return False  # Far away tracks break, and the vehicle is counted again when it is nearer.
        (x1, y1), (x2, y2) = _centre(self.first_boxes[0]), _centre(self.last_boxes[-1])
        # From above, a vehicle's first boxes can be the detector's doubtful ones, and few are whole.
        crossed = self.label == "vehicle" and math.dist(_centre(self.first_box), _centre(self.box)) > size_px
        went_far = crossed or math.hypot(x2 - x1, y2 - y1) > 2 * size_px
        drove_past = size_px > _NEAR_SHARE * self.columns and went_far
        least = clear_confidence * (_DROVE_PAST_ALLOWANCE if drove_past else 1)
        return self.confirmed and self.confidence_sum >= least * self.area_sum

    def see(self, view: View, pixels: Image | None) -> None:
        info, found = view.info, view.detection
        self.box, self.end = found.box, (info.position.lat, info.position.lon)
        if not self.legs[-1].covers(*self.end):
            self.legs.append(Leg.starting(view))
        self.legs[-1].last_ms = info.time_ms
        self.confirmed |= view.confirmed
        self.frames += 1
        self.moving_frames += info.view_moving
        self.area_sum += _size_px(found.box) ** 2
        self.confidence_sum += _size_px(found.box) ** 2 * found.confidence
        self.likely_plate_px = max(self.likely_plate_px, _likely_plate_px(found.box))
        cut = view.is_cut(found.box)
        self._note_box(found.box, is_whole=not cut[1])
        # Near, whole views are the ones that tell a van from a car.
        weight = found.confidence * (found.box[2] - found.box[0]) * (0.3 if any(cut) else 1)
        self.labels = _summed(self.labels, {found.label: weight})
        is_known = sum(self.colors.values()) >= _ENOUGH_COLOR_VOTES
        if pixels is not None and not (is_known and self.frames % _THEN_EVERY):
            self.colors = _summed(self.colors, color_votes(pixels, found.box))

    def offer_crop(self, view: View, pixels: Image, shows_plate: bool) -> None:
        left, top, right, bottom = (max(round(edge), 0) for edge in view.detection.box)
        merit = _size_px(view.detection.box) * view.detection.confidence
        merit *= (0.5 if any(view.is_cut(view.detection.box)) else 1) * (3 if shows_plate else 1)
        crop = pixels[top:bottom, left:right]
        if crop.size and merit > _BETTER_CROP * self.crop_merit:
            scale = min(_CROP_SIDE_PX / max(crop.shape), 1)
            size = (max(round(crop.shape[1] * scale), 1), max(round(crop.shape[0] * scale), 1))
            small = cv2.resize(crop, size, interpolation=cv2.INTER_AREA)
            self.crop, self.crop_merit = cv2.imencode(".jpg", small, _CROP_JPEG)[1].tobytes(), merit

    def absorb(self, later: "Visit") -> list[Leg]:
        """Takes in a visit of the same vehicle. Returns its legs that are now part of others."""
        if later.last_ms >= self.last_ms:
            self.box, self.end, self.schedule = later.box, later.end, later.schedule
            self.last_boxes = later.last_boxes
        spare = []
        for leg in later.legs:
            if leg.first_ms <= self.last_ms or self.legs[-1].covers(leg.lat, leg.lon):
                self.legs[-1].last_ms = max(self.last_ms, leg.last_ms)
                spare.append(leg)
            else:
                self.legs.append(leg)
        self.track_keys += later.track_keys
        self.live_keys += later.live_keys
        self.confirmed |= later.confirmed
        self.frames += later.frames
        self.moving_frames += later.moving_frames
        self.confidence_sum += later.confidence_sum
        self.area_sum += later.area_sum
        self.read_px = max(self.read_px, later.read_px)
        self.likely_plate_px = max(self.likely_plate_px, later.likely_plate_px)
        self.labels, self.colors = _summed(self.labels, later.labels), _summed(self.colors, later.colors)
        if later.crop_merit > self.crop_merit:
            self.crop, self.crop_merit = later.crop, later.crop_merit
        for candidate in later.evidence.candidates:
            self.evidence.absorb(candidate)
        return spare

    def _note_box(self, box: Box, is_whole: bool) -> None:
        """A box cut at the top or bottom has the wrong height, so it serves only until a whole one comes."""
        if is_whole and not self.boxes_are_whole:
            self.first_boxes, self.last_boxes, self.boxes_are_whole = [], [], True
        if is_whole or not self.boxes_are_whole:
            self.first_boxes = [*self.first_boxes, box][:_END_BOXES]
            self.last_boxes = [*self.last_boxes, box][-_END_BOXES:]


def _centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _size_px(box: Box) -> float:
    return math.sqrt((box[2] - box[0]) * (box[3] - box[1]))


def _likely_plate_px(box: Box) -> float:
    """Seen from the side a vehicle is wide, and from above it is tall."""
    return _PLATE_SHARE * min(box[2] - box[0], box[3] - box[1])


def _summed(a: dict[str, float], b: dict[str, float]) -> dict[str, float]:
    return {name: a.get(name, 0) + b.get(name, 0) for name in a | b}
