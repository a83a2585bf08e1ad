"""Drawn traffic whose every plate and position is known, for tests that use the real decoder and OCR."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from loadtest.clips import write_video
from roadmesh.domain.boxes import Detection
from roadmesh.inference.detector import DetectorSpec

COLUMNS, ROWS, FPS = 800, 448, 10
RED, GREEN, BLUE = (30, 30, 200), (40, 170, 40), (200, 60, 30)
CAR_SIZE = (260, 180)


@dataclass(frozen=True)
class Car:
    plate: str | None
    route: dict
    """Seconds to the x of its left side. It is absent before the first and after the last."""
    top: int = 160
    paint: tuple = RED
    plate_from_s: float = 0
    lettering: str = ""
    """Painted on its body."""
    hidden_s: tuple = (0, 0)

    def draw(self, frame, time_s):
        times = sorted(self.route)
        if not times[0] <= time_s <= times[-1] or self.hidden_s[0] <= time_s < self.hidden_s[1]:
            return
        left = round(np.interp(time_s, times, [self.route[t] for t in times]))
        body = np.full((CAR_SIZE[1], CAR_SIZE[0], 3), self.paint, np.uint8)
        body[12:56, 30:-30] = 30
        paste(body, lettering(self.lettering, 22, (255, 255, 255), self.paint), 130, 84)
        if self.plate and time_s >= self.plate_from_s:
            paste(body, plate_picture(self.plate), 130, 136)
        paste(frame, body, left + CAR_SIZE[0] // 2, self.top + CAR_SIZE[1] // 2)


def passing(plate, start_s=1, seconds=3, **looks):
    return Car(plate, {start_s: -CAR_SIZE[0], start_s + seconds: COLUMNS}, **looks)


@cache
def lettering(text, size, ink, paper):
    font = ImageFont.load_default(size)
    left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, font)
    picture = Image.new("RGB", (int(right - left) + 14, int(bottom - top) + 12), paper)
    ImageDraw.Draw(picture).text((7 - left, 6 - top), text, ink, font, stroke_width=0.4)
    return np.array(picture)


def plate_picture(text, size=26):
    return cv2.copyMakeBorder(
        lettering(text, size, (10, 10, 10), (240, 240, 240)), 2, 2, 2, 2, cv2.BORDER_CONSTANT
    )


def paste(frame, picture, centre_x, centre_y):
    left, top = centre_x - picture.shape[1] // 2, centre_y - picture.shape[0] // 2
    shown = picture[:, max(-left, 0) : max(frame.shape[1] - left, 0)]
    frame[top : top + shown.shape[0], max(left, 0) : max(left, 0) + shown.shape[1]] = shown


def road():
    noise = np.random.default_rng(0).normal(110, 12, (ROWS // 16, COLUMNS // 16, 1)).repeat(3, axis=2)
    return cv2.resize(noise, (COLUMNS, ROWS)).astype(np.uint8)


def film(path, cars, seconds, from_s=0, caption=None):
    """Later cars are drawn over earlier ones. `caption` is (text, x, y), burnt in over them all."""

    def frames():
        empty = road()
        for number in range(round(from_s * FPS), round(seconds * FPS)):
            frame = empty.copy()
            for car in cars:
                car.draw(frame, number / FPS)
            if caption:
                ink = np.zeros_like(frame)
                paste(ink, lettering(caption[0], 26, (255, 255, 255), (0, 0, 0)), *caption[1:])
                frame = np.maximum(frame, ink)
            yield frame

    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, frames(), FPS)


class PaintDetector:
    """Finds the drawn cars by their paint, moving or parked."""

    batch_size = 1
    spec = DetectorSpec(["car"], None)

    def __init__(self, confidence=0.99):
        self.confidence = confidence
        self.identity = f"paint {confidence}"

    def variant(self, pixels, indoor):
        return self

    def detect(self, images):
        return [
            [found for paint in (RED, GREEN, BLUE) for found in self._cars(image, paint)] for image in images
        ]

    def _cars(self, image, paint):
        mask = cv2.inRange(image, np.subtract(paint, 28), np.add(paint, 28))
        for x, y, width, height, area in cv2.connectedComponentsWithStats(mask)[2][1:].tolist():
            if area > 3000:
                yield Detection("car", self.confidence, (x, y, x + width, y + height))
