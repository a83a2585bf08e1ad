"""`roadmesh gps`."""

from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli.options import ConfigFile, Data, Json, Timezone, blame, settings
from roadmesh.cli.output import emit, say
from roadmesh.domain.times import format_time, to_ms


def gps(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A GPX, NMEA or DJI SRT file.")],
    timezone: Timezone = None,
    as_json: Json = False,
    data: Data = None,
    config: ConfigFile = None,
) -> None:
    """Prints each valid fix of a GPS file."""
    from roadmesh.ingest.gps.reader import read_gps, require_fixes

    zone = settings(config, timezone=timezone).zone
    log = require_fixes(file, read_gps(file))
    with blame(str(file)):
        rows = [
            {"time": fix.clock and format_time(to_ms(fix.clock, zone)), "lat": fix.lat, "lon": fix.lon}
            for fix in log.fixes
        ]
    for note in log.notes:
        say(f"note: {file}: {note}", style="yellow")
    emit(rows, as_json, ("time", "lat", "lon"))
