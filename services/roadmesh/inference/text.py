"""PP-OCR's two steps: finding lines of text in a picture, and reading one line."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from roadmesh.domain.boxes import Box, Floats, Image
from roadmesh.domain.plates import plate_key
from roadmesh.inference import meters
from roadmesh.inference.network import Network
from roadmesh.inference.plate_head import ALPHABET, PlateHead

_GROWTH = 1.6
_DIM, _MAX_GAIN = 128, 6
_PIXEL_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_LINE_HEIGHT = 48
# OpenVINO keeps kernels for every input size that it has seen, so sizes come in a few steps.
_PICTURE_STEP, _LINE_STEP, _LONGEST_LINE = 64, 32, 384


@dataclass(frozen=True)
class Line:
    """A turned rectangle around a line of text."""

    centre: Floats
    along: Floats
    """The unit vector in the direction of reading."""
    width: float
    height: float
    strength: float = 1.0
    """How sure the finder is that it is text."""

    @property
    def across(self) -> Floats:
        return np.array([-self.along[1], self.along[0]])

    @property
    def corners(self) -> Floats:
        """(4, 2), clockwise from the top left."""
        signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        axes = np.array([self.along * self.width, self.across * self.height])
        corners: Floats = self.centre + signs @ axes / 2
        return corners

    @property
    def box(self) -> Box:
        (left, top), (right, bottom) = self.corners.min(axis=0).tolist(), self.corners.max(axis=0).tolist()
        return left, top, right, bottom

    @classmethod
    def around(cls, points: Floats) -> "Line":
        """The smallest one that holds (N, 2) points, read along its more level side."""
        centre, (width, height), angle_deg = cv2.minAreaRect(points.astype(np.float32))
        turns = round(angle_deg / 90)
        if turns % 2:
            width, height = height, width
        angle = np.radians(angle_deg - 90 * turns)
        return cls(np.array(centre), np.array([np.cos(angle), np.sin(angle)]), width, height)

    def cut(self, image: Image, height: int) -> Image:
        """The line, levelled and scaled to `height`."""
        # Cut at about full size first: a warp that shrinks would alias.
        rows = max(height, round(self.height))
        step = self.height / rows
        to_image = np.column_stack([self.along * step, self.across * step, self.corners[0]])
        size = (max(1, round(self.width / step)), rows)
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC
        level = cv2.warpAffine(image, to_image, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return cv2.resize(level, (max(1, size[0] * height // rows), height), interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class Reading:
    text: str
    """Letters of ALPHABET and digits."""
    confidences: tuple[float, ...]
    """One for each character."""
    raw: str
    """As written, with small letters, spaces and punctuation."""

    def __add__(self, other: "Reading") -> "Reading":
        return Reading(
            self.text + other.text, self.confidences + other.confidences, f"{self.raw} {other.raw}"
        )


class TextFinder:
    def __init__(self, network: Network) -> None:
        self.network = network

    def find(self, image: Image, region: Box, scale: float, thresholds: Sequence[float]) -> list[Line]:
        """The lines in a region, which is looked at `scale` times its size. In the image's pixels.

        Each threshold after the first adds only the faint lines that touch no line found before.
        """
        left, top, right, bottom = (round(edge) for edge in region)
        part = image[max(top, 0) : bottom, max(left, 0) : right]
        size = np.array([part.shape[1], part.shape[0]])
        if not size.all():
            return []
        columns, rows = (np.maximum(np.round(size * scale / _PICTURE_STEP), 1) * _PICTURE_STEP).astype(int)
        method = cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR
        scaled = cv2.resize(part, (columns, rows), interpolation=method)
        if (brightest := int(scaled.max())) < _DIM:  # The finder overlooks text in a dark picture.
            scaled = cv2.convertScaleAbs(scaled, alpha=min(255 / max(brightest, 1), _MAX_GAIN))
        ((ink,),) = meters.FINDER.run(self.network, [scaled])
        lines, stronger = [], np.inf
        for threshold in thresholds:
            mask = (ink[0] > threshold).astype(np.uint8)
            for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
                x, y, width, height = cv2.boundingRect(contour)
                peak = float(ink[0, y : y + height, x : x + width].max())
                if min(width, height) >= 2 and 1.5 * threshold < peak <= stronger:
                    corners = (contour + _PIXEL_CORNERS).reshape(-1, 2)
                    lines.append(_grown(corners * size / (columns, rows) + (max(left, 0), max(top, 0)), peak))
            stronger = 1.5 * threshold
        return lines


def _grown(points: Floats, strength: float) -> Line:
    """The network marks a shrunken core of each line. This adds the margin that it was trained to leave."""
    core = Line.around(points)
    margin = _GROWTH * core.width * core.height / (core.width + core.height)
    return Line(core.centre, core.along, core.width + margin, core.height + margin, strength)


def strip_of(image: Image, line: Line) -> Image:
    """The line as the reader takes it."""
    strip = line.cut(image, _LINE_HEIGHT)
    columns = min(-(-strip.shape[1] // _LINE_STEP) * _LINE_STEP, _LONGEST_LINE)
    return cv2.resize(strip, (columns, _LINE_HEIGHT))


class TextReader:
    def __init__(self, network: Network, characters: Sequence[str]) -> None:
        self.network = network
        self._head = PlateHead()
        self._characters = ["", *filter(None, characters), " "]
        self._columns = [
            i for i, c in enumerate(self._characters) if len(c.upper()) == 1 and c.upper() in ALPHABET
        ]
        # Adds the scores of a letter's two cases.
        self._fold = np.array(
            [[self._characters[i].upper() == c for c in ALPHABET] for i in self._columns], np.float32
        )

    def read(self, image: Image, lines: Sequence[Line]) -> list[Reading]:
        strips = [strip_of(image, line) for line in lines]
        return [self._decode(*outputs) for outputs in meters.READER.run(self.network, strips)]

    def letters(self, scores: Floats) -> Floats:
        """From (T, classes) to (T, ALPHABET). Every other class counts as a blank."""
        return scores[:, self._columns] @ self._fold

    def _decode(self, scores: Floats, *features: Floats) -> Reading:
        """Greedy CTC."""
        letters = self._head.corrected(self.letters(scores), list(features))
        best = letters.argmax(axis=1)
        strength = letters.max(axis=1)
        best[strength < 1 - letters.sum(axis=1)] = -1
        text, confidences = "", []
        for start, end in _runs(best):
            if best[start] >= 0:
                peak = start + int(strength[start:end].argmax())
                text += ALPHABET[best[start]]
                confidences.append(min(float(letters[peak] @ _ALIKE[best[start]]), 1.0))
        written = scores.argmax(axis=1)
        raw = "".join(self._characters[written[start]] for start, _ in _runs(written))
        return Reading(text, tuple(confidences), raw)


# Plates make no difference between O and 0, or I and 1, so doubt between them is no doubt.
_ALIKE = np.array([[plate_key(a) == plate_key(b) for a in ALPHABET] for b in ALPHABET], np.float32)


def _runs(values: Floats) -> list[tuple[int, int]]:
    return list(pairwise([0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]))
