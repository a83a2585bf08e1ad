"""`roadmesh watchlists`, and its commands for entries."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli import lists
from roadmesh.cli import options as shared
from roadmesh.cli.connecting import utf8
from roadmesh.cli.files import save
from roadmesh.cli.lists import Name, open_watchlists, show_lists
from roadmesh.cli.options import blame, settings
from roadmesh.cli.output import emit, printable, say
from roadmesh.config import Config
from roadmesh.domain.dates import DateEvidence, DateOrder
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.table import parse_headings
from roadmesh.domain.times import format_time
from roadmesh.v1 import watchlists_pb2 as pb
from roadmesh.watch.lists.cells import plate_cell
from roadmesh.watch.lists.expiry import parse_expiry

app = typer.Typer(help="Keeps lists of plates that raise an alert when seen.", no_args_is_help=True)

_Plates = Annotated[list[str], typer.Argument(metavar="PLATE...", callback=utf8)]
_Owner = Annotated[
    str, typer.Option(metavar="TEXT", callback=utf8, help="Who answers for an entry. By default, you.")
]
_Reason = Annotated[str, typer.Option(metavar="TEXT", callback=utf8, help="Why a plate is listed.")]
_Expires = Annotated[str, typer.Option(metavar="WHEN", help="Its last day, a time, or a length such as 90d.")]
_COLUMNS = ("plate", "owner", "reason", "expires")
_PART_BYTES = 2**20
_SHOWN = 100


@app.command("import")
def import_(
    name: Name,
    file: Annotated[
        Path, typer.Argument(metavar="FILE.csv", help="Columns: plate, owner, reason and expires.")
    ],
    owner: _Owner = "",
    reason: _Reason = "",
    expires: _Expires = "",
    replace: Annotated[bool, typer.Option("--replace", help="Remove the entries that it lacks.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace even if rows are rejected.")] = False,
    date_order: Annotated[
        DateOrder | None,
        typer.Option(case_sensitive=False, help="Whether 01/02/2027 has the day or the month first."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=HEADING", callback=utf8, help="The file's own heading for a column."),
    ] = None,
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Adds a file's entries to a new or an existing list. Options fill in what rows leave out."""
    from roadmesh import rpc
    from roadmesh.watch.lists.sheet import NAMES

    config = settings(config_file, server, data=data, timezone=timezone)
    with blame("--column"):
        headings = parse_headings(column or (), NAMES)
    if not file.is_file():
        raise InputError(
            f"{file}: {'not a file, but a folder or a pipe' if file.exists() else 'no such file'}"
        )
    start = pb.ImportWatchlistRequest.Start(
        watchlist=name,
        file_name=file.name.encode(errors="replace").decode(),
        defaults=pb.WatchlistEntry(
            owner=owner, reason=reason, expires_ms=_expiry_ms(expires, config, date_order) if expires else 0
        ),
        timezone=config.timezone,
        replace=replace,
        force=force,
        date_order=date_order,
        headings=headings,
        size_bytes=file.stat().st_size,
    )
    with open_watchlists(config, purpose, create=True) as service:
        reply = rpc.upload(service.ImportWatchlist, _requests(start, file))
    for rejection in reply.rejections:
        say(printable(f"{file}: {rejection}"))
    if more := reply.rejected - len(reply.rejections):
        say(f"{file}: {counted(more, 'more row was', 'more rows were')} rejected")
    totals = {field: getattr(reply, field) for field in ("imported", "rejected", "expired")}
    row = {"watchlist": reply.watchlist.name, **totals, "entries": reply.watchlist.entries}
    emit([row], as_json, list(row))


@app.command()
def add(
    name: Name,
    plates: _Plates,
    reason: _Reason,
    expires: _Expires,
    owner: _Owner = "",
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Adds plates to a new or an existing list. Quote one that has a space."""
    config = settings(config_file, server, data=data, timezone=timezone)
    entry = partial(pb.WatchlistEntry, owner=owner, reason=reason, expires_ms=_expiry_ms(expires, config))
    request = pb.ChangeEntriesRequest(watchlist=name, add=[entry(plate=plate) for plate in plates])
    with open_watchlists(config, purpose, create=True) as service:
        show_lists([service.ChangeEntries(request).watchlist], as_json)
    say(f"Listed {', '.join(map(repr, plates))} until {format_time(request.add[0].expires_ms)}.")


@app.command()
def remove(
    name: Name,
    plates: _Plates,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Takes plates off a list."""
    with open_watchlists(settings(config_file, server, data=data), purpose) as service:
        reply = service.ChangeEntries(pb.ChangeEntriesRequest(watchlist=name, remove=plates))
        show_lists([reply.watchlist], as_json)


@app.command()
def show(
    name: Name,
    plate: Annotated[
        str,
        typer.Option("--plate", metavar="PLATE", callback=utf8, help="Only this one. It may have ? and *."),
    ] = "",
    limit: Annotated[
        int | None, typer.Option(min=0, max=2**31, metavar="N", help=f"0 for all. A table has {_SHOWN}.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write a file that `import` takes.")
    ] = None,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Shows a list's entries that are in force."""
    is_glance = limit is None and not (as_json or out)
    request = pb.ListEntriesRequest(watchlist=name, plate=plate, limit=_SHOWN + 1 if is_glance else limit)
    with open_watchlists(settings(config_file, server, data=data), purpose) as service:
        rows = (
            dict(zip(_COLUMNS, (one.plate, one.owner, one.reason, format_time(one.expires_ms)), strict=True))
            for reply in service.ListEntries(request)
            for one in reply.entries
        )
        if out:
            cells = (row | {"plate": plate_cell(row["plate"])} for row in rows)
            save(out, map(str.encode, csv_lines(cells, _COLUMNS)))
            say(f"Wrote {out}.")
        elif is_glance and len(first := list(rows)) > _SHOWN:
            emit(first[:_SHOWN], as_json, _COLUMNS)
            say("There are more. Give --plate, --out, or --limit 0.")
        else:
            emit(first if is_glance else rows, as_json, _COLUMNS, "There is no such entry.")


for _command in (lists.list_, lists.set_, lists.delete):
    app.command(_command.__name__.rstrip("_"))(_command)


def _expiry_ms(text: str, config: Config, order: DateOrder | None = None) -> int:
    (dates := DateEvidence()).add(text.strip())
    try:
        order = order or dates.order()
    except InputError:
        raise InputError(
            f"--expires: {text!r} could be day/month or month/day; write it as 2027-03-01"
        ) from None
    with blame("--expires"):
        return parse_expiry(text, config.zone, order)


def _requests(start: pb.ImportWatchlistRequest.Start, path: Path) -> Iterator[pb.ImportWatchlistRequest]:
    with path.open("rb") as file:
        yield pb.ImportWatchlistRequest(start=start)
        while part := file.read(_PART_BYTES):
            yield pb.ImportWatchlistRequest(data=part)
