"""`roadmesh cameras`."""

import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli.addresses import TakesAddress
from roadmesh.cli.connecting import connected_with_registry
from roadmesh.cli.options import ConfigFile, Data, Json, ServerAddress, blame, settings
from roadmesh.cli.output import Row, emit, printable, say
from roadmesh.config import Config
from roadmesh.domain.cameras import check_group, check_id, check_name
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import parse_position

if TYPE_CHECKING:
    from roadmesh.v1.control_pb2 import Camera
    from roadmesh.v1.control_pb2_grpc import ControlServiceStub

app = typer.Typer(help="Registers, lists, pauses and removes cameras.", no_args_is_help=True)

Ids = Annotated[list[str], typer.Argument(metavar="ID...")]
Group = Annotated[str, typer.Option(metavar="NAME", help="Cameras of a group share Kafka topics.")]
_COLUMNS = ("id", "name", "lat", "lon", "paused", "group", "url")


# The parser's own message would repeat a second half of a URL whose password has a space.
@app.command(cls=TakesAddress, context_settings={"allow_extra_args": True})
def add(
    context: typer.Context,
    camera: Annotated[str, typer.Argument(metavar="ID")],
    url: Annotated[
        str | None,
        typer.Argument(metavar="[URL]", help="rtsp://…, or - for standard input. None if it pushes video."),
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="LAT,LON", help="Where it stands.")] = None,
    bearing: Annotated[float | None, typer.Option(metavar="DEG", help="Where it looks, from north.")] = None,
    nmea: Annotated[str | None, typer.Option(metavar="tcp://HOST:PORT", help="Its position feed.")] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="For people.")] = None,
    group: Group = "",
    paused: Annotated[bool, typer.Option("--paused", help="Do not read it yet.")] = False,
    private: Annotated[bool, typer.Option("--private", help="Only for you, admins and grantees.")] = False,
    update: Annotated[bool, typer.Option("--update", help="Change what is given; '' clears it.")] = False,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Registers a camera, or changes one."""
    from roadmesh.v1.control_pb2 import Camera, RegisterCameraRequest

    if context.args:
        raise InputError("give one id and one URL, each in 'single' quotes")
    if bearing is not None and not at:
        raise InputError("--bearing needs --at")
    if url == "-" and not (url := sys.stdin.readline().strip()):
        raise InputError("standard input has no URL")
    try:
        given = Camera(id=camera, name=name, url=url, nmea_url=nmea, paused=paused or None, group=group)
    except UnicodeError:
        raise InputError("an argument is not UTF-8 text") from None
    if at:
        with blame("--at"):
            given.position.lat, given.position.lon = parse_position(at)
    if bearing is not None:
        given.position.bearing_deg = bearing
    request = RegisterCameraRequest(camera=given, update=update, clear_position=at == "", private=private)
    with open_control(settings(config_file, server=server, data=data), create=True) as control:
        _show([control.RegisterCamera(request).camera], as_json)


@app.command("list")
def list_(
    server: ServerAddress = None, data: Data = None, config_file: ConfigFile = None, as_json: Json = False
) -> None:
    """Lists the cameras, without their passwords."""
    from roadmesh.v1.control_pb2 import ListCamerasRequest

    with open_control(settings(config_file, server=server, data=data)) as control:
        _show((answer.camera for answer in control.ListCameras(ListCamerasRequest())), as_json)


@app.command()
def pause(
    ids: Ids,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Stops taking video from cameras."""
    from roadmesh.v1.control_pb2 import PauseCamerasRequest

    with open_control(settings(config_file, server=server, data=data), create=True) as control:
        _show(control.PauseCameras(PauseCamerasRequest(ids=map(check_id, ids))).cameras, as_json)


