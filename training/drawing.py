"""Random plates as the text reader is given them: framed, blurred, shrunk, compressed and loosely cut."""

import string
from collections.abc import Sequence

import cv2
import numpy as np

from roadmesh.inference.text import Line, strip_of
from roadmesh.recognize.closeup import stretch_contrast
from training.glyphs import HEIGHT, ROWS, Die, Typeface

_CANVAS_ROWS, _MIDDLE = 224, 112
_SIDE = 110
_Colour = tuple[float, ...]


class Draughtsman:
    def __init__(self, typefaces: Sequence[Typeface], seed: int) -> None:
        self._typefaces, self._rng = typefaces, np.random.default_rng(seed)

    def sample(self) -> tuple[np.ndarray, str]:
        """A strip for the reader, and its text."""
        text, ink, spaces = self._number()
        plate, margins = self._plate(ink, spaces)
        picture, scale = self._photographed(plate)
        return self._cut(picture, scale, ink.shape[1], margins), text

    def _number(self) -> tuple[str, np.ndarray, list[tuple[int, int]]]:
        """The text, its ink, and where it leaves room for an emblem. It follows no national format."""
        rng = self._rng
        face = Die(rng) if self._chance(0.55) else self._typefaces[int(rng.integers(len(self._typefaces)))]
        length = rng.choice([2, 3, 4, 5, 6, 7, 8, 9], p=[0.02, 0.04, 0.05, 0.08, 0.3, 0.42, 0.07, 0.02])
        text, is_digit = "", self._chance(0.4)
        for _ in range(length):
            text += rng.choice(list(string.digits if is_digit else string.ascii_uppercase))
            is_digit ^= self._chance(0.36)
        glyphs = [face.glyph(character) for character in text]
        # Narrow as in America, or wide as in Europe.
        width = rng.uniform(22, 33) if self._chance(0.65) else rng.uniform(33, 48)
        squeeze, gap = width / face.glyph("H").shape[1], rng.uniform(2, 10)
        breaks = set(
            rng.choice([0, length, *range(2, length - 1), length // 2, length // 2], rng.integers(3))
        )
        pieces, spaces = list[np.ndarray](), []
        for at in range(length + 1):
            if at in breaks:
                room = int(width * rng.uniform(0.45, 1.4))
                spaces.append((sum(piece.shape[1] for piece in pieces), room))
                pieces.append(np.zeros((ROWS, room), np.uint8))
            if at < length:
                columns = max(round(glyphs[at].shape[1] * squeeze), 2)
                pad = round(gap / 2 + max(width - columns, 0) * 0.3)
                glyph = cv2.resize(glyphs[at], (columns, ROWS), interpolation=cv2.INTER_AREA)
                pieces.append(np.pad(glyph, ((0, 0), (pad, pad))))
        return text, np.hstack(pieces), spaces

    def _plate(self, ink: np.ndarray, spaces: Sequence[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
        """The plate on its vehicle, and its margins left and right of the number."""
        rng = self._rng
        paper, pen = self._colour(170, 255, 22), self._colour(0, 70, 40)
        if self._chance(0.12):
            paper = (rng.uniform(0, 90), rng.uniform(160, 220), 240)
        if self._chance(0.1):
            paper, pen = pen, paper
        columns = ink.shape[1] + 2 * _SIDE
        canvas = self._clouds((columns, _CANVAS_ROWS), self._colour(0, 240, 25), 35)
        margins = rng.integers(3, 24, 2)
        has_band = self._chance(0.2)
        margins[0] += 30 * has_band
        left, right = _SIDE - int(margins[0]), columns - _SIDE + int(margins[1])
        top, bottom = _MIDDLE - int(rng.integers(39, 76)), _MIDDLE + int(rng.integers(39, 68))
        frame = self._colour(0, 60, 10) if self._chance(0.6) else self._colour(60, 255, 10)
        for out in rng.integers(10, 60, rng.integers(3)).tolist():  # The recess that it sits in.
            corners = (left - out, top - out // 2), (right + out, bottom + out // 2)
            cv2.rectangle(canvas, *corners, self._colour(0, 255, 10), int(rng.integers(2, 16)))
        cv2.rectangle(canvas, (left, top), (right, bottom), frame, int(rng.integers(2, 24)))
        canvas[top:bottom, left:right] = self._clouds((right - left, bottom - top), paper, rng.uniform(0, 25))
        if self._chance(0.4):
            cv2.rectangle(canvas, (left + 1, top + 2), (right - 1, bottom - 2), pen, int(rng.integers(1, 4)))
        if has_band:
            canvas[top:bottom, left : left + 28] = (rng.uniform(110, 220), rng.uniform(30, 110), 20)
            self._small_print(canvas, left + 3, _MIDDLE + 30, 2, 0.55, (235, 235, 235))
        if self._chance(0.3):  # A picture behind the number.
            faint = canvas.copy()
            self._emblem(faint, columns // 2 + int(rng.integers(-40, 40)), 45, 40)
            canvas = cv2.addWeighted(canvas, 0.7, faint, 0.3, 0)
        self._trim(canvas, (left, top, right, bottom), frame)
        for start, room in spaces:
            self._fill(canvas, _SIDE + start + room // 2, room // 2 - 1, pen)
        behind = canvas[_MIDDLE - ROWS // 2 : _MIDDLE + ROWS // 2, _SIDE:-_SIDE]
        if self._chance(0.3):  # Stamped characters have a lit edge, or a shadow.
            edge = np.roll(ink, rng.integers(-2, 3, 2), (0, 1))[..., None] / np.float32(400)
            behind[:] = behind + edge * (np.float32(rng.choice([30, 255])) - behind)
        wear = self._clouds(ink.shape[::-1], (235,) * 3, rng.uniform(0, 45))[..., :1] / np.float32(255)
        if self._chance(0.15):  # Paint flakes off.
            flakes = cv2.resize(rng.normal(0, 1, (ROWS // 4, ink.shape[1] // 4)), ink.shape[::-1])
            wear = wear * (flakes[..., None] < rng.uniform(0.4, 1.3))
        behind[:] = behind + ink[..., None] / np.float32(255) * wear * (np.array(pen, np.float32) - behind)
        if self._chance(0.12):  # A dealer's frame hides the feet of the characters.
            y = _MIDDLE + int(rng.integers(27, 33))
            cv2.rectangle(canvas, (left, y), (right, y + 26), frame, -1)
            self._small_print(canvas, left + 10, y + 20, (right - left) // 19, 0.9, (255 - frame[0],) * 3)
        return canvas, margins

    def _trim(self, canvas: np.ndarray, plate: tuple[int, int, int, int], frame: _Colour) -> None:
        """A state's name, a dealer's frame, stickers and bolts."""
        rng, (left, top, right, bottom) = self._rng, plate
        for near, far in (
            (_MIDDLE - int(rng.integers(33, 42)), top),
            (_MIDDLE + int(rng.integers(32, 42)), bottom),
        ):
            colour = self._colour(0, 140, 60)
            if self._chance(0.35):
                cv2.rectangle(canvas, (left, near), (right, far), frame, -1)
                colour = (255 - frame[0],) * 3
            if abs(far - near) > 12 and self._chance(0.8):
                x = left + int(rng.integers(5, 60))
                letters = max((right - 2 * x + left) // 17, 1)
                self._small_print(canvas, x, near - 1 if far < near else near + 19, letters, 0.8, colour)
            for x in (left + 4, right - 38):
                if abs(far - near) > 20 and self._chance(0.3):
                    cv2.rectangle(
                        canvas, (x, near), (x + 34, (near + 3 * far) // 4), self._colour(60, 220, 80), -1
                    )
        for _ in range(rng.integers(4)):
            place = (
                int(rng.integers(left, right)),
                _MIDDLE + int(rng.choice([-1, 1]) * rng.integers(28, 48)),
            )
            cv2.circle(canvas, place, int(rng.integers(2, 7)), self._colour(0, 200, 10), -1)

    def _fill(self, canvas: np.ndarray, x: int, reach: int, pen: _Colour) -> None:
        """What stands between groups: nothing, a dash or dot, stacked letters, seals or an emblem."""
        rng, kind = self._rng, self._rng.random()
        if kind < 0.14:
            half = min(int(rng.integers(3, 10)), reach)
            cv2.rectangle(canvas, (x - half, _MIDDLE - 3), (x + half, _MIDDLE + 3), pen, -1)
        elif kind < 0.26:
            count = int(rng.integers(2, 4))
            for row in range(1, count + 1):
                self._small_print(canvas, x - 8, _MIDDLE - 35 + row * 66 // count, 1, 2.1 / count, pen)
        elif kind < 0.34:
            for y in (_MIDDLE - 17, _MIDDLE + 17):
                cv2.circle(canvas, (x, y), min(reach, 15), self._colour(70, 210, 60), -1)
        elif kind < 0.75:
            self._emblem(canvas, x, reach, int(rng.integers(8, 25)))

    def _emblem(self, canvas: np.ndarray, x: int, reach: int, half_height: int) -> None:
        rng = self._rng
        is_sticker = self._chance(0.45)
        for size in (1, 0.7, 0.5)[: rng.integers(1, 4)]:
            angles = np.pi * np.arange(1, 8, 2) / 4 if is_sticker else np.sort(rng.uniform(0, 2 * np.pi, 9))
            radii = size * (1.3 if is_sticker else rng.uniform(0.55, 1.1, 9))
            points = np.column_stack([np.cos(angles) * radii * reach, np.sin(angles) * radii * half_height])
            cv2.fillPoly(canvas, [(np.add(points, (x, _MIDDLE))).astype(np.int32)], self._colour(20, 200, 80))

    def _small_print(
        self, canvas: np.ndarray, x: int, y: int, count: int, size: float, colour: _Colour
    ) -> None:
        words = "".join(self._rng.choice(list(string.ascii_uppercase), count))
        cv2.putText(canvas, words, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 2)

    def _photographed(self, plate: np.ndarray) -> tuple[np.ndarray, float]:
        rng = self._rng
        rows, columns, _ = plate.shape
        slant, tilt = rng.normal(0, 0.09), rng.normal(0, 0.012)
        warp = np.array([[1, slant, -slant * rows / 2], [tilt, 1, -tilt * columns / 2]])
        plate = cv2.warpAffine(plate, warp, (columns, rows), borderMode=cv2.BORDER_REPLICATE)
        if self._chance(0.25):  # The shadow of the boot's lip.
            shaded = plate[: int(rng.integers(70, 130))]
            shaded[:] = cv2.convertScaleAbs(shaded, alpha=rng.uniform(0.4, 0.85))
        height_px = np.exp(rng.uniform(np.log(9.5), np.log(36)))
        scale = height_px / HEIGHT
        small: np.ndarray = cv2.resize(plate, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(
            np.float32
        )
        small = cv2.GaussianBlur(small, (0, 0), rng.uniform(0.2, 0.25 + height_px / 24))
        if self._chance(0.2):
            small = cv2.blur(small, (int(rng.integers(1, 2 + height_px / 7)), 1))
        if self._chance(0.5):  # Cameras sharpen.
            small += rng.uniform(0.3, 1.8) * (small - cv2.GaussianBlur(small, (0, 0), rng.uniform(0.8, 2)))
        gain = rng.uniform(0.15, 0.5) if self._chance(0.25) else rng.uniform(0.5, 1.2)
        small = (
            small * gain + rng.uniform(0, 30) + rng.normal(0, rng.uniform(0, 6) * gain, (*small.shape[:2], 1))
        )
        small = small.clip(0, 255).astype(np.uint8)
        if self._chance(0.12):
            small = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 96))])[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), scale

    def _cut(self, picture: np.ndarray, scale: float, width: int, margins: np.ndarray) -> np.ndarray:
        """The finder's line may end at the characters, or beyond the frame."""
        rng = self._rng
        left, right = rng.uniform(0, margins + rng.choice([6, 45]))
        height = HEIGHT * (rng.uniform(1.2, 1.85) if self._chance(0.8) else rng.uniform(1.85, 2.6))
        centre = np.array([_SIDE + (width + right - left) / 2, _MIDDLE + rng.normal(0, 0.035) * height])
        line = Line(
            centre * scale - 0.5, np.array([1.0, 0.0]), (width + left + right) * scale, height * scale
        )
        return strip_of(stretch_contrast(picture, line.cut(picture, 16)[3:13]), line)

    def _clouds(self, size: tuple[int, int], colour: _Colour, spread: float) -> np.ndarray:
        coarse = self._rng.normal(0, spread, (*self._rng.integers(2, 9, 2), 1)) + colour
        return np.asarray(cv2.resize(coarse.clip(0, 255).astype(np.uint8), size))

    def _colour(self, darkest: int, lightest: int, tint: int) -> _Colour:
        return tuple((self._rng.uniform(darkest, lightest) + self._rng.normal(0, tint / 1.5, 3)).clip(0, 255))

    def _chance(self, share: float) -> bool:
        return bool(self._rng.random() < share)
