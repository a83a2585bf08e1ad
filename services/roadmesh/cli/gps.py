"""`roadmesh gps`."""

from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli.options import ConfigFile, Data, Json, Timezone, blame, settings
from roadmesh.cli.output import emit, say
from roadmesh.cli.planning import Assume, assumptions
from roadmesh.domain.times import format_time, to_ms


def gps(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A GPX, NMEA or DJI SRT file, or a video.")],
    timezone: Timezone = None,
    assume: Assume = None,
    as_json: Json = False,
    data: Data = None,
    config: ConfigFile = None,
) -> None:
    """Prints each valid fix of a GPS file, or of the GPS inside a video."""
    from roadmesh.ingest.gps.log import assumed_clock
    from roadmesh.ingest.gps.reader import read_gps, require_fixes

    zone = settings(config, timezone=timezone).zone
    assumed = assumptions(assume)
    log = require_fixes(file, read_gps(file, assumed))
    clocks = [fix.clock and assumed_clock(fix.clock, assumed) for fix in log.fixes]
    with blame(str(file)):
        rows = [
            {"time": clock and format_time(to_ms(clock, zone)), "lat": fix.lat, "lon": fix.lon}
            for fix, clock in zip(log.fixes, clocks, strict=True)
        ]
    for note in log.notes:
        say(f"note: {file}: {note}", style="yellow")
    emit(rows, as_json, ("time", "lat", "lon"))
