"""`roadmesh import`."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli.connecting import connected
from roadmesh.cli.options import ConfigFile, Data, Json, Private, ServerAddress, Timezone, blame, settings
from roadmesh.cli.output import emit, printable
from roadmesh.config import Config
from roadmesh.domain.cameras import check_id
from roadmesh.domain.dates import DateOrder
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import parse_position
from roadmesh.domain.table import parse_headings
from roadmesh.index.columns import NAMES


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE.csv", help="Columns: plate, time, lat and lon.")],
    date_order: Annotated[
        DateOrder | None,
        typer.Option(case_sensitive=False, help="Whether 01/02/2026 has the day or the month first."),
    ] = None,
    camera: Annotated[str, typer.Option(metavar="ID", help="For rows that name no camera.")] = "",
    at: Annotated[str | None, typer.Option(metavar="LAT,LON", help="For rows with no position.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=HEADING", help="The file's own heading for a column, such as plate=Tag."),
    ] = None,
    private: Private = False,
    timezone: Timezone = None,
    data: Data = None,
    server: ServerAddress = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Adds sightings from a CSV file. Importing the same rows again adds nothing."""
    from roadmesh.index.importer import Reading, SightingsFile
    from roadmesh.index.remote import send_rows
    from roadmesh.index.service import IndexService
    from roadmesh.privacy.room import make_room
    from roadmesh.v1.index_pb2_grpc import IndexServiceStub

    def reject(line: int, reason: str) -> None:
        # Not through Rich, which would take longer over a file of bad rows than the import itself.
        print(printable(f"{file}: line {line}: {reason}"), file=sys.stderr)

    config = settings(config_file, server, data=data, timezone=timezone)
    with blame("--column"):
        headings = parse_headings(column or (), NAMES)
    with blame("--at"):
        position = None if at is None else parse_position(at)
    with blame("--camera"):
        camera = camera and check_id(camera)
    reading = Reading(config.zone, date_order, headings, camera, position, _camera_positions(config))
    source = SightingsFile(file, reading)
    if not (config.server or config.cassandra):
        make_room(config)
    with connected(config, IndexServiceStub, IndexService, create=True) as index:
        report = source.import_with(partial(send_rows, index, private), reject)
    totals = asdict(report)
    emit([totals], as_json, list(totals))
    if report.rejected and report.rejected == sum(totals.values()):
        raise InputError(f"{file}: every row was rejected, for the reasons above")


def _camera_positions(config: Config) -> Callable[[str], tuple[float, float] | None]:
    """The registry is read only if a row needs it."""

    @cache
    def registered() -> dict[str, tuple[float, float]]:
        from roadmesh.cli.cameras import open_control
        from roadmesh.v1.control_pb2 import ListCamerasRequest

        with open_control(config) as control:
            cameras = [reply.camera for reply in control.ListCameras(ListCamerasRequest())]
        placed = [camera for camera in cameras if camera.HasField("position")]
        names = Counter(camera.name for camera in placed)
        known = {c.name: c for c in placed if names[c.name] == 1} | {c.id: c for c in placed}
        return {key: (camera.position.lat, camera.position.lon) for key, camera in known.items()}

    def position(camera: str) -> tuple[float, float] | None:
        configured = config.cameras[camera].at if camera in config.cameras else None
        return configured or (registered().get(camera) if camera else None)

    return position
