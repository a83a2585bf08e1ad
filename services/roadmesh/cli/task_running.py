"""Starts a task and sees it to its end: in this process, or on a server's workers."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import typer

from roadmesh import rpc
from roadmesh.cli import planning
from roadmesh.cli.connecting import connected
from roadmesh.cli.footage import plan_with_notes
from roadmesh.cli.output import say
from roadmesh.cli.pipelines import text_of
from roadmesh.cli.progress import VideoProgress, clock
from roadmesh.cli.task_showing import print_results, print_tasks, why, work_of
from roadmesh.cli.video import open_video
from roadmesh.config import Config
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.ingest.plan import Plan, PlanOptions
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource
from roadmesh.privacy.room import make_room
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.store import Store
from roadmesh.tasks.footage import Footage
from roadmesh.tasks.job import Files, Job, Stream
from roadmesh.tasks.service import TaskService
from roadmesh.v1 import tasks_pb2 as pb
from roadmesh.v1.tasks_pb2_grpc import TaskServiceStub
from roadmesh.video.uploads import send

_POLL_S, _OUTAGE_S, _NO_WORKER_S = 0.25, 300, 10
_SHOWN_ROWS = 50
_OPEN = (pb.Task.STATE_QUEUED, pb.Task.STATE_RUNNING, pb.Task.STATE_PAUSED)


@dataclass(frozen=True)
class Wishes:
    config: Config
    wait: bool
    purpose: str
    as_json: bool

    @property
    def runs_here(self) -> bool:
        return self.wait and not self.config.server


@dataclass(frozen=True)
class _Here:
    store: Store
    service: TaskService


def request_for(pipeline: str) -> pb.CreateTaskRequest:
    """No published name has a dot or a slash."""
    name = pipeline.encode(errors="replace").decode()
    if {".", "/"}.isdisjoint(pipeline):
        return pb.CreateTaskRequest(pipeline=name, resume=True)
    return pb.CreateTaskRequest(yaml=text_of(Path(pipeline)), file_name=name, resume=True)


def run(wishes: Wishes, request: pb.CreateTaskRequest, files: Files | None, private: bool) -> None:
    with _opened(wishes) as (stub, here):
        if files is None:
            return _see_through(wishes, stub, here, stub.CreateTask(request).task)
        stub.CreateTask(_dry(request))
        streams, is_all = _planned(wishes.config, files, wishes.runs_here)
        if here:
            if private:
                raise InputError("--private is for video that is uploaded; a task that runs here keeps none")
            footage = list(map(_footage, streams))
            chosen = here.service.choose(request)
            job = Job(yaml=chosen.pipeline.text, streams=[one.stream for one in footage], files=files)
            names = [one.path.name.encode(errors="replace").decode() for stream in streams for one in stream]
            _see_through(wishes, stub, here, here.service.submit(chosen, job, names, resume=True), footage)
        else:
            request.video.recordings.extend(_upload(wishes, streams, private))
            _see_through(wishes, stub, None, stub.CreateTask(request).task)
    raise typer.Exit(0 if is_all else 1)


def retry(wishes: Wishes, id: str) -> None:
    with _opened(wishes) as (stub, here):
        footage = []
        if here and (files := (job := here.service.job(id)).files):
            chosen = {name: files.options[name] for name in ("detector", "device")}
            wishes = replace(wishes, config=wishes.config.overridden(**chosen))
            footage = list(map(_footage, _planned(wishes.config, files, runs_here=True)[0]))
            if [one.stream for one in footage] != job.streams:
                raise InputError(
                    "its files, or their times or places, have changed; use `roadmesh tasks run`"
                )
        _see_through(wishes, stub, here, stub.RetryTask(pb.RetryTaskRequest(id=id)).task, footage)


def follow(stub: TaskServiceStub, task: pb.Task, server: str = "") -> pb.Task:
    """Until it ends. A task outlasts its server's restart, so this does too."""
    said, began_s = "", time.monotonic()
    answered_s = began_s
    with VideoProgress(task.total_ms / 1000) as progress:
        progress.begin(task.pipeline, task.total_ms / 1000)
        while task.state in _OPEN:
            time.sleep(_POLL_S)
            try:
                with rpc.translated(server or "the server"):
                    task = stub.GetTask(pb.GetTaskRequest(id=task.id)).task
                answered_s, news = time.monotonic(), task.reason if task.state in _OPEN else ""
            except UnavailableError as error:
                if time.monotonic() - answered_s > _OUTAGE_S:
                    raise
                news = f"{error}; still waiting"
            if not news and task.state == pb.Task.STATE_QUEUED and answered_s - began_s > _NO_WORKER_S:
                news = "queued: it waits for a free `worker`"
            if news and news.partition(",")[0] != said.partition(",")[0]:
                say(news, "yellow")
            said = news
            if task.done_ms:
                progress.reach(task.done_ms / 1000)
    return task


@contextmanager
def _opened(wishes: Wishes) -> Iterator[tuple[TaskServiceStub, _Here | None]]:
    made: list[_Here] = []

    def servicer(store: Store, config: Config) -> TaskService:
        made.append(_Here(store, TaskService(store, config, wishes.runs_here)))
        return made[0].service

    with connected(wishes.config, TaskServiceStub, servicer, wishes.purpose, create=True) as stub:
        yield stub, made[0] if wishes.runs_here else None


