"""`roadmesh health`."""

import json
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli.connecting import connected_with_registry, utf8
from roadmesh.cli.options import ConfigFile, Data, Json, ServerAddress, settings
from roadmesh.cli.output import Row, emit, say
from roadmesh.config import Config
from roadmesh.domain.enums import enum_word
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import format_time
from roadmesh.v1 import monitor_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.v1.monitor_pb2_grpc import MonitorServiceStub

_COLUMNS = ("camera", "state", "plate_px", "read_rate", "vehicles", "view", "problems")


def health(
    find: Annotated[
        str, typer.Option(metavar="TEXT", help="Only cameras with this in their id or name.", callback=utf8)
    ] = "",
    problems: Annotated[bool, typer.Option("--problems", help="Only cameras with a problem.")] = False,
    accept_view: Annotated[
        str | None,
        typer.Option(
            metavar="CAMERA", help="Take this camera's changed view for the right one.", callback=utf8
        ),
    ] = None,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Shows whether analysis keeps up, the days of disk left, and how well each camera sees."""
    with _monitor(settings(config_file, server, data=data)) as monitor:
        if accept_view is not None:
            monitor.AcceptView(pb.AcceptViewRequest(camera=accept_view))
            say(f"The present view of camera {accept_view} is taken for the right one.")
            return
        first, *pages = monitor.GetHealth(pb.GetHealthRequest(find=find, only_problems=problems))
    site, cameras = first.site, [camera for page in pages for camera in page.cameras]
    if as_json:
        for row in (_pace_row(site.pace), *map(_disk_row, site.disks), *map(_camera_row, cameras)):
            print(json.dumps(row))
        return
    _tell(site)
    rows = (_camera_row(one) | {"problems": [_name(p) for p in one.problems] or None} for one in cameras)
    emit(rows, False, _COLUMNS)
    for name, advice in dict.fromkeys((_name(p), p.advice) for one in cameras for p in one.problems):
        say(f"{name.capitalize()}: {advice}", style="yellow")


def _tell(site: pb.SiteHealth) -> None:
    parts: list[tuple[str, pb.Pace | pb.Disk]] = [("", site.pace)]
    for title, part in parts + [(f"Disk of {disk.name}: ", disk) for disk in site.disks]:
        is_bad = part.HasField("problem")
        say(f"{title}{part.summary} {part.problem.advice}".strip(), style="yellow" if is_bad else None)
    if site.disks_note:
        say(site.disks_note)
    say(f"{counted(site.cameras, 'camera')}, {site.cameras_with_problems:,} with a problem.")


def _name(problem: pb.Problem) -> str:
    return enum_word(pb.Problem.Kind, problem.kind)


def _problems(*problems: pb.Problem) -> Row:
    rows = [
        {"name": _name(one), "summary": one.summary, "advice": one.advice} for one in problems if one.kind
    ]
    return {"problems": rows}


def _pace_row(pace: pb.Pace) -> Row:
    figures = {"cameras": pace.cameras, "behind": pace.behind, "lag_s": pace.lag_ms / 1000}
    return {"kind": "pace", "keeps_up": not pace.behind, **figures, **_problems(pace.problem)}


def _disk_row(disk: pb.Disk) -> Row:
    return {
        "kind": "disk",
        "name": disk.name,
        "free_bytes": disk.free_bytes,
        "total_bytes": disk.total_bytes,
        "growth_bytes_per_day": disk.growth_bytes_per_day if disk.HasField("growth_bytes_per_day") else None,
        "days_left": round(disk.days_left, 1) if disk.HasField("days_left") else None,
        **_problems(disk.problem),
    }


def _camera_row(camera: pb.CameraReport) -> dict[str, object]:
    quality = camera.quality
    return {
        "kind": "camera",
        "camera": camera.health.camera,
        "state": enum_word(pb.CameraHealth.State, camera.health.state),
        "plate_px": quality.plate_px or None,
        "read_rate": round(quality.read / quality.vehicles, 2) if quality.vehicles else None,
        "vehicles": None if quality.count_only else quality.vehicles,
        "view": enum_word(pb.CameraQuality.View, quality.view) if quality.view else None,
        "view_changed": format_time(quality.changed_ms) if quality.changed_ms else None,
        **_problems(*camera.problems),
    }


def _monitor(config: Config) -> AbstractContextManager["MonitorServiceStub"]:
    from roadmesh.control.monitor import MonitorService
    from roadmesh.v1.monitor_pb2_grpc import MonitorServiceStub

    return connected_with_registry(config, MonitorServiceStub, MonitorService)
