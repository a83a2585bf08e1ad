"""`roadmesh process`."""

from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli import planning
from roadmesh.cli.options import settings
from roadmesh.cli.output import SIGHTING_COLUMNS, emit
from roadmesh.config import Overhead, Preset
from roadmesh.domain.errors import InputError
from roadmesh.domain.sighting import sighting_row


def process(
    paths: Annotated[list[Path], typer.Argument(metavar="VIDEO_OR_FOLDER...", show_default=False)],
    camera: planning.CameraId = None,
    at: planning.At = None,
    gps: planning.Gps = None,
    bearing: planning.Bearing = None,
    start: planning.Start = None,
    name_pattern: planning.NamePattern = None,
    assume: planning.Assume = None,
    timezone: shared.Timezone = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show each file's camera, time and position, and stop.")
    ] = False,
    annotate: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Also write the video with boxes, ids and plates.")
    ] = None,
    preset: Annotated[
        Preset | None, typer.Option(help="Speed against accuracy; balanced by default.")
    ] = None,
    sample_fps: Annotated[
        float | None, typer.Option(metavar="N", help="Frames a second to look at, instead of the preset's.")
    ] = None,
    tiles: Annotated[
        bool | None,
        typer.Option("--tiles/--no-tiles", help="Also search large frames part by part, for small vehicles."),
    ] = None,
    overhead: Annotated[
        Overhead | None,
        typer.Option(help="Count what moves, in a view from straight above; auto by default."),
    ] = None,
    detector: shared.DetectorName = None,
    device: shared.DeviceName = None,
    precision: shared.PrecisionName = None,
    again: Annotated[bool, typer.Option("--again", help="Also process what is already processed.")] = False,
    private: shared.Private = False,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Finds the vehicles in video, and stores their sightings. Run it again to resume."""
    from roadmesh.cli.footage import preview, process_paths

    vision = {"detector": detector, "device": device, "precision": precision, "preset": preset}
    looking = {"sample_fps": sample_fps, "tiles": tiles, "overhead": overhead}
    chosen = settings(config, server, data=data, timezone=timezone, **vision, **looking)
    local = {"annotate": annotate, **looking, **vision}
    if chosen.is_mesh and (
        given := [name.replace("_", "-") for name, value in local.items() if value is not None]
    ):
        raise InputError(f"--{given[0]} is not for a mesh, whose services go by their own configuration")
    options = planning.plan_options(chosen, camera, at, gps, bearing, start, name_pattern, assume)
    if dry_run:
        raise typer.Exit(0 if preview(paths, options, as_json) else 1)
    outcome = process_paths(paths, chosen, options, annotate, again, private, purpose)
    emit(map(sighting_row, outcome.sightings()), as_json, SIGHTING_COLUMNS)
    outcome.report()
    raise typer.Exit(int(outcome.failed))
