"""Reaching the task service, and printing what it gives."""

import json
from collections.abc import Iterable
from contextlib import AbstractContextManager
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from roadmesh.cli.connecting import connected
from roadmesh.cli.output import SIGHTING_COLUMNS, emit, say
from roadmesh.cli.progress import clock
from roadmesh.config import Config
from roadmesh.domain.batches import chunks
from roadmesh.domain.enums import enum_word
from roadmesh.domain.times import format_time
from roadmesh.v1 import tasks_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.v1.tasks_pb2_grpc import TaskServiceStub

_COLUMNS = ("id", "pipeline", "video", "state", "done", "owner", "created", "why")
_ROWS_AT_ONCE, _BRIEF_CHARS = 500, 70


def open_tasks(config: Config, purpose: str = "") -> AbstractContextManager["TaskServiceStub"]:
    from roadmesh.tasks.service import TaskService
    from roadmesh.v1.tasks_pb2_grpc import TaskServiceStub

    return connected(config, TaskServiceStub, TaskService, purpose, needs_store=False)


def task_row(task: pb.Task) -> dict[str, Any]:
    times = {name: getattr(task, f"{name}_ms") for name in ("created", "started", "ended", "expires")}
    return {
        "id": task.id,
        "owner": task.owner,
        "pipeline": task.pipeline,
        "version": task.pipeline_version or None,
        "video": task.title,
        "state": enum_word(pb.Task.State, task.state),
        "reason": task.reason or None,
        "failed_node": task.failed_node or None,
        "progress": round(task.done_ms / task.total_ms, 4) if task.total_ms else 0,
        "video_s": task.total_ms / 1000,
        "paused_s": task.paused_ms / 1000,
        "attempts": task.attempts,
        **{name: format_time(time_ms) if time_ms else None for name, time_ms in times.items()},
        "nodes": [
            {"node": node.name, "stage": node.stage, "work": work_of(node), "output": node.output}
            for node in task.nodes
        ],
    }


def work_of(node: pb.Task.Node) -> str | None:
    return pb.Task.Node.Work.Name(node.work).removeprefix("WORK_").lower() if node.work else None


def why(task: pb.Task) -> str:
    return f"node {task.failed_node}: {task.reason}" if task.failed_node else task.reason


def print_tasks(tasks: Iterable[pb.Task], as_json: bool) -> None:
    def brief(task: pb.Task) -> dict[str, object]:
        row, text = task_row(task), why(task)
        text = text if len(text) <= _BRIEF_CHARS else f"{text[:_BRIEF_CHARS]}…"
        return row | {"done": f"{int(100 * row['progress'])}%", "why": text or None}

    empty = "There are no tasks. Start one with `roadmesh tasks run`."
    emit(map(task_row if as_json else brief, tasks), as_json, _COLUMNS, empty)


def print_task(task: pb.Task, as_json: bool) -> None:
    print_tasks([task], as_json)
    if not as_json:
        row = task_row(task)
        print()
        emit(row["nodes"], False, ("node", "stage", "work", "output"))
        say(
            f"\n{clock(task.done_ms / 1000)} of {clock(task.total_ms / 1000)} of video. "
            f"Attempts: {task.attempts}. Gave way to live video for {clock(task.paused_ms / 1000)}. "
            f"Expires {row['expires']}."
        )
        if task.reason:
            say(why(task), "red" if task.state == pb.Task.STATE_FAILED else "yellow")


def print_results(
    service: "TaskServiceStub", request: pb.ListTaskResultsRequest, as_json: bool, most: int | None = None
) -> None:
    """`most` is for a table."""
    request.limit = 0 if as_json or most is None else most + 1
    texts = (result.json for reply in service.ListTaskResults(request) for result in reply.results)
    if as_json:
        for text in texts:
            print(text)
        return
    is_empty = True
    for page in chunks(map(json.loads, islice(texts, most)), _ROWS_AT_ONCE):
        is_empty = False
        for (_, type), own in groupby(sorted(page, key=_kind), _kind):
            rows = [
                {"time": row["time"], "camera": row["camera"], "node": row["node"]} | row["value"]
                for row in own
            ]
            columns = list(dict.fromkeys(name for row in rows for name in row))
            emit(map(_readable, rows), False, SIGHTING_COLUMNS if type == "sightings" else columns)
    if is_empty:
        say("It has no results.")
    elif next(texts, None):
        say(f"These are the first {most}. For all: roadmesh tasks results {request.id} [--json | --csv]")


def _kind(row: dict[str, Any]) -> tuple[str, str]:
    return row["node"], row["type"]


def _readable(row: dict[str, Any]) -> dict[str, object]:
    return {k: json.dumps(v, ensure_ascii=False) if isinstance(v, list | dict) else v for k, v in row.items()}
