"""The pipeline against the naive baseline, and against its own decoding and model calls."""

import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from loadtest.clips import FPS, drive_by, pick, write_video
from loadtest.harness import peak_rss_mb, process, show, times_read
from loadtest.naive import Naive
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.domain.boxes import Floats, Image
from roadmesh.inference.models import Models
from roadmesh.inference.network import Network

_VEHICLES, _QUICK_VEHICLES = 20, 3


class _Recorded:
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


def run(quick: bool) -> dict[str, float]:
    vehicles = pick(_QUICK_VEHICLES if quick else _VEHICLES)
    with TemporaryDirectory() as folder:
        video = write_video(Path(folder, "drive-by.mp4"), drive_by(vehicles))
        models = Models(Config())
        process(write_video(Path(folder, "warm-up.mp4"), drive_by(pick()[-2:])), models)
        detector, finder, reader = models.detector(DEFAULT_DETECTOR), models.text_finder, models.text_reader
        recorded = [_Recorded(model.network) for model in (detector, finder, reader)]
        detector.network, finder.network, reader.network = recorded
        sightings, ours_s = process(video, models)
        frames, decode_s = _decode_alone(video)
        alone_s = [network.alone_s() for network in recorded]
        rss_mb = peak_rss_mb(video)
        naive = Naive()
        sampled_plates, sampled_s = naive.process(video, FPS, every=FPS // 5)
        naive_plates, naive_s = naive.process(video, FPS, every=1)

    def recall(plates: Sequence[str | None]) -> float:
        return sum(map(bool, times_read(vehicles, plates))) / len(vehicles)

    plates = [sighting.plate for sighting in sightings]
    show(
        f"{len(vehicles)} vehicles in {frames} frames of 720p; {detector.network.description}",
        ("", "seconds", "calls", "plate recall"),
        [
            ("naive", naive_s, frames, recall(naive_plates)),
            ("naive at 5 frames a second", sampled_s, -(-frames * 5 // FPS), recall(sampled_plates)),
            ("roadmesh", ours_s, "", recall(plates)),
            ("  decoding alone", decode_s, frames, ""),
            *(
                (f"  {name} alone", seconds, len(network.images), "")
                for name, seconds, network in zip(
                    ("detector", "text finder", "text reader"), alone_s, recorded, strict=True
                )
            ),
        ],
    )
    return {
        "speedup_vs_naive": naive_s / ours_s,
        "speedup_vs_sampled": sampled_s / ours_s,
        "model_ceiling_share": (decode_s + sum(alone_s)) / ours_s,
        "plate_recall": recall(plates),
        "naive_plate_recall": recall(naive_plates),
        "peak_rss_mb": rss_mb,
        "times_real_time": frames / FPS / ours_s,
    }


def _decode_alone(video: Path) -> tuple[int, float]:
    began = time.perf_counter()
    with av.open(str(video)) as container:
        container.streams.video[0].thread_type = "AUTO"
        return sum(1 for _ in container.decode(video=0)), time.perf_counter() - began
