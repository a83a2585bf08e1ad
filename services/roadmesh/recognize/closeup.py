"""A levelled picture of one suspected plate, at the size and contrast that the text models read best."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from roadmesh.domain.boxes import Floats, Image
from roadmesh.inference.text import Line, TextFinder
from roadmesh.recognize.crops import levelled
from roadmesh.recognize.levels import percentiles
from roadmesh.recognize.lines import block_of, join_pieces, rows_with

_COLUMNS, _ROWS = 256, 128
_TEXT_SHARE = 0.56  # Of the width.
_EDGE_PX = 34  # Text that comes this near a side may go on beyond it.
_MAX_GAIN = 6
_THRESHOLD = 0.25
_SAME_PAPER = 70
_END_MARGIN, _REACH = 0.2, 0.3


@dataclass(frozen=True)
class CloseUp:
    pixels: Image
    window: Line
    """What it shows of the full picture."""
    line: Line
    """The main line of text, in its own pixels."""
    others: list[Line]

    @classmethod
    def of(cls, image: Image, rough: Line, finder: TextFinder) -> "CloseUp":
        """A rough line can be a part of the plate, or far too large. If so, it is framed again."""
        close = cls._framed(image, rough, finder)
        if not close.line.strength:
            wider = cls._framed(image, replace(rough, width=1.7 * _span(rough)), finder)
            close = wider if wider.line.strength else close
        elif not 0.36 < _span(close.block) / _COLUMNS < 0.75:
            close = cls._framed(image, close.to_picture(close.block), finder)
        if close.line.strength and not close.shows_both_ends:
            whole = cls._framed(image, close.to_picture(close.block), finder)
            close = whole if whole.line.strength else close
        if len(close.rows) == 2 and close.block.width < close.block.height:  # There may be a third.
            room = replace(close.block, height=1.4 * close.block.height)
            close = max(close, cls._framed(image, close.to_picture(room), finder), key=lambda c: len(c.rows))
        return close

    @cached_property
    def rows(self) -> list[Line]:
        """The main line, and those above and below it on the same paper."""
        return rows_with(self.line, [line for line in self.others if self._shares_paper(line)])

    @property
    def block(self) -> Line:
        return block_of(self.rows)

    @property
    def shows_both_ends(self) -> bool:
        left, _, right, _ = self.line.box
        return left > _EDGE_PX and right < _COLUMNS - _EDGE_PX

    @classmethod
    def _framed(cls, image: Image, rough: Line, finder: TextFinder) -> "CloseUp":
        width = _span(rough) / _TEXT_SHARE
        window = replace(rough, width=width, height=width * _ROWS / _COLUMNS)
        pixels = cv2.resize(levelled(image, window, _ROWS), (_COLUMNS, _ROWS))
        pixels = stretch_contrast(pixels, pixels[_ROWS // 3 : -_ROWS // 3, _COLUMNS // 4 : -_COLUMNS // 4])
        centre, zoom = np.array([_COLUMNS, _ROWS]) / 2, _COLUMNS / width
        lines = join_pieces(finder.find(pixels, (0, 0, _COLUMNS, _ROWS), 1, [_THRESHOLD]))
        central = [line for line in lines if (np.abs(line.centre - centre) < centre / 2).all()]
        fallback = Line(centre, np.array([1.0, 0.0]), rough.width * zoom, rough.height * zoom, 0)
        main = max(central, key=lambda line: line.height * line.width**0.5, default=fallback)
        return cls(pixels, window, main, [line for line in lines if line is not main])

    def _shares_paper(self, other: Line) -> bool:
        own, theirs = (np.median(line.cut(self.pixels, 12), axis=(0, 1)) for line in (self.line, other))
        return bool(np.abs(own - theirs).max() < _SAME_PAPER)

    def to_picture(self, line: Line) -> Line:
        axes, zoom = np.array([self.window.along, self.window.across]), self.window.width / _COLUMNS
        centre = self.window.corners[0] + zoom * line.centre @ axes
        return Line(centre, line.along @ axes, line.width * zoom, line.height * zoom)


def _span(line: Line) -> float:
    """The width that the line takes up. A tall one needs room above and below."""
    return max(line.width, 1.8 * line.height)


def tighten(pixels: Image, line: Line) -> Line | None:
    """Fits the line to its dark characters. On a small plate the finder marks the frame too."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    ink, paper = percentiles(line.cut(grey, 24)[6:18], (8, 85))
    characters = max(
        (_characters(grey < ink + level * (paper - ink), line) for level in (0.35, 0.5, 0.65)), key=len
    )
    if len(characters) < 3:
        return None
    height = float(np.median(characters[:, 3]))
    x, y = (characters[:, :2] + characters[:, 2:] / 2).T
    slope = np.polyfit(x, y, 1)[0] if np.ptp(x) > 2 * height else line.along[1] / line.along[0]
    # The finder can leave out a thin character at either end.
    left = min(line.centre[0] - line.width / 2, characters[:, 0].min() - _END_MARGIN * height)
    right = max(
        line.centre[0] + line.width / 2, (characters[:, 0] + characters[:, 2]).max() + _END_MARGIN * height
    )
    centre = np.array([(left + right) / 2, y.mean() + slope * ((left + right) / 2 - x.mean())])
    return Line(centre, np.array([1, slope]) / np.hypot(1, slope), right - left, 1.45 * height)


def _characters(ink: Image, line: Line) -> Floats:
    """(N, 4) xywh of the upright marks of one height along the line."""
    _, _, counted, centres = cv2.connectedComponentsWithStats(ink.astype(np.uint8), connectivity=4)
    stats = counted.astype(np.float64)
    width, height, offset = stats[:, 2], stats[:, 3], centres - line.centre
    on_line = (np.abs(offset @ line.along) < line.width / 2 + _REACH * line.height) & (
        np.abs(offset @ line.across) < 0.3 * line.height
    )
    marks: Floats = stats[
        on_line & (height > line.height / 4) & (height < line.height) & (width < 1.1 * height), :4
    ]
    return marks[np.abs(marks[:, 3] / np.median(marks[:, 3]) - 1) < 0.18] if len(marks) else marks


def stretch_contrast(pixels: Image, sample: Image) -> Image:
    """Spreads the sample's levels over most of the range, for plates in shade or at dusk."""
    dark, light = percentiles(sample, (2, 98))
    gain = min(200 / max(light - dark, 1), _MAX_GAIN)
    return cv2.LUT(pixels, ((np.arange(256) - dark) * gain + 25).clip(0, 255).astype(np.uint8))
