"""How many RTSP cameras one ingest process carries into Kafka, with no later stage running."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from loadtest import traffic
from loadtest.cameras import AT
from loadtest.harness import show
from loadtest.rig import note, open_mesh, wait_for
from loadtest.rtsp import Publisher
from loadtest.tap import Tapped, tap
from roadmesh.client import Client
from roadmesh.runtime.topics import SEGMENTS
from stack import Stack

_FPS, _FILM_S = 30, 20
_SETTLE_S, _WINDOW_S, _IN_TIME_S = 8, 15, 3
_LEAST_SHARE = 0.99
_FEWER = (150, 100, 70, 35)


@dataclass(frozen=True)
class _Trial:
    streams: int
    worst_share: float
    """Of the window's frames that reached Kafka in time, for the camera that fared worst."""
    megabits_per_s: float
    cores: float
    rss_mb: float

    @property
    def is_carried(self) -> bool:
        return self.worst_share >= _LEAST_SHARE


def most_streams(stack: Stack, counts: Sequence[int]) -> int:
    """The last of the rising `counts` that is carried. If the first is not, smaller ones are tried."""
    video = traffic.film(stack.folder / "stream.mp4", traffic.passes(_FILM_S, "stream"), _FILM_S, _FPS)
    trials: list[_Trial] = []
    for count in counts:
        trials.append(_try(stack, video, count))
        if not trials[-1].is_carried:
            break
    for count in _FEWER:
        if not any(trial.is_carried for trial in trials):
            trials.append(_try(stack, video, count))
    show(
        f"One ingest process; H.264, {traffic.COLUMNS}×{traffic.ROWS}, {_FPS} frames a second",
        ("streams", f"worst camera's frames within {_IN_TIME_S} s", "Mbit/s", "cores", "MB"),
        (tuple(vars(trial).values()) for trial in trials),
    )
    return max((trial.streams for trial in trials if trial.is_carried), default=0)


def _try(stack: Stack, video: Path, count: int) -> _Trial:
    """Every camera has a connection of its own, to the same path."""
    note(f"{count} streams")
    url, cameras = stack.mediamtx.rtsp_url("stream"), [f"stream-{n}" for n in range(count)]
    frames: Counter[str] = Counter()
    past: set[str] = set()
    size = 0

    def take(record: Tapped) -> None:
        nonlocal size
        for packet in record.value.packets:
            time_s = packet.time_us / 1e6
            if time_s >= began_s + _WINDOW_S:
                past.add(record.camera)
            elif time_s >= began_s and record.sent_ms / 1000 - time_s <= _IN_TIME_S:
                frames[record.camera] += 1
                size += len(packet.data)

    with ExitStack() as opened:
        mesh = opened.enter_context(open_mesh(stack, ["ingest", "control"], {}))
        ingest = mesh.running("ingest").process()
        assert ingest
        opened.enter_context(Publisher(video, url, loop=True))
        with Client(mesh.running("control").address) as control:
            for camera in cameras:
                control.register_camera(camera, url=url, at=AT)
        mesh.running("control").kill()
        time.sleep(_SETTLE_S)
        began_s = time.time()
        cores, rss_mb = ingest.cpu_percent(_WINDOW_S) / 100, ingest.memory_info().rss / 2**20
        time.sleep(_IN_TIME_S)
        mesh.running("ingest").kill()
        # Only now, since reading takes the cores that ingest needs.
        with tap(mesh.config, [SEGMENTS], take):
            wait_for(lambda: len(past) == count, 20)
    worst_share = min(frames[camera] for camera in cameras) / (_WINDOW_S * _FPS)
    return _Trial(count, worst_share, size * 8 / 1e6 / _WINDOW_S, cores, rss_mb)