@app.command()
def resume(
    ids: Ids,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Takes video from paused cameras again."""
    from roadmesh.v1.control_pb2 import ResumeCamerasRequest

    with open_control(settings(config_file, server=server, data=data), create=True) as control:
        _show(control.ResumeCameras(ResumeCamerasRequest(ids=map(check_id, ids))).cameras, as_json)


@app.command()
def remove(
    ids: Ids,
    force: Annotated[bool, typer.Option("--force", help="Even if unprocessed video is lost.")] = False,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Removes cameras, and the topics of a group that has none left. Their sightings stay."""
    from roadmesh.v1.control_pb2 import RemoveCamerasRequest

    request = RemoveCamerasRequest(ids=map(check_id, ids), force=force)
    with open_control(settings(config_file, server=server, data=data), create=True) as control:
        _show(control.RemoveCameras(request).cameras, as_json)


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE.csv", help="A city's list, with positions.")],
    prefix: Annotated[str, typer.Option(metavar="TEXT", help="Goes before each id.")] = "",
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME=HEADING", help="The file's heading for a column.")
    ] = None,
    with_urls: Annotated[
        bool, typer.Option("--with-urls", help="Take its rtsp:// addresses too. Ingest will open them.")
    ] = False,
    group: Group = "",
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Registers the cameras of a CSV file. Importing it again changes nothing."""
    from roadmesh.control.lists import parse_headings, read_list
    from roadmesh.control.service import MAX_IMPORTED
    from roadmesh.v1.control_pb2 import ImportCamerasRequest

    totals = Counter(imported=0, updated=0, unchanged=0, rejected=0)

    def reject(line: int, reason: str) -> None:
        totals["rejected"] += 1
        print(printable(f"{file}: line {line}: {reason}"), file=sys.stderr)

    config = settings(config_file, server=server, data=data)
    with blame("--column"):
        headings = parse_headings(column or [])
    prefix, group = check_name(prefix, "--prefix"), group and check_group(group)
    cameras = read_list(file, reject, headings, with_urls)
    for camera in cameras.values():
        camera.id, camera.group = prefix + camera.id, group
    lines = list(cameras)
    with open_control(config, create=True) as control:
        for start in range(0, len(lines), MAX_IMPORTED):
            part = lines[start : start + MAX_IMPORTED]
            report = control.ImportCameras(ImportCamerasRequest(cameras=(cameras[line] for line in part)))
            totals.update(imported=report.imported, updated=report.updated, unchanged=report.unchanged)
            for rejection in report.rejected:
                reject(part[rejection.index], rejection.reason)
            if len(lines) > MAX_IMPORTED:
                say(f"{start + len(part):,} of {len(lines):,} cameras")
    emit([totals], as_json, list(totals))
    if totals["rejected"] == totals.total():
        cause = "every row was rejected, for the reasons above" if totals.total() else "it has no rows"
        raise InputError(f"{file}: {cause}")
    if idle := sum(camera.paused for camera in cameras.values()):
        say(f"The list has {idle:,} as not in service. Such a camera is paused when it is first imported.")


def open_control(config: Config, create: bool = False) -> AbstractContextManager["ControlServiceStub"]:
    """`create` is for changes, which need the store for their audit."""
    from roadmesh.control.service import ControlServicer
    from roadmesh.v1.control_pb2_grpc import ControlServiceStub

    return connected_with_registry(config, ControlServiceStub, ControlServicer, create=create)


def _show(cameras: Iterable["Camera"], as_json: bool) -> None:
    emit(map(_row, cameras), as_json, _COLUMNS, "No cameras. Add one with `roadmesh cameras add`.")


def _row(camera: "Camera") -> Row:
    position, is_placed = camera.position, camera.HasField("position")
    return {
        "id": camera.id,
        "name": camera.name or None,
        "lat": position.lat if is_placed else None,
        "lon": position.lon if is_placed else None,
        "bearing_deg": round(position.bearing_deg, 2) if position.HasField("bearing_deg") else None,
        "url": camera.url or None,
        "nmea_url": camera.nmea_url or None,
        "paused": camera.paused,
        "group": camera.group,
        "partition": camera.partition,
    }
