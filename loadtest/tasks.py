"""What batch tasks do to live video: how soon a plate is searchable without them, and beside them."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from loadtest.chaos_task import connected, start_task
from loadtest.clips import drive_by, pick, write_video
from loadtest.harness import process, show
from loadtest.latency import Load, latencies_s
from loadtest.rig import FUSED, note, open_mesh, own_stack, require
from roadmesh.config import Config
from roadmesh.inference.models import Models
from roadmesh.v1 import tasks_pb2 as pb
from stack import Stack
from stack.stack import start

_LIVE_SHARE = 0.6
"""Of what the machine can do. It is more than the half that live video would get beside one busy worker."""
_ALONE, _YIELDING, _GREEDY = "no tasks", "tasks that give way", "tasks that do not"


@dataclass(frozen=True)
class _Round:
    delays_s: list[float]
    batch_speed: float
    """Seconds of video that the tasks got through in a second."""
    paused_share: float


def run(quick: bool) -> dict[str, float]:
    live_s = 30 if quick else 120
    with own_stack() as stack, ThreadPoolExecutor() as pool:
        note("starting Kafka, Cassandra and mediamtx, and making the video")
        starting = pool.submit(start, [stack.kafka, stack.cassandra, stack.mediamtx])
        video, models = write_video(stack.folder / "batch.mp4", drive_by(pick(8))), Models(Config())
        warm_up = write_video(stack.folder / "warm-up.mp4", drive_by(pick()[-1:]))
        process(warm_up, models)
        starting.result()
        wall_s = process(video, models)[1]
        with av.open(str(video)) as container:
            load = Load.of(_LIVE_SHARE * container.streams.video[0].frames / wall_s)
        # More than they could finish with the machine to themselves.
        batch = [video] * math.ceil((2 * live_s + 60) / wall_s)
        rounds = {
            name: _round(stack, load, live_s, warm_up, [] if name == _ALONE else batch, name != _GREEDY)
            for name in (_ALONE, _YIELDING, _GREEDY)
        }
    spread = {name: np.percentile(one.delays_s, [50, 95]).tolist() for name, one in rounds.items()}
    show(
        f"From a sure plate to a search that finds it, at {load.cameras * load.fps} live frames a second",
        ("beside", "plates", "median, s", "95th percentile, s", "tasks' times real time", "share paused"),
        (
            (name, len(one.delays_s), *spread[name], one.batch_speed, one.paused_share)
            for name, one in rounds.items()
        ),
    )
    return {
        "live_p95_with_tasks_vs_without": spread[_YIELDING][1] / spread[_ALONE][1],
        "live_p95_not_giving_way_vs_without": spread[_GREEDY][1] / spread[_ALONE][1],
        "live_median_with_tasks_vs_without": spread[_YIELDING][0] / spread[_ALONE][0],
        "live_median_not_giving_way_vs_without": spread[_GREEDY][0] / spread[_ALONE][0],
        "batch_speed_giving_way_vs_not": rounds[_YIELDING].batch_speed / rounds[_GREEDY].batch_speed,
    }


def _round(
    stack: Stack, load: Load, live_s: int, warm_up: Path, batch: list[Path], gives_way: bool
) -> _Round:
    limits = {"max_open": 500} | ({} if gives_way else {"give_way_lag_s": 0})
    settings = {"sample_fps": load.sample_fps, "tasks": limits}
    with open_mesh(stack, (*FUSED, "worker"), settings) as mesh, connected(mesh) as (tasks, videos):

        def sums_ms() -> tuple[int, int]:
            listed = tasks.ListTasks(pb.ListTasksRequest()).tasks
            if failed := [task.reason for task in listed if task.state == pb.Task.STATE_FAILED]:
                raise RuntimeError(f"a task failed: {failed[0]}")
            return sum(task.done_ms for task in listed), sum(task.paused_ms for task in listed)

        def have_ended() -> bool:
            return all(task.ended_ms for task in tasks.ListTasks(pb.ListTasksRequest()).tasks)

        start_task(tasks, videos, warm_up, "warm-up")
        require("the worker's models", lambda: sums_ms()[0] and have_ended(), 600)
        for number, video in enumerate(batch):
            start_task(tasks, videos, video, f"batch-{number}")
        before, began_s = sums_ms(), time.monotonic()
        delays_s, _ = latencies_s(stack, mesh, load, live_s)
        after, elapsed_ms = sums_ms(), 1000 * (time.monotonic() - began_s)
        if batch and have_ended():
            raise RuntimeError("the tasks ended before the live video did")
    slots = mesh.config.tasks.slots
    return _Round(delays_s, (after[0] - before[0]) / elapsed_ms, (after[1] - before[1]) / elapsed_ms / slots)
