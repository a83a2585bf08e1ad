"""Finds and reads plates in a part of one picture."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roadmesh.domain.boxes import Box, Detection, Image, areas, as_boxes, overlapping
from roadmesh.domain.labels import is_vehicle
from roadmesh.inference.text import Line, TextFinder, TextReader
from roadmesh.recognize.caption import Typeset, is_in_margin
from roadmesh.recognize.closeup import CloseUp
from roadmesh.recognize.lines import block_of, is_small_print, rows_with
from roadmesh.recognize.panel import Panel, aloneness
from roadmesh.recognize.spelling import spell
from roadmesh.recognize.wording import (
    SHORT,
    is_worded_as_caption,
    is_worded_as_plate,
    likeness,
)

MIN_SCORE = 0.35
GOOD_SCORE = 0.7
VEHICLE_SIDES_PX = (320, 512)
"""A vehicle is searched at the first size. The second finds a plate that is small beside its vehicle."""
# A plate under about 40 pixels wide cannot be read.
_MIN_CAR_WIDTH_PX, _MIN_MOTORCYCLE_WIDTH_PX = 120, 60
_MIN_LINE_WIDTH_PX, _MIN_LINE_HEIGHT_PX = 20, 7
_SHORT_ASPECT, _MAX_ASPECT = 2.8, 9
_MAX_SLANT = 0.7  # Sine of the angle.
_MIN_STRENGTH = 0.3
_MAX_LINES = 5
_MAX_ZOOM = 2.5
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
    like_caption: bool = False
    """The camera may have burnt it in. Only its moving can show that it did not."""

    @property
    def ends_search(self) -> bool:
        return self.score >= GOOD_SCORE and not self.like_caption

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
                if plates[-1].ends_search:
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
        if close.line.width > _MAX_ASPECT * close.line.height:
            return None
        spelt = spell(self._reader, close)
        reading = spelt.reading
        if not is_worded_as_plate(reading):
            return None
        placed = close.to_picture(spelt.line)
        typeset = Typeset.of(image, placed, len(reading.text))
        if typeset.is_white and is_worded_as_caption(reading, typeset.on_black):
            return None
        panel = Panel.of(close.pixels, spelt.line, spelt.tight)
        if typeset.is_white:
            panel = replace(panel, light_ink=True, patch=0)
        elif len(reading.text) <= SHORT and not panel.light_ink:
            panel = replace(panel, alone=aloneness(image, placed))
        like_caption = typeset.on_black or (typeset.is_white and is_in_margin(placed.box, image))
        alike = likeness(reading, panel)
        return PlateRead(reading.text, reading.confidences, placed, alike, like_caption) if alike else None

    def _rough_lines(self, image: Image, region: Box, side_px: int, wanted: Wanted) -> list[Line]:
        """The region is searched at the area of a square `side_px` wide."""
        scale = min(side_px / np.sqrt(max(areas(as_boxes(region))[0], 1)), _MAX_ZOOM)
        found = self._finder.find(image, region, scale, _ROUGH_THRESHOLDS)
        lines = [line for line in found if _could_be_plate(line)]
        clear = [line for line in found if line.strength >= _MIN_STRENGTH]
        blocks: list[Line] = []
        for line in lines:
            if wanted(line.box) and not any(is_small_print(line, other) for other in lines):
                # The close-up of a short row would not show the others.
                block = block_of(rows_with(line, clear)) if line.width < _SHORT_ASPECT * line.height else line
                if not any(block.box == other.box for other in blocks):
                    blocks.append(block)
        return blocks


def can_show_plate(found: Detection) -> bool:
    least_px = _MIN_MOTORCYCLE_WIDTH_PX if found.label == "motorcycle" else _MIN_CAR_WIDTH_PX
    return is_vehicle(found.label) and found.box[2] - found.box[0] >= least_px


def distinct(plates: Sequence[PlateRead]) -> list[PlateRead]:
    """Those that score well enough, best first, and only the best of those that overlap."""
    kept: list[PlateRead] = []
    for plate in sorted(plates, key=lambda plate: (plate.like_caption, -plate.score)):
        box, others = as_boxes(plate.box), as_boxes([other.box for other in kept])
        overlaps = overlapping(box, others, 0.3)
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
