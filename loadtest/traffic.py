"""Small drawn video in which a car is always in view, and each plate and its time are known."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from roadmesh.domain.boxes import Image

COLUMNS, ROWS = 480, 320
_CAR = (140, 110)
_CROSSING_S, _HEADWAY_S, _EMPTY_S = 4.5, 3.5, 3.0
_PLATE_MARGIN_PX = 16  # From the car's side.
_PAINTS = [(30, 30, 200), (40, 170, 40), (200, 60, 30), (30, 200, 220)]


@dataclass(frozen=True)
class Pass:
    plate: str
    start_s: float

    @property
    def legible_s(self) -> tuple[float, float]:
        """When the whole plate is in the picture."""
        s_per_px = _CROSSING_S / (COLUMNS + _CAR[0])
        first_px, last_px = _CAR[0] - _PLATE_MARGIN_PX, COLUMNS + _PLATE_MARGIN_PX
        return self.start_s + first_px * s_per_px, self.start_s + last_px * s_per_px


def passes(seconds: float, seed: str) -> list[Pass]:
    draw = random.Random(seed)

    def plate() -> str:
        letters, digits = draw.choices("ACEFHKLMNPRTUVX", k=3), draw.choices("2345679", k=4)
        return "".join(letters + digits)

    starts = np.arange(_EMPTY_S + draw.random(), seconds - _CROSSING_S - _EMPTY_S, _HEADWAY_S)
    return [Pass(plate(), float(start)) for start in starts]


def film(path: Path, cars: Sequence[Pass], seconds: float, fps: int) -> Path:
    """H.264 with a key frame every second."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"preset": "ultrafast", "crf": "23", "g": str(fps)})
        stream.width, stream.height = COLUMNS, ROWS
        for frame in _frames(cars, seconds, fps):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "bgr24")))
        container.mux(stream.encode())
    return path


def _frames(cars: Sequence[Pass], seconds: float, fps: int) -> Iterator[Image]:
    noise = np.random.default_rng(0).normal(110, 12, (ROWS // 16, COLUMNS // 16, 1)).repeat(3, axis=2)
    road = cv2.resize(noise, (COLUMNS, ROWS)).astype(np.uint8)
    pictures = [_car(car.plate, _PAINTS[index % len(_PAINTS)]) for index, car in enumerate(cars)]
    for number in range(round(seconds * fps)):
        frame = road.copy()
        for index, (car, picture) in enumerate(zip(cars, pictures, strict=True)):
            if 0 < (share := (number / fps - car.start_s) / _CROSSING_S) < 1:
                left, top = round(share * (COLUMNS + _CAR[0])) - _CAR[0], 20 + index % 2 * ROWS // 2
                shown = picture[:, max(-left, 0) : COLUMNS - left]
                frame[top : top + _CAR[1], max(left, 0) : max(left, 0) + shown.shape[1]] = shown
        yield frame


def _car(plate: str, paint: tuple[int, int, int]) -> Image:
    picture = Pillow.new("RGB", _CAR, paint)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((24, 10, _CAR[0] - 24, 42), (30, 30, 30))
    pen.rectangle((_PLATE_MARGIN_PX, 66, _CAR[0] - _PLATE_MARGIN_PX, 96), (240, 240, 240), (0, 0, 0), 2)
    pen.text((_CAR[0] / 2, 81), plate, (10, 10, 10), ImageFont.load_default(21), "mm", stroke_width=0.4)
    return np.array(picture)
