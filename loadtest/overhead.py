"""Counts in the two real views from straight above, as they are and altered."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from loadtest.clips import video_frames, write_video
from loadtest.data import SHARED_DATA
from loadtest.harness import process, show
from roadmesh.config import Config
from roadmesh.domain.boxes import Image
from roadmesh.inference.models import Models

_MOVING = 4  # In each clip. Model-labelled.
_CLIPS = {"cctv-overhead-car-park": 12, "drone-car-park": 24}


def _flown(frames: Sequence[Image]) -> Iterator[Image]:
    rows, columns = frames[0].shape[:2]
    for share, frame in zip(np.linspace(0, 1, len(frames)), frames, strict=True):
        matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), 8 * share - 4, 0.95 + 0.1 * share)
        matrix[:, 2] += (60 * np.sin(3 * share) - 30, 40 * share - 20)
        yield cv2.warpAffine(frame, matrix, (columns, rows), borderValue=(120, 120, 120))


def _halved(frame: Image) -> Image:
    return cv2.resize(frame, (frame.shape[1] // 4 * 2, frame.shape[0] // 4 * 2)) // 2


_CHANGES: dict[str, Callable[[Sequence[Image]], Iterable[Image]]] = {
    "a quarter turn": lambda frames: (np.ascontiguousarray(np.rot90(frame)) for frame in frames),
    "half a turn": lambda frames: (np.ascontiguousarray(np.rot90(frame, 2)) for frame in frames),
    "played backwards": lambda frames: frames[::-1],
    "half the size and light": lambda frames: map(_halved, frames),
    "the view drifts, turns and zooms": _flown,
    "twice as fast": lambda frames: frames[::2],
}


def run(quick: bool) -> dict[str, float]:
    models, counts = Models(Config()), {"as it is": list[int]()}
    with TemporaryDirectory() as folder:
        for name, fps in _CLIPS.items():
            frames = video_frames(path := SHARED_DATA / f"video/{name}.mp4")
            counts["as it is"].append(len(process(path, models)[0]))
            for change, altered in list(_CHANGES.items())[: 2 if quick else None]:
                video = write_video(Path(folder, "altered.mp4"), altered(frames), fps)
                counts.setdefault(change, []).append(len(process(video, models)[0]))
    show(
        f"Sightings, where {_MOVING} vehicles move",
        ("", *_CLIPS),
        ((how, *row) for how, row in counts.items()),
    )
    every = [count for row in counts.values() for count in row]
    return {
        "clips": len(every),
        "right_counts": every.count(_MOVING),
        "miscounted": sum(abs(n - _MOVING) for n in every),
    }
