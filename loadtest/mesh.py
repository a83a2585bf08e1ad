"""The mesh against the embedded pipeline, how soon a plate is searchable, and what one ingest carries."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import av
import numpy as np

from loadtest.cameras import AT
from loadtest.clips import FPS, drive_by, pick, write_video
from loadtest.harness import process, show, times_read
from loadtest.latency import Load, latencies_s
from loadtest.rig import FUSED, SPLIT, Mesh, note, open_mesh, own_stack, require
from loadtest.streams import most_streams
from roadmesh.client import Client
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.push.recordings import send_recordings
from roadmesh.query.remote import RemoteQueries
from stack.stack import start

_CAMERAS = 2


@dataclass(frozen=True)
class _Size:
    vehicles: int
    """For each camera."""
    rounds: int
    live_s: int
    streams: Sequence[int]


_FULL, _QUICK = _Size(20, 3, 90, (200, 300, 400, 600)), _Size(8, 1, 30, (200,))


@dataclass(frozen=True)
class _Round:
    wall_s: float
    plates: list[str | None]


def run(quick: bool) -> dict[str, float]:
    size = _QUICK if quick else _FULL
    vehicles = pick(_CAMERAS * size.vehicles)
    with own_stack() as stack, ThreadPoolExecutor() as pool:
        note("starting Kafka, Cassandra and mediamtx, and making the video")
        starting = pool.submit(start, [stack.kafka, stack.cassandra, stack.mediamtx])
        videos = [
            write_video(stack.folder / f"{n}.mp4", drive_by(vehicles[n::_CAMERAS])) for n in range(_CAMERAS)
        ]
        warm_up, models = write_video(stack.folder / "warm-up.mp4", drive_by(pick()[-1:])), Models(Config())
        process(warm_up, models)
        starting.result()

        # Embedded rounds come before and after the fused ones, while no service is there to slow them.
        rounds = {"embedded": [_embedded(videos, models) for _ in range(size.rounds)]}
        with open_mesh(stack, FUSED, {}) as mesh:
            _pushed(mesh, [warm_up] * _CAMERAS, "warm-up")
            rounds["fused"] = [_pushed(mesh, videos, f"fused{n}") for n in range(size.rounds)]
        frames = sum(map(_frames, videos))
        half = Load.of(frames / median(one.wall_s for one in rounds["fused"]) / 2)
        with open_mesh(stack, FUSED, {"sample_fps": half.sample_fps}) as mesh:
            _pushed(mesh, [warm_up] * _CAMERAS, "warm-up")
            delays_s, busy = latencies_s(stack, mesh, half, size.live_s)
        rounds["embedded"] += [_embedded(videos, models) for _ in range(size.rounds - 1)]
        with open_mesh(stack, SPLIT, {}) as mesh:
            _pushed(mesh, [warm_up] * _CAMERAS, "warm-up")
            rounds["split"] = [_pushed(mesh, videos, f"split{n}") for n in range(size.rounds)]
        streams = most_streams(stack, size.streams)

    wall_s = {name: median(one.wall_s for one in each) for name, each in rounds.items()}
    recall = {
        name: min(sum(map(bool, times_read(vehicles, one.plates))) for one in each) / len(vehicles)
        for name, each in rounds.items()
    }
    runs_on = models.detector(DEFAULT_DETECTOR).network.description
    show(
        f"{len(vehicles)} vehicles in {frames} frames of 720p; {runs_on}",
        ("", "seconds", "frames a second", "share of embedded", "plate recall"),
        ((name, s, frames / s, wall_s["embedded"] / s, recall[name]) for name, s in wall_s.items()),
    )
    middle_s, p95_s, most_s = map(float, np.percentile(delays_s, [50, 95, 100]))
    show(
        f"From a sure plate to a search that finds it, at {half.cameras * half.fps} frames a second",
        ("plates", "median, s", "95th percentile, s", "longest, s", "cores busy"),
        [(len(delays_s), middle_s, p95_s, most_s, busy)],
    )
    # Cameras as busy as these, for one fused process.
    per_consumer = frames / FPS / wall_s["fused"]
    print(f"Measured: kafka.cameras_per_producer {streams}, kafka.cameras_per_consumer {per_consumer:.1f}")
    return {
        "share_of_embedded": wall_s["embedded"] / wall_s["fused"],
        "split_share_of_embedded": wall_s["embedded"] / wall_s["split"],
        "frames_per_s": frames / wall_s["fused"],
        "cameras_per_consumer": per_consumer,
        "cameras": streams,
        "sighting_latency_p95_s": p95_s,
        **{f"{name}_plate_recall": share for name, share in recall.items()},
    }


def _embedded(videos: Sequence[Path], models: Models) -> _Round:
    results = [process(video, models) for video in videos]
    one = _Round(sum(wall_s for _, wall_s in results), [s.plate for found, _ in results for s in found])
    note(f"embedded: {one.wall_s:.1f} s")
    return one


def _pushed(mesh: Mesh, videos: Sequence[Path], name: str) -> _Round:
    """From the files to their last sighting's being stored. Each video is a new camera's."""
    cameras = [f"{name}-{n}" for n in range(len(videos))]

    def push(camera: str, video: Path) -> str:
        options = PlanOptions(camera=camera, at=AT, start_ms=time.time_ns() // 10**6)
        (stream,) = plan_recordings([video], options).streams
        send_recordings(mesh.server("ingest"), stream)
        return stream[0].id

    with Client(mesh.running("control").address) as control:
        for camera in cameras:
            control.register_camera(camera, at=AT)
    with RemoteQueries(mesh.server("query")) as queries, ThreadPoolExecutor() as pool:
        began = time.perf_counter()
        ids = list(pool.map(push, cameras, videos))
        require(name, lambda: sum(run.finished for run in queries.runs(ids).values()) == len(ids), 600)
        one = _Round(time.perf_counter() - began, [s.plate for s in queries.of_recordings(ids)])
    note(f"{name}: {one.wall_s:.1f} s")
    return one


def _frames(video: Path) -> int:
    with av.open(str(video)) as container:
        return container.streams.video[0].frames
