"""What 20 quiet cameras cost `roadmesh serve`, against 2 busy ones. Linux only."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from loadtest.clips import COLUMNS, FPS, ROWS, drive_by, pick, video_frames, write_video
from loadtest.data import SHARED_DATA
from loadtest.harness import show
from loadtest.rig import note, own_stack
from loadtest.rtsp import Publisher
from roadmesh.client import Client
from roadmesh.domain.boxes import Image
from roadmesh.mesh.placement import PIPELINE
from stack import Stack
from stack.service import Service

_QUIET, _BUSY = 20, 2
_FILM_S, _SETTLE_S = 60, 40
_SLOWED = 2
"""The busy camera plays, and is sampled, this many times as slowly, so that two cores surely keep up."""


def run(quick: bool) -> dict[str, float]:
    window_s = 30 if quick else 120
    with own_stack() as stack:
        stack.mediamtx.start()
        still = write_video(stack.folder / "still.mp4", _still_street())
        traffic = write_video(stack.folder / "traffic.mp4", _noisy(drive_by(pick(20))), FPS // _SLOWED)
        pace = (FPS // _SLOWED) / FPS
        idle, _ = _cores(stack, "idle", still, 0, 5, 0, window_s / 3)
        quiet, parked = _cores(stack, "quiet", still, _QUIET, 5, _SETTLE_S, window_s)
        slowed, passed = _cores(stack, "busy", traffic, 1, 5 * pace, _SETTLE_S / 2, window_s)
    quiet, busy = quiet - idle, (slowed - idle) / pace * _BUSY
    rows = [(f"{_QUIET} quiet", quiet, parked), (f"{_BUSY} busy, from one at half speed", busy, passed)]
    show(f"720p over RTSP, less {idle:.2f} cores with no camera", ("cameras", "cores", "sightings"), rows)
    return {"cost_20_quiet_vs_2_busy": quiet / busy, "cores_per_quiet_camera": quiet / _QUIET}


def _still_street() -> Iterator[Image]:
    """A real junction with its vehicles standing, and a clock that ticks."""
    street = cv2.resize(video_frames(SHARED_DATA / "video/cctv-junction-cars-truck.mp4")[30], (COLUMNS, ROWS))
    for number, frame in enumerate(_noisy([street] * (_FILM_S * FPS))):
        clock = f"2026-03-01 03:10:{number // FPS:02}"
        yield cv2.putText(frame, clock, (860, 690), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)


def _noisy(frames: Iterable[Image]) -> Iterator[Image]:
    """As a sensor is. Decoding noise is most of what a quiet camera costs."""
    noises = np.random.default_rng(0).normal(0, 3, (13, ROWS, COLUMNS, 1)).round().astype(np.int16)
    for frame, noise in zip(frames, cycle(noises)):
        yield (frame + noise).clip(0, 255).astype(np.uint8)


def _cores(
    stack: Stack, name: str, video: Path, cameras: int, sample_fps: float, settle_s: float, window_s: float
) -> tuple[float, int]:
    """The processor time for each second, and the sightings."""
    note(f"{cameras} cameras, {name}")
    (folder := stack.folder / name).mkdir()
    (config := folder / "roadmesh.yaml").write_text(f"sample_fps: {sample_fps}\n")
    service, url = (
        Service(folder, ",".join([*PIPELINE, "watch", "query", "control"]), config),
        stack.mediamtx.rtsp_url(name),
    )
    with ExitStack() as running:
        running.callback(service.kill)
        service.start()
        running.enter_context(Publisher(video, url, loop=True))
        client = running.enter_context(Client(service.address))
        for number in range(cameras):
            client.register_camera(f"{name}-{number}", url=url, at=(50, 8))
        time.sleep(settle_s)
        process = service.process()
        assert process
        cores = process.cpu_percent(window_s) / 100
        sightings = list(client.sightings())
    if len({one.camera for one in sightings}) < cameras:
        raise RuntimeError(f"not all of the {name} cameras were analysed")
    return cores, len(sightings)
