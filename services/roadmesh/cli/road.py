"""`roadmesh road`."""

import json
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
import yaml

from roadmesh.cli import filters, scope
from roadmesh.cli.connecting import connected, utf8
from roadmesh.cli.options import ConfigFile, Data, Json, Purpose, ServerAddress, Timezone, settings
from roadmesh.cli.output import Row, emit, say
from roadmesh.config import Config
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import format_time
from roadmesh.rpc.messages import sendable, to_period
from roadmesh.v1 import road_pb2 as pb
from roadmesh.watch.road.files import read_layout, to_values

if TYPE_CHECKING:
    from roadmesh.v1.road_pb2_grpc import RoadServiceStub

app = typer.Typer(help="Lines and zones on a camera's picture, and what crosses them.", no_args_is_help=True)

_Camera = Annotated[str, typer.Argument(metavar="CAMERA", callback=utf8)]


@app.command()
def show(
    camera: _Camera,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Prints a camera's lines and zones, as a file for `road set`."""
    with _road(settings(config_file, server, data=data)) as road:
        layout = road.GetLayout(pb.GetLayoutRequest(camera=camera)).layout
    if not (layout.lines or layout.zones):
        say(f"Camera {camera} has no lines or zones. Draw them in the console, or use `roadmesh road set`.")
    if as_json:
        print(json.dumps(to_values(layout)))
    else:
        print(
            yaml.safe_dump(to_values(layout), default_flow_style=None, sort_keys=False, allow_unicode=True),
            end="",
        )


@app.command("set")
def set_(
    camera: _Camera,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="YAML or JSON, as `road show` prints.")],
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Replaces a camera's lines and zones, for video that is analysed from now on."""
    request = pb.SetLayoutRequest(camera=camera, layout=read_layout(file))
    with _road(settings(config_file, server, data=data), create=True) as road:
        saved = road.SetLayout(request)
    if as_json:
        print(json.dumps(to_values(saved.layout)))
    lines, zones = counted(len(saved.layout.lines), "line"), counted(len(saved.layout.zones), "zone")
    say(f"Camera {camera} has {lines} and {zones}.")
    if saved.no_video:
        say("No video of it has been taken in yet. If some should have been, check its id.", style="yellow")


@app.command()
def counts(
    camera: filters.Camera = None,
    line: Annotated[str | None, typer.Option(metavar="NAME", help="Only this line's.", callback=utf8)] = None,
    start: scope.From = None,
    end: scope.To = None,
    step: Annotated[
        str, typer.Option(metavar="LENGTH", help="In steps of 1m, 5m, 15m, 30m, 1h, 1d or 1w.", callback=utf8)
    ] = "",
    types: Annotated[
        list[str] | None,
        typer.Option("--type", metavar="TYPE", help="Such as truck or person. Without it, all vehicles."),
    ] = None,
    split: Annotated[bool, typer.Option("--split", help="A row for each type.")] = False,
    purpose: Purpose = "",
    timezone: Timezone = None,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Counts the crossings of each line, in each direction."""
    config = settings(config_file, server, data=data, timezone=timezone)
    request = pb.CountCrossingsRequest(
        camera=camera and sendable(camera),
        line=line,
        period=to_period(scope.period_of(config, start, end, present=False)),
        step=step,
        timezone=config.timezone,
        labels=map(sendable, types or ()),
        by_label=split,
    )
    parts = (*(("from", "to") if step else ()), *(("label",) if split else ()))
    with _road(config, purpose) as road:
        emit(
            (_row(count) for page in road.CountCrossings(request) for count in page.counts),
            as_json,
            ("camera", "line", *parts, "left_to_right", "right_to_left", "total"),
            "No crossings. `roadmesh road show CAMERA` lists a camera's lines.",
        )


def _row(count: pb.CrossingCount) -> Row:
    has_step = count.HasField("from_ms")
    return {
        "camera": count.camera,
        "line": count.line,
        "from": format_time(count.from_ms) if has_step else None,
        "to": format_time(count.to_ms) if has_step else None,
        "label": count.label or None,
        "left_to_right": count.left_to_right,
        "right_to_left": count.right_to_left,
        "total": count.left_to_right + count.right_to_left,
    }


def _road(
    config: Config, purpose: str = "", create: bool = False
) -> AbstractContextManager["RoadServiceStub"]:
    from roadmesh.v1.road_pb2_grpc import RoadServiceStub
    from roadmesh.watch.road.service import RoadService

    return connected(config, RoadServiceStub, RoadService, purpose, create)
