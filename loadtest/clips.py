"""Drive-by clips: real photographs of vehicles, moved across a background."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import av
import cv2
import numpy as np

from loadtest.data import Photo, photos
from roadmesh.domain.boxes import Image
from roadmesh.domain.plates import plate_key

COLUMNS, ROWS, FPS = 1280, 720, 25
_CARD = (640, 520)  # The most that is shown of a photograph.
_SPEED_PX_S, HEADWAY_S = 700, 1.2
_PLATE_PX = (90, 150)


def pick(count: int | None = None) -> list[Photo]:
    """A seeded draw, from each region in turn, with no plate twice."""
    unique = list({plate_key(photo.plate): photo for photo in photos()}.values())
    random.Random(0).shuffle(unique)
    regions = ([photo for photo in unique if photo.region == region] for region in ("eu", "br", "us"))
    return [photo for turn in zip_longest(*regions) for photo in turn if photo][:count]


def drive_by(vehicles: Sequence[Photo], headway_s: float = HEADWAY_S) -> Iterator[Image]:
    """One follows another from left to right. At the usual headway, one is always moving in view."""
    noise = np.random.default_rng(0).normal(110, 40, (ROWS // 8, COLUMNS // 8, 1)).repeat(3, axis=2)
    road = cv2.resize(cv2.GaussianBlur(noise, (0, 0), 1.5), (COLUMNS, ROWS)).clip(0, 255).astype(np.uint8)
    cards: dict[int, Image] = {}
    length_s = (len(vehicles) - 1) * headway_s + (COLUMNS + _CARD[0] / 2) / _SPEED_PX_S
    for number in range(round(length_s * FPS)):
        frame = road.copy()
        for index, photo in enumerate(vehicles):
            right = round(_CARD[0] / 4 + (number / FPS - index * headway_s) * _SPEED_PX_S)
            if not 0 < right < COLUMNS + _CARD[0]:
                cards.pop(index, None)
                continue
            card = cards[index] = cards[index] if index in cards else _card(photo)
            top, left = (ROWS - card.shape[0]) * (1 + index % 3) // 4, right - card.shape[1]
            shown = card[:, max(-left, 0) : max(COLUMNS - left, 0)]
            frame[top : top + card.shape[0], max(left, 0) : max(left, 0) + shown.shape[1]] = shown
        yield frame


def write_video(path: Path, frames: Iterable[Image], fps: int = FPS) -> Path:
    """H.264 as a camera makes it: a key frame every two seconds."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"preset": "veryfast", "crf": "21", "g": str(2 * fps)})
        for number, frame in enumerate(frames):
            if number == 0:
                stream.height, stream.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "bgr24")))
        container.mux(stream.encode())
    return path


def video_frames(path: Path) -> list[Image]:
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]


def _card(photo: Photo) -> Image:
    """The photograph around its plate, which is scaled into the range that plate cameras are set up for."""
    x, y, width, height = photo.box
    scale = float(np.clip(width, *_PLATE_PX)) / width
    picture = cv2.imread(str(photo.path))
    assert picture is not None
    picture = cv2.resize(
        picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    left = max(min(round((x + width / 2) * scale - _CARD[0] / 2), picture.shape[1] - _CARD[0]), 0)
    top = max(min(round((y + height / 2) * scale - _CARD[1] * 0.65), picture.shape[0] - _CARD[1]), 0)
    return picture[top : top + _CARD[1], left : left + _CARD[0]]
