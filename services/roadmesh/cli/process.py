"""`roadmesh process`."""

from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.options import blame, settings
from roadmesh.cli.output import SIGHTING_COLUMNS, emit, sighting_row
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import parse_position
from roadmesh.domain.times import parse_time

_MAX_CAMERA_CHARACTERS = 200


def process(
    paths: Annotated[list[Path], typer.Argument(metavar="VIDEO_OR_FOLDER...", show_default=False)],
    camera: Annotated[
        str | None, typer.Option(metavar="ID", help="By default, the name of the file or folder.")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="LAT,LON", help="Where the camera is.")] = None,
    gps: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where it went: a GPX, NMEA or DJI SRT file.")
    ] = None,
    bearing: Annotated[
        float | None,
        typer.Option(metavar="DEGREES", help="Where a fixed camera looks, clockwise from north."),
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the video begins, in ISO 8601.")
    ] = None,
    name_pattern: Annotated[
        str | None,
        typer.Option(metavar="PATTERN", help="The start time in file names, such as %Y%m%d_%H%M%S."),
    ] = None,
    timezone: shared.Timezone = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show each file's camera, time and position, and stop.")
    ] = False,
    annotate: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Also write the video with boxes, ids and plates.")
    ] = None,
    sample_fps: Annotated[
        float | None, typer.Option(metavar="N", help="Frames a second to look at; 5 by default.")
    ] = None,
    detector: shared.DetectorName = None,
    device: shared.DeviceName = None,
    precision: shared.PrecisionName = None,
    again: Annotated[bool, typer.Option("--again", help="Also process what is already processed.")] = False,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Finds the vehicles in video, and stores their sightings. Run it again to resume."""
    from roadmesh.cli.footage import preview, process_paths
    from roadmesh.ingest.plan import PlanOptions

    chosen = settings(
        config,
        server,
        data=data,
        timezone=timezone,
        sample_fps=sample_fps,
        detector=detector,
        device=device,
        precision=precision,
    )
    local = {"annotate": annotate, "sample-fps": sample_fps, "detector": detector}
    local |= {"device": device, "precision": precision}
    if chosen.is_mesh and (given := [name for name, value in local.items() if value is not None]):
        raise InputError(f"--{given[0]} is not for a mesh, whose services go by their own configuration")
    with blame("--at"):
        position = None if at is None else parse_position(at)
    with blame("--start"):
        start_ms = None if start is None else parse_time(start, chosen.zone)
    if bearing is not None and not 0 <= bearing <= 360:
        raise InputError(f"--bearing: {bearing:g} is out of range (0 to 360)")
    if camera is not None and not (camera.strip() and len(camera) <= _MAX_CAMERA_CHARACTERS):
        raise InputError(f"--camera: a name has 1 to {_MAX_CAMERA_CHARACTERS} characters")
    options = PlanOptions(camera, position, gps, start_ms, chosen.zone, name_pattern, bearing, chosen.cameras)
    if dry_run:
        raise typer.Exit(0 if preview(paths, options, as_json) else 1)
    outcome = process_paths(paths, chosen, options, annotate, again)
    emit(map(sighting_row, outcome.sightings()), as_json, SIGHTING_COLUMNS)
    outcome.report()
    raise typer.Exit(int(outcome.failed))
