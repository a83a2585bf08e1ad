"""The pipeline against the naive baseline, and against its own decoding and model calls."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from loadtest.clips import FPS, drive_by, pick, write_video
from loadtest.harness import peak_rss_mb, process, show, times_read
from loadtest.naive import Naive
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.domain.boxes import Floats, Image
from roadmesh.inference.detector import NeuralDetector
from roadmesh.inference.models import Models
from roadmesh.inference.network import Network
from roadmesh.inference.text import TextFinder, TextReader

_VEHICLES, _QUICK_VEHICLES = 20, 3
_ROUNDS = 3


class Recorded:
    """A network that keeps its inputs, so that the same calls can be timed alone."""

    def __init__(self, network: Network) -> None:
        self.network, self.description, self.batch_size = network, network.description, network.batch_size
        self.images: list[Image] = []

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        self.images += images
        return self.network.run(images)

    def alone_s(self) -> float:
        """In full batches, which the pipeline cannot always have."""
        began = time.perf_counter()
        for first in range(0, len(self.images), 16):
            self.network.run(self.images[first : first + 16])
        return time.perf_counter() - began


@dataclass(frozen=True)
class _Round:
    """One run of the pipeline, and then its decoding and model calls alone."""

    plates: list[str | None]
    wall_s: float
    alone: dict[str, tuple[float, int]]
    """Seconds and calls."""

    @classmethod
    def of(cls, video: Path, models: Models) -> "_Round":
        users: list[NeuralDetector | TextFinder | TextReader]
        users = [models.detector(DEFAULT_DETECTOR), models.text_finder, models.text_reader]
        recorded = [Recorded(user.network) for user in users]
        for user, network in zip(users, recorded, strict=True):
            user.network = network
        sightings, wall_s = process(video, models)
        alone = {"decoding": _decode_alone(video)}
        for name, user, network in zip(
            ("detector", "text finder", "text reader"), users, recorded, strict=True
        ):
            alone[name], user.network = (network.alone_s(), len(network.images)), network.network
        return cls([sighting.plate for sighting in sightings], wall_s, alone)

    @property
    def ceiling_share(self) -> float:
        return sum(seconds for seconds, _ in self.alone.values()) / self.wall_s


def run(quick: bool) -> dict[str, float]:
    vehicles = pick(_QUICK_VEHICLES if quick else _VEHICLES)
    with TemporaryDirectory() as folder:
        video = write_video(Path(folder, "drive-by.mp4"), drive_by(vehicles))
        models = Models(Config())
        process(write_video(Path(folder, "warm-up.mp4"), drive_by(pick()[-2:])), models)
        # A round is short, so a busy moment on the machine would decide it.
        rounds = sorted((_Round.of(video, models) for _ in range(_ROUNDS)), key=lambda one: one.ceiling_share)
        ours = rounds[_ROUNDS // 2]
        rss_mb = peak_rss_mb(video)
        naive = Naive()
        sampled_plates, sampled_s = naive.process(video, FPS, every=FPS // 5)
        naive_plates, naive_s = naive.process(video, FPS, every=1)

    def recall(plates: Sequence[str | None]) -> float:
        return sum(map(bool, times_read(vehicles, plates))) / len(vehicles)

    frames, runs_on = ours.alone["decoding"][1], models.detector(DEFAULT_DETECTOR).network.description
    show(
        f"{len(vehicles)} vehicles in {frames} frames of 720p; {runs_on}",
        ("", "seconds", "calls", "plate recall"),
        [
            ("naive", naive_s, frames, recall(naive_plates)),
            ("naive at 5 frames a second", sampled_s, -(-frames * 5 // FPS), recall(sampled_plates)),
            ("roadmesh", ours.wall_s, "", recall(ours.plates)),
            *((f"  {name} alone", seconds, calls, "") for name, (seconds, calls) in ours.alone.items()),
        ],
    )
    return {
        "speedup_vs_naive": naive_s / ours.wall_s,
        "speedup_vs_sampled": sampled_s / ours.wall_s,
        "model_ceiling_share": ours.ceiling_share,
        "plate_recall": recall(ours.plates),
        "naive_plate_recall": recall(naive_plates),
        "peak_rss_mb": rss_mb,
        "times_real_time": frames / FPS / ours.wall_s,
    }


def _decode_alone(video: Path) -> tuple[float, int]:
    began = time.perf_counter()
    with av.open(str(video)) as container:
        container.streams.video[0].thread_type = "AUTO"
        frames = sum(1 for _ in container.decode(video=0))
    return time.perf_counter() - began, frames
