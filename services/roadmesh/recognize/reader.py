"""Finds and reads plates in a part of one picture."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roadmesh.domain.boxes import Box, Detection, Image, areas, as_boxes, intersections
from roadmesh.domain.labels import is_vehicle
from roadmesh.inference.text import Line, Reading, TextFinder, TextReader
from roadmesh.recognize.closeup import CloseUp, tighten
from roadmesh.recognize.lines import is_small_print, is_under
from roadmesh.recognize.panel import Panel
from roadmesh.recognize.vote import Ballot, vote
from roadmesh.recognize.wording import is_worded_as_plate, likeness

MIN_SCORE = 0.35
GOOD_SCORE = 0.7
VEHICLE_SIDES_PX = (320, 512)
"""A vehicle is searched at the first size. The second finds a plate that is small beside its vehicle."""
# A plate under about 40 pixels wide cannot be read.
_MIN_CAR_WIDTH_PX, _MIN_MOTORCYCLE_WIDTH_PX = 120, 60
_MIN_LINE_WIDTH_PX, _MIN_LINE_HEIGHT_PX = 20, 7
_MAX_ASPECT = 9
_MAX_SLANT = 0.7  # Sine of the angle.
_MIN_STRENGTH = 0.3
_MAX_LINES = 5
_MAX_ZOOM = 2.5
_CLEAR = 0.98
# The finder can barely respond to a clear plate in a busy frame. The close-up weeds out the false hints.
_ROUGH_THRESHOLDS = (0.2, 0.01)

Wanted = Callable[[Box], bool]


@dataclass(frozen=True)
class PlateRead:
    text: str
    confidences: tuple[float, ...]
    """One for each character."""
    line: Line
    likeness: float
    """How much it looks like a plate, whatever it says: 0 to 1."""

    @property
    def box(self) -> Box:
        return self.line.box

    @property
    def confidence(self) -> float:
        return (min(self.confidences) + sum(self.confidences) / len(self.confidences)) / 2

    @property
    def score(self) -> float:
        return self.confidence * self.likeness


class PlateReader:
    def __init__(self, finder: TextFinder, reader: TextReader) -> None:
        self._finder = finder
        self._reader = reader

    def on_vehicle(
        self, image: Image, box: Box, side_px: int, wanted: Wanted, hint: Line | None = None
    ) -> list[PlateRead]:
        """What may be the vehicle's plate, best first. It tries `hint` first, and stops at a good one."""
        left, top, right, bottom = box
        margin = 0.03 * (right - left)

        def lines() -> Iterator[Line]:
            if hint and wanted(hint.box):
                yield hint
            found = self._rough_lines(
                image, (left - margin, top, right + margin, bottom + margin), side_px, wanted
            )
            yield from sorted(found, key=lambda line: -_promise(line, box))[:_MAX_LINES]

        plates: list[PlateRead] = []
        for line in lines():
            if plate := self.read_line(image, line):
                plates.append(replace(plate, likeness=plate.likeness * _place(plate.box, box)))
                if plates[-1].score >= GOOD_SCORE:
                    break
        return distinct([plate for plate in plates if wanted(plate.box)])

    def anywhere(self, image: Image, side_px: int) -> list[PlateRead]:
        lines = self._rough_lines(image, (0, 0, image.shape[1], image.shape[0]), side_px, lambda _: True)
        tallest = sorted(lines, key=lambda line: -line.height * line.strength)[: 2 * _MAX_LINES]
        return distinct([plate for line in tallest if (plate := self.read_line(image, line))])

    def read_line(self, image: Image, rough: Line) -> PlateRead | None:
        close = CloseUp.of(image, rough, self._finder)
        if max(rough.strength, close.line.strength) < _MIN_STRENGTH:
            return None
        line, tight = close.line, tighten(close.pixels, close.line)
        if line.width > _MAX_ASPECT * line.height:
            return None
        reading = self._read(close.pixels, line, tight)
        for other in close.others:
            upper, lower = sorted((line, other), key=lambda row: row.centre[1])
            if len(reading.text) <= 5 and is_under(upper, lower):
                second = self._read(close.pixels, other, tighten(close.pixels, other))
                if 1 <= len(second.text) <= 5:
                    reading = reading + second if upper is line else second + reading
                    line, tight = Line.around(np.vstack([upper.corners, lower.corners])), None
                    break
        alike = is_worded_as_plate(reading) and likeness(reading, Panel.of(close.pixels, line, tight))
        return PlateRead(reading.text, reading.confidences, close.to_picture(line), alike) if alike else None

    def _rough_lines(self, image: Image, region: Box, side_px: int, wanted: Wanted) -> list[Line]:
        """The region is searched at the area of a square `side_px` wide."""
        scale = min(side_px / np.sqrt(max(areas(as_boxes(region))[0], 1)), _MAX_ZOOM)
        lines = [
            line
            for line in self._finder.find(image, region, scale, _ROUGH_THRESHOLDS)
            if _could_be_plate(line)
        ]
        return [a for a in lines if wanted(a.box) and not any(is_small_print(a, b) for b in lines)]

    def _read(self, pixels: Image, line: Line, tight: Line | None) -> Reading:
        """Unless the first reading is clear, the line is cut in other ways too, and the readings vote."""
        tight = tight or replace(line, height=0.75 * line.height)
        (first,) = self._reader.read(pixels, [tight])
        if not first.text or (min(first.confidences) >= _CLEAR and len(first.text) > 5):
            return first
        cuts = [
            replace(tight, height=1.25 * tight.height),
            replace(line, width=line.width + 0.4 * line.height),
        ]
        readings = [reading for reading in (first, *self._reader.read(pixels, cuts)) if reading.text]
        verdict = vote([Ballot(reading.text, reading.confidences) for reading in readings])
        return Reading(
            verdict.text, verdict.shares, next((r for r in readings if r.text == verdict.text), first).raw
        )


