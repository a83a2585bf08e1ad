"""`roadmesh import`."""

import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli.options import ConfigFile, Data, Json, ServerAddress, Timezone, settings
from roadmesh.cli.output import emit, printable
from roadmesh.domain.errors import InputError
from roadmesh.index.dates import DateOrder


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE.csv", help="Columns: plate, time, lat and lon.")],
    date_order: Annotated[
        DateOrder | None,
        typer.Option(case_sensitive=False, help="Whether 01/02/2026 has the day or the month first."),
    ] = None,
    timezone: Timezone = None,
    data: Data = None,
    server: ServerAddress = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Adds sightings from a CSV file. Importing the same rows again adds nothing."""
    from roadmesh.index.importer import SightingsFile
    from roadmesh.store import open_store

    def reject(line: int, reason: str) -> None:
        # Not through Rich, which would take longer over a file of bad rows than the import itself.
        print(printable(f"{file}: line {line}: {reason}"), file=sys.stderr)

    config = settings(config_file, server, data=data, timezone=timezone)
    source = SightingsFile(file, config.zone, date_order)
    if config.server:
        from roadmesh.index.remote import send_rows

        report = source.import_with(partial(send_rows, config.server), reject)
    else:
        with open_store(config) as store:
            report = source.import_into(store, reject)
    totals = asdict(report)
    emit([totals], as_json, list(totals))
    if report.rejected and report.rejected == sum(totals.values()):
        raise InputError(f"{file}: every row was rejected, for the reasons above")
