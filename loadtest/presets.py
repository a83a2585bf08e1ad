"""What each preset costs, and what it finds."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from loadtest.clips import drive_by, pick, write_video
from loadtest.detector import labelled_photos
from loadtest.harness import process, show, times_read
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.config.presets import EFFORTS
from roadmesh.evaluate.scores import average_precision
from roadmesh.inference.models import Models

_PER_CLIP = 20


def run(quick: bool) -> dict[str, float]:
    models, vehicles = Models(Config()), pick(_PER_CLIP if quick else None)
    seconds, read = ({preset: list[float]() for preset in EFFORTS} for _ in range(2))
    with TemporaryDirectory() as folder:
        process(write_video(Path(folder, "warm-up.mp4"), drive_by(pick()[-2:])), models)
        for first in range(0, len(vehicles), _PER_CLIP):
            some = vehicles[first : first + _PER_CLIP]
            video = write_video(Path(folder, "drive-by.mp4"), drive_by(some))
            for preset in EFFORTS:
                sightings, wall_s = process(video, models, preset=preset)
                seconds[preset].append(wall_s)
                read[preset].append(times_read(some, [one.plate for one in sightings]).count(1))
    images, truths = labelled_photos(quick)
    rows = [
        (
            preset,
            median(usual / own for usual, own in zip(seconds["balanced"], seconds[preset], strict=True)),
            sum(read[preset]) / len(vehicles),
            average_precision(
                models.detector(DEFAULT_DETECTOR).variant(effort.input_pixels, False).detect(images), truths
            ),
        )
        for preset, effort in EFFORTS.items()
    ]
    figures = ("speed_vs_balanced", "plate_recall", "ap")
    show(f"{len(vehicles)} vehicles drive by; {len(images)} street photographs", ("", *figures), rows)
    return {
        f"{preset}_{name}": value for preset, *row in rows for name, value in zip(figures, row, strict=True)
    }
