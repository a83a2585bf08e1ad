"""Which changes to real clips are taken for a changed view.

A clip's first half is processed as it is. Its second half is altered, and is that camera's next recording.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from loadtest.data import SHARED_DATA
from loadtest.harness import show
from roadmesh.config import Config
from roadmesh.domain.boxes import Image
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError
from roadmesh.embedded.pipeline import Pipeline, open_pipeline
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.store.quality import qualities
from roadmesh.store.search import Search
from roadmesh.v1.monitor_pb2 import CameraQuality

Alter = Callable[[Image, float], Image]
"""Is given a frame, and how far through the recording it is."""

_FPS, _COLUMNS, _HALF_S = 5, 480, 6
_MOVING = ("dashcam", "roundabout")
_ALARMS = ("changed", "covered")
_chance = np.random.default_rng(0)


def turned(right: float = 0, down: float = 0, zoom: float = 1, degrees: float = 0) -> Alter:
    def alter(frame: Image, _: float) -> Image:
        rows, columns = frame.shape[:2]
        matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, zoom)
        matrix[:, 2] += right * columns, down * rows
        return cv2.warpAffine(frame, matrix, (columns, rows), borderMode=cv2.BORDER_REFLECT)

    return alter


def dimmed(frame: Image, gain: float, gamma: float = 1) -> Image:
    """With a sensor's noise."""
    noise = 3 * _chance.standard_normal((*frame.shape[:2], 1), np.float32)
    levels = ((np.arange(256) / 255) ** gamma * 255 * gain).astype(np.float32)
    dim: Image = (levels[frame] + noise).clip(0, 255).astype(np.uint8)
    return dim


def _rain(frame: Image, _: float) -> Image:
    wet = cv2.convertScaleAbs(cv2.GaussianBlur(frame, (0, 0), 1.5), alpha=0.6, beta=50)
    for x, y in _chance.integers(0, frame.shape[1::-1], (200, 2)).tolist():
        cv2.line(wet, (x, y), (x + 3, y + 16), (200, 200, 200))
    return wet


def covered(frame: Image, _: float) -> Image:
    return dimmed(cv2.blur(frame, (151, 151)), 0.4)


HARMLESS: dict[str, Alter] = {
    "as it is": lambda frame, _: frame,
    "30% light": lambda frame, _: dimmed(frame, 0.3),
    "deep shadows": lambda frame, _: dimmed(frame, 0.5, 2.5),
    "fades to black": lambda frame, part: dimmed(frame, 0.3 * 0.01**part),
    "drawn rain": _rain,
    "swayed 1%": turned(0.01),
}
HARMFUL: dict[str, Alter] = {
    "panned 5%": turned(0.05),
    "panned 15%": turned(0.15),
    "tilted 10%": turned(down=0.1),
    "zoomed 1.3x": turned(zoom=1.3),
    "rolled 10°": turned(degrees=10),
    "covered": covered,
}


def run(quick: bool) -> dict[str, float]:
    if not (clips := sorted((SHARED_DATA / "video").glob("*.mp4"))):
        raise InputError(f"{SHARED_DATA}/video has no clips; set ROADMESH_TEST_DATA")
    changes = dict(list((HARMLESS | HARMFUL).items())[:: 2 if quick else 1])
    rows, totals = [], Counter[str]()
    with TemporaryDirectory() as folder:
        # The background detector misses standing vehicles, so they count against the view.
        config = Config(data=Path(folder), detector="background", count_only=True)
        with open_pipeline(config, Models(config)) as pipeline:
            for clip in clips:
                first, second = halves(clip)
                is_moving = any(word in clip.name for word in _MOVING)
                for name, alter in changes.items():
                    if (is_due := name in HARMFUL) and is_moving:
                        continue
                    altered = [alter(frame, at / len(second)) for at, frame in enumerate(second)]
                    view = judged(pipeline, Path(folder), f"{clip.stem} {name}", first, altered)
                    totals["changes" if is_due else "harmless"] += 1
                    totals["found" if is_due else "false_alarms"] += view in _ALARMS
                    rows.append((clip.stem, name, view))
    by_view: dict[tuple[str, str], list[str]] = {}
    for stem, name, view in rows:
        by_view.setdefault((stem, view), []).append(name)
    show("Views", ("clip", "judged", "when"), [(*key, ", ".join(names)) for key, names in by_view.items()])
    return dict(totals)


def halves(clip: Path) -> tuple[list[Image], list[Image]]:
    with av.open(clip) as container:
        stream = container.streams.video[0]
        step, rows = (
            round((stream.average_rate or 25) / _FPS),
            stream.height * _COLUMNS // stream.width // 2 * 2,
        )
        frames = [
            frame.to_ndarray(width=_COLUMNS, height=rows, format="bgr24")
            for at, frame in enumerate(container.decode(stream))
            if at % step == 0
        ]
    return _lengthened(frames[: len(frames) // 2]), _lengthened(frames[len(frames) // 2 :])


def _lengthened(frames: list[Image]) -> list[Image]:
    """A short one is played forwards and backwards."""
    return ((frames + frames[-2:0:-1]) * _HALF_S * _FPS)[: _HALF_S * _FPS]


def judged(pipeline: Pipeline, folder: Path, camera: str, *recordings: Sequence[Image]) -> str:
    for frames, start_ms in zip(recordings, count(0, 120_000)):
        options = PlanOptions(camera=camera, at=(0, 0), start_ms=start_ms)
        (stream,) = plan_recordings([write(folder / "part.mp4", frames)], options).streams
        pipeline.process(stream)
    view = qualities(pipeline.store, Search())[camera].figures.view
    return enum_word(CameraQuality.View, view) if view else "unknown"


def write(path: Path, frames: Iterable[Image]) -> Path:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", _FPS, {"preset": "ultrafast", "crf": "24"})
        assert isinstance(stream, av.VideoStream)
        for at, frame in enumerate(frames):
            if not at:
                stream.height, stream.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="bgr24")))
        container.mux(stream.encode())
    return path
