"""What the benchmarks share: running the product, and printing a table."""

import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich.console import Console
from rich.table import Table

from loadtest.data import Photo
from roadmesh.config import Config
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.embedded.pipeline import open_pipeline
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import PlanOptions, plan_recordings


def process(
    video: Path, models: Models, data: Path | None = None, **settings: Any
) -> tuple[list[Sighting], float]:
    """The sightings of a first run with those settings, and its wall seconds from file to store."""
    with (
        TemporaryDirectory() as own,
        open_pipeline(Config(data=data or Path(own), **settings), models) as pipeline,
    ):
        began = time.perf_counter()
        (stream,) = plan_recordings([video], PlanOptions(at=(0, 0), start_ms=0)).streams
        pipeline.process(stream)
        elapsed_s = time.perf_counter() - began
        return list(pipeline.store.of_recordings([stream[0].id])), elapsed_s


def peak_rss_mb(video: Path) -> float:
    """Of `roadmesh process`, in a process of its own. Linux only."""
    with TemporaryDirectory() as data:
        options = ["--at", "0,0", "--start", "2026-01-01T00:00:00Z", "--data", data]
        command = [sys.executable, "-m", "roadmesh", "process", str(video), *options]
        # The kernel's own high-water mark. getrusage would count this process's memory, from before the exec.
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
            peak_kb = 0
            while child.poll() is None:
                status = Path(f"/proc/{child.pid}/status").read_text().splitlines()
                peak_kb = next((int(line.split()[1]) for line in status if line.startswith("VmHWM")), peak_kb)
                time.sleep(0.2)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
    return peak_kb / 1024


def times_read(vehicles: Sequence[Photo], plates: Iterable[str | None]) -> list[int]:
    """How often each vehicle's plate key is among the plates."""
    counts = Counter(plate_key(plate) for plate in plates if plate)
    return [counts[plate_key(vehicle.plate)] for vehicle in vehicles]


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*header, title=title, caption=f"{os.cpu_count()} cores")
    for row in rows:
        table.add_row(*(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(markup=False).print(table)
