"""`roadmesh tasks`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli import planning
from roadmesh.cli.connecting import utf8
from roadmesh.cli.files import check_new, save
from roadmesh.cli.options import settings
from roadmesh.cli.output import emit, say
from roadmesh.cli.scope import From, To, period_of
from roadmesh.cli.task_showing import open_tasks, print_results, print_task, print_tasks, task_row
from roadmesh.domain.errors import InputError
from roadmesh.domain.period import ALWAYS
from roadmesh.v1 import tasks_pb2 as pb

app = typer.Typer(help="Runs a pipeline over video files, or over kept video.", no_args_is_help=True)

_Id = Annotated[str, typer.Argument(metavar="ID", callback=utf8, help="As `tasks list` shows it.")]
_NoWait = Annotated[bool, typer.Option("--no-wait", help="Queue it for a worker, and print its id.")]
_Export = pb.ExportTaskResultsRequest


@app.command()
def run(
    pipeline: Annotated[
        str, typer.Argument(metavar="PIPELINE", help="A YAML file, or a published pipeline's name.")
    ],
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[VIDEO_OR_FOLDER]...", show_default=False)
    ] = None,
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help="With files, by default their name. With none: the camera whose kept video to use.",
        ),
    ] = None,
    at: planning.At = None,
    gps: planning.Gps = None,
    bearing: planning.Bearing = None,
    start: planning.Start = None,
    name_pattern: planning.NamePattern = None,
    assume: planning.Assume = None,
    since: From = None,
    until: To = None,
    recording: Annotated[
        list[str] | None, typer.Option(metavar="ID", callback=utf8, help="A kept file, from `video list`.")
    ] = None,
    timezone: shared.Timezone = None,
    detector: shared.DetectorName = None,
    device: shared.DeviceName = None,
    no_wait: _NoWait = False,
    private: shared.Private = False,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Runs a pipeline, and prints its results. Run it again to resume."""
    from roadmesh.cli import task_running
    from roadmesh.tasks.job import Files

    config = settings(config_file, server, data=data, timezone=timezone, detector=detector, device=device)
    track = str(gps.absolute()) if gps else None
    placing = {"at": at, "gps": track, "bearing": bearing, "start": start, "name_pattern": name_pattern}
    placing |= {"assume": ",".join(assume)} if assume else {}
    if bool(paths) == bool(recording) and (paths or not camera):
        raise InputError("name video files, or give --recording, or --camera for its kept video")
    if not paths:
        _refuse("is for video files", **placing, private=private or None)
    if paths or recording:
        _refuse("is for a camera's kept video, with no files", **{"from": since, "to": until})
    if recording:
        _refuse("is not for --recording, which has its camera", camera=camera)
    if config.server or no_wait:
        _refuse("is not for a worker, which goes by its own configuration", detector=detector, device=device)
    request, files = task_running.request_for(pipeline), None
    if paths:
        placing |= {"camera": camera, "timezone": timezone, "detector": detector, "device": device}
        files = Files(paths=[str(path.absolute()) for path in paths], options=placing)
    else:
        period = period_of(config, since, until, present=False)
        request.video.CopyFrom(
            pb.TaskVideo(
                recordings=recording,
                camera=planning.plan_options(config, camera, None, None, None, None, None).camera,
                from_ms=None if period.from_ms == ALWAYS.from_ms else period.from_ms,
                to_ms=None if period.to_ms == ALWAYS.to_ms else period.to_ms,
            )
        )
    task_running.run(task_running.Wishes(config, not no_wait, purpose, as_json), request, files, private)


@app.command("list")
def list_(
    everybody: Annotated[bool, typer.Option("--all", help="For admins: everybody's.")] = False,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Lists your tasks, newest first. With no server, everybody's."""
    config = settings(config_file, server, data=data)
    with open_tasks(config) as service:
        print_tasks(service.ListTasks(pb.ListTasksRequest(all=everybody or not config.server)).tasks, as_json)


@app.command()
def show(
    id: _Id,
    wait: Annotated[bool, typer.Option("--wait", help="Until it ends. Exit 1 unless it succeeds.")] = False,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Shows a task's state and progress, and which of its nodes were reused."""
    with open_tasks(settings(config, server, data=data)) as service:
        task = service.GetTask(pb.GetTaskRequest(id=id)).task
        if wait:
            from roadmesh.cli.task_running import follow

            task = follow(service, task)
    print_task(task, as_json)
    raise typer.Exit(int(wait and task.state != pb.Task.STATE_SUCCEEDED))


@app.command()
def results(
    id: _Id,
    node: Annotated[
        str, typer.Option(metavar="NAME", callback=utf8, help="Any node; by default, the outputs.")
    ] = "",
    type: Annotated[
        str, typer.Option("--type", metavar="TYPE", callback=utf8, help="Where a node writes several.")
    ] = "",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV that is safe in a spreadsheet.")] = False,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Write a new .csv or .jsonl file.")
    ] = None,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Prints or saves what a task has found."""
    if as_csv and (as_json or out):
        raise InputError("--csv prints CSV, so it goes with neither --json nor --out")
    if out and out.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"--out: {out} must be named *.csv or *.jsonl")
    if out:
        check_new(out)
    with open_tasks(settings(config, server, data=data), purpose) as service:
        task = service.GetTask(pb.GetTaskRequest(id=id)).task
        if task.state != pb.Task.STATE_SUCCEEDED:
            say(
                f"These are only the results so far: the task's state is {task_row(task)['state']}.", "yellow"
            )
        if not (out or as_csv):
            print_results(service, pb.ListTaskResultsRequest(id=id, node=node, type=type), as_json)
            return
        is_csv = out is None or out.suffix.lower() == ".csv"
        request = _Export(id=id, node=node, type=type, format=_Export.FORMAT_CSV if is_csv else None)
        _write((reply.data for reply in service.ExportTaskResults(request)), out, as_json)


@app.command()
def cancel(
    id: _Id,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Stops a task. What it has computed is kept."""
    with open_tasks(settings(config, server, data=data)) as service:
        print_tasks([service.CancelTask(pb.CancelTaskRequest(id=id)).task], as_json)


@app.command()
def retry(
    id: _Id,
    no_wait: _NoWait = False,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Goes on with a failed or cancelled task from where it stood, and prints its results."""
    from roadmesh.cli import task_running

    task_running.retry(
        task_running.Wishes(settings(config, server, data=data), not no_wait, purpose, as_json), id
    )


@app.command()
def remove(
    id: _Id,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Cancels a task and forgets it. Its video, and the outputs that other tasks can reuse, stay."""
    with open_tasks(settings(config, server, data=data)) as service:
        service.RemoveTask(pb.RemoveTaskRequest(id=id))
    if as_json:
        print(json.dumps({"id": id, "removed": True}))
    say(f"Removed task {id}.")


def _refuse(why: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} {why}")


def _write(parts: Iterable[bytes], out: Path | None, as_json: bool) -> None:
    if out is None:
        sys.stdout.buffer.writelines(parts)
        return
    save(out, parts)
    emit([{"file": str(out), "bytes": out.stat().st_size}], as_json, ("file", "bytes"))
