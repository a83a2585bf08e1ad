"""`roadmesh audit`."""

import json
from typing import Annotated

import typer

from roadmesh.cli.connecting import open_access, utf8
from roadmesh.cli.options import ConfigFile, Data, Json, Purpose, ServerAddress, Timezone, blame, settings
from roadmesh.cli.output import Row, emit
from roadmesh.cli.scope import From, To, period_of
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time, parse_time
from roadmesh.v1 import access_pb2 as pb

app = typer.Typer(help="Reads and verifies the audit log, and erases search terms.", no_args_is_help=True)

_SHOWN_CHARS = 100


@app.command("list")
def list_(
    user: Annotated[str, typer.Option(metavar="NAME", callback=utf8)] = "",
    start: From = None,
    end: To = None,
    limit: Annotated[int, typer.Option(metavar="N", min=0, max=10**9, help="0 for all.")] = 100,
    purpose: Purpose = "",
    timezone: Timezone = None,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Lists entries, newest first. Reading them is an entry too."""
    config = settings(config_file, server=server, data=data, timezone=timezone)
    period = period_of(config, start, end, False)
    request = pb.ReadAuditRequest(
        user=user, from_ms=period.from_ms if start else None, to_ms=period.to_ms if end else None, limit=limit
    )
    with open_access(config, purpose) as access:
        rows = (_row(entry, as_json) for page in access.ReadAudit(request) for entry in page.entries)
        emit(rows, as_json, ("number", "time", "user", "action", "purpose", "terms"), "No entries.")


@app.command()
def verify(
    known: Annotated[
        str,
        typer.Option(
            "--hash", metavar="HEX", help="From an earlier run; shows a cut-off end.", callback=utf8
        ),
    ] = "",
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Checks the chain, and prints its last hash. Keep that elsewhere, for the next check."""
    with open_access(settings(config_file, server=server, data=data)) as access:
        found = access.VerifyAudit(pb.VerifyAuditRequest(known_hash=known))
    row = {"entries": found.entries, "hash": found.hash or None, "fault": found.fault or None}
    emit([row], as_json, ("entries", "hash"))
    if found.fault:
        raise InputError(f"the audit log is not whole: {found.fault}")


@app.command()
def erase(
    plate: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Entries that name it.", callback=utf8)
    ] = None,
    before: Annotated[str | None, typer.Option(metavar="TIME", help="Entries made before then.")] = None,
    purpose: Purpose = "",
    timezone: Timezone = None,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Erases what entries asked for. Who and when remain, and the chain still verifies."""
    if (plate is None) == (before is None):
        raise InputError("give either --plate or --before")
    config = settings(config_file, server=server, data=data, timezone=timezone)
    with blame("--before"):
        before_ms = None if before is None else parse_time(before, config.zone)
    with open_access(config, purpose) as access:
        erased = access.EraseAuditTerms(pb.EraseAuditTermsRequest(plate=plate, before_ms=before_ms)).erased
    emit([{"erased": erased}], as_json, ["erased"])


def _row(entry: pb.AuditEntry, as_json: bool) -> Row:
    if as_json:
        terms = json.loads(entry.terms) if entry.HasField("terms") else None
    else:
        terms = (entry.terms[:_SHOWN_CHARS] + "…" * (len(entry.terms) > _SHOWN_CHARS)) or "(erased)"
    return {
        "number": entry.number,
        "time": format_time(entry.time_ms),
        "user": entry.user,
        "action": entry.action,
        "purpose": entry.purpose or None,
        "terms": terms,
        "hash": entry.hash,
    }