def _see_through(
    wishes: Wishes, stub: TaskServiceStub, here: _Here | None, task: pb.Task, files: Sequence[Footage] = ()
) -> None:
    if not wishes.wait:
        print_tasks([task], wishes.as_json)
        return
    say(f"Task {task.id}" + (", resumed" if task.attempts else ""))
    began_s, server = time.monotonic(), wishes.config.server
    try:
        if here:
            with _working(here.store, wishes.config, task.id, files):
                task = follow(stub, task)
        else:
            task = follow(stub, task, server.address if server else "")
    except KeyboardInterrupt:
        say("Run it again to resume." if here else f"It goes on; `roadmesh tasks cancel {task.id}` stops it.")
        raise
    if task.state != pb.Task.STATE_SUCCEEDED:
        ending = f"task {task.id} {'failed' if task.state == pb.Task.STATE_FAILED else 'was cancelled'}"
        raise InputError(f"{ending}: {why(task)}" if task.reason else ending)
    print_results(stub, pb.ListTaskResultsRequest(id=task.id), wishes.as_json, _SHOWN_ROWS)
    summary = f"{clock(task.total_ms / 1000)} of video in {clock(time.monotonic() - began_s)}."
    for work in ("computed", "partly_reused", "reused"):
        if names := [node.name for node in task.nodes if work_of(node) == work]:
            summary += f" {work.replace('_', ' ').capitalize()}: {', '.join(names)}."
    say(summary)
    if task.reason:
        say(f"note: {task.reason}", "yellow")


@contextmanager
def _working(store: Store, config: Config, id: str, files: Sequence[Footage]) -> Iterator[None]:
    from roadmesh.inference.models import Models
    from roadmesh.tasks.execution import Executor
    from roadmesh.tasks.worker import Worker

    make_room(config)
    health, closing = Health(), threading.Event()
    worker = Worker(store, config, Executor(store, config, Models(config, closing), files), only=id)
    try:
        with Crew[str](health) as crew:
            crew.start(id, "the task", lambda stop: worker.run(stop, lambda: health.clear("the task")))
            yield
    finally:
        closing.set()
        worker.close()


def _dry(request: pb.CreateTaskRequest) -> pb.CreateTaskRequest:
    dry = pb.CreateTaskRequest(dry_run=True)
    dry.MergeFrom(request)
    return dry


def _planned(config: Config, files: Files, runs_here: bool) -> tuple[Sequence[Sequence[Recording]], bool]:
    """Also whether every file could be read. The others are run all the same, as `process` does."""
    given = cast(dict[str, Any], files.options)
    options = planning.plan_options(
        config.overridden(timezone=given["timezone"]),
        *(given["camera"], given["at"], given["gps"] and Path(given["gps"])),
        *(given["bearing"], given["start"], given["name_pattern"]),
        given.get("assume", "").split(),
    )
    plan = plan_with_notes(paths := list(map(Path, files.paths)), options)
    if runs_here and not plan.streams:
        plan = _unplaced(paths, options) or plan
    faults = "\n".join(f"{fault.path}: {fault.reason}" for fault in plan.unreadable)
    if not plan.streams:
        raise InputError(faults)
    if faults:
        say(f"Could not be read, and left out:\n{faults}", "red")
    return plan.streams, not faults


def _unplaced(paths: Sequence[Path], options: PlanOptions) -> Plan | None:
    """A trial needs no time and no position: what runs here is never searched, and its video is not kept."""
    nowhere = options if options.at or options.gps else replace(options, at=(0, 0))
    start_ms = options.start_ms or 0
    for tried in (nowhere, replace(options, start_ms=start_ms), replace(nowhere, start_ms=start_ms)):
        if tried != options and (plan := plan_with_notes(paths, tried)).streams:
            if tried.start_ms != options.start_ms:
                say("note: times count from 1970-01-01; for real ones give --start", "yellow")
            if tried.at != options.at:
                say("note: positions are 0,0; for real ones give --at or --gps", "yellow")
            return plan
    return None


def _footage(recordings: Sequence[Recording]) -> Footage:
    source = RecordingSource(recordings)
    stream = Stream(
        camera=source.camera,
        id=source.stream,
        lineage=source.lineage,
        recordings=[one.id for one in recordings],
        start_ms=recordings[0].start_ms,
        end_ms=max(one.end_ms for one in recordings),
    )
    return Footage(stream, source)


def _upload(wishes: Wishes, streams: Sequence[Sequence[Recording]], private: bool) -> list[str]:
    lengths_s, ids = [(stream[-1].end_ms - stream[0].start_ms) / 1000 for stream in streams], []
    with (
        open_video(wishes.config, wishes.purpose, create=True) as video,
        VideoProgress(sum(lengths_s)) as bar,
    ):
        for stream, length_s in zip(streams, lengths_s, strict=True):
            bar.begin(f"sending {stream[0].camera}", length_s)
            ids += send(video, stream, private, bar.reach)
    return ids
