"""The options that say whose a video is, and when and where it was filmed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli.options import blame
from roadmesh.config import Config
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import parse_position
from roadmesh.domain.times import parse_time
from roadmesh.ingest.options import ASSUMPTIONS, PlanOptions

CameraId = Annotated[
    str | None, typer.Option("--camera", metavar="ID", help="By default, the name of the file or folder.")
]
At = Annotated[str | None, typer.Option("--at", metavar="LAT,LON", help="Where the camera is.")]
Gps = Annotated[
    Path | None, typer.Option("--gps", metavar="FILE", help="Where it went: a GPX, NMEA or DJI SRT file.")
]
Bearing = Annotated[
    float | None,
    typer.Option("--bearing", metavar="DEGREES", help="Where a fixed camera looks, clockwise from north."),
]
Start = Annotated[
    str | None, typer.Option("--start", metavar="TIME", help="When the video begins, in ISO 8601.")
]
NamePattern = Annotated[
    str | None,
    typer.Option(
        "--name-pattern", metavar="PATTERN", help="The start time in file names, such as %Y%m%d_%H%M%S."
    ),
]
Assume = Annotated[
    list[str] | None,
    typer.Option("--assume", metavar="WORD,...", help=f"How to read the files: {', '.join(ASSUMPTIONS)}."),
]


def assumptions(given: Sequence[str] | None) -> frozenset[str]:
    words = frozenset(",".join(given or ()).lower().replace(",", " ").split())
    if unknown := words - ASSUMPTIONS.keys():
        choices = "".join(f"\n  {word}: {meaning}" for word, meaning in ASSUMPTIONS.items())
        raise InputError(f"--assume: {min(unknown)!r} is not one of these:{choices}")
    for one, other in (("gps-local", "gps-utc"), ("lat-first", "lon-first")):
        if {one, other} <= words:
            raise InputError(f"--assume: give {one} or {other}, not both")
    return words


def plan_options(
    config: Config,
    camera: str | None,
    at: str | None,
    gps: Path | None,
    bearing: float | None,
    start: str | None,
    name_pattern: str | None,
    assume: Sequence[str] | None = None,
) -> PlanOptions:
    with blame("--at"):
        position = None if at is None else parse_position(at)
    with blame("--start"):
        start_ms = None if start is None else parse_time(start, config.zone)
    if bearing is not None and not 0 <= bearing <= 360:
        raise InputError(f"--bearing: {bearing:g} is out of range (0 to 360)")
    with blame("--camera"):
        camera = None if camera is None else check_id(camera)
    return PlanOptions(
        camera,
        position,
        gps,
        start_ms,
        config.zone,
        name_pattern,
        bearing,
        config.cameras,
        assumptions(assume),
    )
