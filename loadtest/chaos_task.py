"""The drill's batch task: its worker is killed midway, and its results must be an undisturbed run's."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from loadtest import traffic
from loadtest.cameras import AT
from loadtest.faults import RECOVERY_S, crash
from loadtest.harness import show
from loadtest.rig import Mesh, note, require, wait_for
from roadmesh import rpc
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.pipelines.graph import VEHICLES
from roadmesh.v1 import tasks_pb2 as pb
from roadmesh.v1.tasks_pb2_grpc import TaskServiceStub
from roadmesh.v1.video_pb2_grpc import VideoServiceStub
from roadmesh.video.uploads import send

SETTINGS = {"tasks": {"lease_s": 3}}
_FILM_S, _FPS = 100, 5
_START_MS = 1_767_225_600_000
_ATTEMPTS = 3
# Of a sighting, all but what depends on its camera's name. A track's rows have nothing that does.
_COMPARED = {"recognize": ("plate", "time", "last_seen"), "track": ("id", "detection", "ended")}

Found = dict[str, Counter[str]]


def drill(mesh: Mesh, folder: Path) -> Counter[str]:
    """Each task's video is another camera's, so that none reuses another's results."""
    video = traffic.film(folder / "batch.mp4", traffic.passes(_FILM_S, "batch"), _FILM_S, _FPS)
    with connected(mesh) as (tasks, videos):

        def start(camera: str) -> str:
            return start_task(tasks, videos, video, camera)

        note("a batch task, undisturbed")
        calm = start("batch")
        require("the undisturbed task", lambda: _has_ended(tasks, calm), 5 * RECOVERY_S)
        expected = _found(tasks, calm)
        if _task(tasks, calm).state != pb.Task.STATE_SUCCEEDED or not expected["recognize"]:
            raise RuntimeError(f"the undisturbed task found nothing: {_task(tasks, calm).reason}")
        for attempt in range(_ATTEMPTS):
            id = start(f"batch-{attempt}")
            killed_at = _kill_midway(mesh, tasks, id)
            if killed_at is not None:
                break
        else:
            raise RuntimeError("the task always ended before its worker could be killed")
        began_s = time.monotonic()
        wait_for(lambda: _has_ended(tasks, id), 5 * RECOVERY_S)
        task, found = _task(tasks, id), _found(tasks, id)
    if is_unrecovered := task.state != pb.Task.STATE_SUCCEEDED:
        note(f"the batch task did not succeed: {pb.Task.State.Name(task.state)} {task.reason}")
    counts = {node: compared(expected[node], found[node]) for node in _COMPARED}
    show(
        f"A batch task, killed at {killed_at:.0%} and ended {time.monotonic() - began_s:.0f} s later",
        ("results of", "expected", "lost", "duplicated"),
        ((node, *one.values()) for node, one in counts.items()),
    )
    totals = Counter(faults=1, unrecovered=int(is_unrecovered))
    for one in counts.values():
        totals.update(one)
        totals.update({f"task_{key}": count for key, count in one.items()})
    return totals


def compared(expected: Counter[str], found: Counter[str]) -> dict[str, int]:
    """A result that the undisturbed run lacks counts as a duplicate, as a vehicle that is cut in two is."""
    lost, extra = expected - found, found - expected
    return {"expected": expected.total(), "lost": lost.total(), "duplicated": extra.total()}


@contextmanager
def connected(mesh: Mesh) -> Iterator[tuple[TaskServiceStub, VideoServiceStub]]:
    server = mesh.server("control")
    with rpc.channel(server) as channel, rpc.translated(server.address):
        yield TaskServiceStub(channel), VideoServiceStub(channel)


def start_task(tasks: TaskServiceStub, videos: VideoServiceStub, video: Path, camera: str) -> str:
    (stream,) = plan_recordings([video], PlanOptions(camera=camera, at=AT, start_ms=_START_MS)).streams
    request = pb.CreateTaskRequest(pipeline=VEHICLES, video=pb.TaskVideo(recordings=send(videos, stream)))
    return tasks.CreateTask(request).task.id


def _kill_midway(mesh: Mesh, tasks: TaskServiceStub, id: str) -> float | None:
    """Once some results are committed. Gives its progress, or None if the task was quicker."""
    some = pb.ListTaskResultsRequest(id=id, node="track", limit=1)
    require(
        "the task's first results",
        lambda: any(reply.results for reply in tasks.ListTaskResults(some)) or _has_ended(tasks, id),
        5 * RECOVERY_S,
        every_s=0.1,
    )
    note("kill -9 worker")
    at_death: list[pb.Task] = []
    crash(mesh.running("worker"), lambda: at_death.append(_task(tasks, id)))
    (task,) = at_death
    return task.done_ms / task.total_ms if task.done_ms < task.total_ms else None


def _task(tasks: TaskServiceStub, id: str) -> pb.Task:
    return tasks.GetTask(pb.GetTaskRequest(id=id)).task


def _has_ended(tasks: TaskServiceStub, id: str) -> bool:
    return _task(tasks, id).ended_ms > 0


def _found(tasks: TaskServiceStub, id: str) -> Found:
    def keys(node: str) -> Iterable[str]:
        for reply in tasks.ListTaskResults(pb.ListTaskResultsRequest(id=id, node=node)):
            for result in reply.results:
                value = json.loads(result.json)["value"]
                yield json.dumps([result.time_ms, *(value[name] for name in _COMPARED[node])])

    return {node: Counter(keys(node)) for node in _COMPARED}
