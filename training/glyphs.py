"""Characters as plates have them: strokes of even width, stamped by dies that no typeface matches."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

HEIGHT = 64
ROWS = 96  # With room for tails.
_TOP = (ROWS - HEIGHT) // 2

# Each character's variants. A stroke is a run of points, as x and y from 0 to 8; `~` rounds a corner.
_RING = "04 00~ 80~ 88~ 08~ 04"
_STROKES = {
    "0": (_RING,),
    "1": ("40 48", "22 50 58", "21 40 48,18 78", "20 50 58"),
    "2": (
        "02 00~ 80~ 83~ 06~ 08 88",
        "02 00~ 80~ 83~ 08 88",
        "01 00~ 80~ 84~ 04~ 08 88",
        "01 00~ 80~ 82~ 07 08 88",
    ),
    "3": ("01 00~ 80~ 84~ 34,34 84~ 88~ 08~ 07", "00 80 33 83~ 88~ 08~ 07"),
    "4": ("68 60 06 86", "40 06 86,63 68", "00 05 85,60 68"),
    "5": ("80 00 04 13 83~ 88~ 08~ 07", "70 00 03 83~ 88~ 08", "80 10 03 83~ 88~ 08~ 06"),
    "6": ("81 80~ 00~ 08~ 88~ 83~ 03", "60 03~ 08~ 88~ 83~ 13", "60 00~ 08~ 88~ 84~ 04"),
    "7": ("00 80 28", "01 00 80 38", "00 80 44~ 38"),
    "8": ("44 04~ 00~ 80~ 84~ 44,44 04~ 08~ 88~ 84~ 44", "44 14~ 10~ 70~ 74~ 44,44 04~ 08~ 88~ 84~ 44"),
    "9": ("07 08~ 88~ 80~ 00~ 05~ 85", "28 85~ 80~ 00~ 05~ 75", "28 88~ 80~ 00~ 04~ 84"),
    "A": ("08 40 88,16 76", "08 30 50 88,16 76", "08 00~ 80~ 88,05 85"),
    "B": ("00 08,00 80~ 84~ 04,04 84~ 88~ 08", "10 18,00 80~ 84~ 14,14 84~ 88~ 08"),
    "C": ("82 80~ 00~ 08~ 88~ 86", "81 80~ 00~ 08~ 88~ 87", "80 00~ 08~ 88"),
    "D": ("00 08,00 80~ 88~ 08", "00 08,00 80~ 88~ 08", "20 28,00 80~ 88~ 08"),
    "E": ("80 00 08 88,04 64",),
    "F": ("80 00 08,04 64",),
    "G": ("82 80~ 00~ 08~ 88~ 84 44", "81 80~ 00~ 08~ 88 84 54"),
    "H": ("00 08,80 88,04 84",),
    "I": ("40 48", "40 48,20 60,28 68", "40 48,10 70,18 78"),
    "J": ("80 88~ 08~ 06", "80 88~ 08~ 05", "30 80 88~ 08~ 07"),
    "K": ("00 08,80 05,33 88", "00 08,70 14 88"),
    "L": ("00 08 88",),
    "M": ("08 00 45 80 88", "08 00 44 80 88", "08 00 47 80 88"),
    "N": ("08 00 88 80",),
    "O": (_RING,),
    "P": ("08 00 80~ 84~ 04", "08 00 80~ 85~ 05"),
    "Q": (f"{_RING},46 88", f"{_RING},45 88", f"{_RING},46 79", "04 00~ 70~ 78~ 08~ 04,46 88"),
    "R": ("08 00 80~ 84~ 04,44 88", "08 00 80~ 84~ 04,34 78"),
    "S": ("82 80~ 00~ 03~ 85~ 88~ 08~ 06", "81 80~ 00~ 04~ 84~ 88~ 08~ 07"),
    "T": ("00 80,40 48",),
    "U": ("00 08~ 88~ 80",),
    "V": ("00 48 80", "00 03 48 83 80"),
    "W": ("00 28 42 68 80", "00 08 44 88 80", "00 18 43 78 80", "00 28 40 68 80"),
    "X": ("00 88,80 08",),
    "Y": ("00 44 80,44 48", "00 45 80,45 48"),
    "Z": ("00 80 08 88", "00 80 81 07 08 88"),
}


class Die:
    """One random style of stamped characters."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._width, self._stroke = int(rng.integers(24, 40)), int(rng.integers(5, 11))
        self._radius = rng.uniform(0.3, 0.6) * self._width

    def glyph(self, character: str) -> np.ndarray:
        """(ROWS, columns) ink from 0 to 255."""
        ink = np.zeros((ROWS, self._width + 2), np.uint8)
        size = np.array([self._width, HEIGHT]) - self._stroke
        for stroke in self._rng.choice(_STROKES[character]).split(","):
            marks = stroke.split()
            points = np.array([[int(mark[0]), int(mark[1])] for mark in marks]) * size / 8
            path = [
                self._bend(*points[at - 1 : at + 2]) if "~" in mark else points[at : at + 1]
                for at, mark in enumerate(marks)
            ]
            placed = (np.vstack(path) + self._stroke / 2 + (0, _TOP)) * 8
            cv2.polylines(ink, [placed.astype(np.int32)], False, 255, self._stroke - 1, cv2.LINE_AA, 3)
        return ink

    def _bend(self, before: np.ndarray, corner: np.ndarray, after: np.ndarray) -> np.ndarray:
        start, end = (
            corner + step * min(self._radius / np.hypot(*step), 0.55)
            for step in (before - corner, after - corner)
        )
        share = np.linspace(0, 1, 6)[:, None]
        return np.asarray((1 - share) ** 2 * start + 2 * share * (1 - share) * corner + share**2 * end)


class Typeface:
    def __init__(self, path: Path) -> None:
        _, top, _, bottom = ImageFont.truetype(path, 100).getbbox("H")
        self._font = ImageFont.truetype(path, 100 * HEIGHT / (bottom - top))
        self._glyphs: dict[str, np.ndarray] = {}

    def glyph(self, character: str) -> np.ndarray:
        if character not in self._glyphs:
            left, _, right, _ = self._font.getbbox(character)
            ink = Image.new("L", (max(int(right - left), 1), ROWS))
            ImageDraw.Draw(ink).text((-left, _TOP + HEIGHT), character, 255, self._font, anchor="ls")
            self._glyphs[character] = np.array(ink)
        return self._glyphs[character]