def can_show_plate(found: Detection) -> bool:
    least_px = _MIN_MOTORCYCLE_WIDTH_PX if found.label == "motorcycle" else _MIN_CAR_WIDTH_PX
    return is_vehicle(found.label) and found.box[2] - found.box[0] >= least_px


def distinct(plates: Sequence[PlateRead]) -> list[PlateRead]:
    """Those that score well enough, best first, and only the best of those that overlap."""
    kept: list[PlateRead] = []
    for plate in sorted(plates, key=lambda plate: -plate.score):
        box, others = as_boxes(plate.box), as_boxes([other.box for other in kept])
        overlaps = intersections(box, others)[0] > 0.3 * np.minimum(areas(box), areas(others))
        if plate.score >= MIN_SCORE and not overlaps.any():
            kept.append(plate)
    return kept


def _could_be_plate(line: Line) -> bool:
    large = line.width >= _MIN_LINE_WIDTH_PX and line.height >= _MIN_LINE_HEIGHT_PX
    return large and 0.9 < line.width / line.height < _MAX_ASPECT and abs(line.along[1]) < _MAX_SLANT


def _promise(line: Line, vehicle: Box) -> float:
    """Tall, clear text comes first, unless it is too long or wide for a plate, as on a lettered van."""
    shape = np.interp(line.width / line.height, (5.5, 7), (1, 0.4))
    share = np.interp(line.width / (vehicle[2] - vehicle[0]), (0.35, 0.5), (1, 0.5))
    return float(_place(line.box, vehicle) * line.height * line.strength**0.5 * shape * share)


def _place(plate: Box, vehicle: Box) -> float:
    """From 0 to 1. Plates are rarely near the roof, where destination boards and taxi signs are."""
    height = ((plate[1] + plate[3]) / 2 - vehicle[1]) / (vehicle[3] - vehicle[1])
    return float(np.interp(height, (0.1, 0.33), (0.3, 1)))
