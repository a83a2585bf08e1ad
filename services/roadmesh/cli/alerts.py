"""`roadmesh alerts`."""

import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.connecting import connected, utf8
from roadmesh.cli.files import save
from roadmesh.cli.options import settings
from roadmesh.cli.output import Row, emit, printable, say
from roadmesh.cli.scope import From, To, period_of
from roadmesh.config import Config
from roadmesh.domain.alerts import KINDS, VERDICTS, alert_filter, alert_row
from roadmesh.domain.errors import InputError
from roadmesh.rpc.following import Following
from roadmesh.rpc.messages import to_period
from roadmesh.v1 import alerts_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.v1.alerts_pb2_grpc import AlertServiceStub

app = typer.Typer(help="Lists, follows and reviews alerts.", no_args_is_help=True)

_Texts = list[str] | None
Kinds = Annotated[_Texts, typer.Option("--kind", metavar="KIND", help=f"Any of {', '.join(KINDS)}.")]
Names = Annotated[
    _Texts, typer.Option("--name", metavar="NAME", callback=utf8, help="A query, watchlist, line or zone.")
]
Cameras = Annotated[_Texts, typer.Option("--camera", metavar="ID", callback=utf8, help="Only this one's.")]
Plate = Annotated[str, typer.Option("--plate", metavar="PLATE", callback=utf8, help="As read or as listed.")]
_Id = Annotated[str, typer.Argument(metavar="ID", callback=utf8, help="As `alerts list` shows it.")]
_Note = Annotated[str, typer.Option("--note", metavar="TEXT", callback=utf8, help="Kept with the verdict.")]

_COLUMNS = ("time", "kind", "name", "camera", "state", "summary", "id")
_USUAL_LIMIT = 100


def open_alerts(
    config: Config, purpose: str = "", create: bool = False
) -> AbstractContextManager["AlertServiceStub"]:
    from roadmesh.v1.alerts_pb2_grpc import AlertServiceStub
    from roadmesh.watch.alerts.service import AlertService

    return connected(config, AlertServiceStub, AlertService, purpose, create)


@app.command("list")
def list_(
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Print each as it is raised.")] = False,
    cursor: Annotated[
        str | None,
        typer.Option("--cursor", metavar="CURSOR", callback=utf8, help="Follow from after this alert, or 0."),
    ] = None,
    kinds: Kinds = None,
    names: Names = None,
    cameras: Cameras = None,
    plate: Plate = "",
    verdicts: Annotated[
        _Texts, typer.Option("--verdict", metavar="VERDICT", help=f"Any of {', '.join(VERDICTS)}.")
    ] = None,
    historical: Annotated[
        bool | None,
        typer.Option(help="Those from old footage. By default they are listed, and not followed."),
    ] = None,
    start: From = None,
    end: To = None,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=10**9, help=f"0 for all. A list has {_USUAL_LIMIT} by default."),
    ] = None,
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Lists alerts, the latest raised first, or follows them."""
    config = settings(config_file, server, data=data, timezone=timezone)
    wanted = alert_filter(kinds or (), names or (), cameras or (), plate, verdicts or ())
    if follow or cursor is not None:
        if start or end:
            raise InputError("--from and --to are for a list; to follow from the past, give --cursor")
        asked = pb.SubscribeAlertsRequest(filter=wanted, cursor=cursor, with_historical=historical)
        with open_alerts(config, purpose, create=True) as service:
            for alert in islice(_followed(service, asked, config), limit or None):
                print(json.dumps(alert_row(alert)) if as_json else _line(alert), flush=True)
        return
    limit = _USUAL_LIMIT if limit is None else limit
    request = pb.ListAlertsRequest(
        filter=wanted,
        period=to_period(period_of(config, start, end, False)),
        limit=limit and limit + 1,
        without_historical=historical is False,
    )
    with open_alerts(config, purpose) as service:
        alerts = (alert for page in service.ListAlerts(request) for alert in page.alerts)
        _show(islice(alerts, limit or None), as_json)
        if list(alerts):
            say("There are earlier ones. Raise --limit, or give 0 for all.", style="yellow")


def _reviewing(verdict: "pb.Alert.Verdict", name: str, help: str) -> None:
    @app.command(name, help=help)
    def review(
        id: _Id,
        note: _Note = "",
        purpose: shared.Purpose = "",
        as_json: shared.Json = False,
        server: shared.ServerAddress = None,
        data: shared.Data = None,
        config: shared.ConfigFile = None,
    ) -> None:
        with open_alerts(settings(config, server, data=data), purpose) as service:
            _show(
                [service.ReviewAlert(pb.ReviewAlertRequest(id=id, verdict=verdict, note=note)).alert], as_json
            )


_reviewing(pb.Alert.VERDICT_CONFIRMED, "confirm", "Records that you have checked an alert, and it is right.")
_reviewing(pb.Alert.VERDICT_DISMISSED, "dismiss", "Records that an alert is wrong, or of no interest.")


@app.command()
def crop(
    id: _Id,
    out: Annotated[Path, typer.Argument(metavar="OUT.jpg")],
    number: Annotated[
        int, typer.Option("--object", metavar="N", min=1, max=10**6, help="Which of its objects.")
    ] = 1,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Saves the picture of an alert's vehicle."""
    with open_alerts(settings(config, server, data=data), purpose) as service:
        save(out, [service.GetAlertCrop(pb.GetAlertCropRequest(id=id, index=number - 1)).jpeg])
    emit([{"file": str(out)}], as_json, ["file"])


def _followed(
    service: "AlertServiceStub", request: pb.SubscribeAlertsRequest, config: Config
) -> Iterator[pb.Alert]:
    def warn(error: Exception) -> None:
        say(f"{error}. Trying again; no alert will be missed.", style="yellow")

    address = config.server.address if config.server else ""
    responses = iter(Following(service.SubscribeAlerts, request, address, threading.Event(), warn))
    say(f"Following alerts from --cursor {next(responses).cursor}. Ctrl-C ends it.")
    for response in responses:
        yield from response.alerts


def _show(alerts: Iterable[pb.Alert], as_json: bool) -> None:
    emit(map(alert_row if as_json else _cells, alerts), as_json, _COLUMNS, "No alerts.")


def _cells(alert: pb.Alert) -> Row:
    row = alert_row(alert)
    return row | {"state": ", ".join(filter(None, [row["verdict"], "historical" * alert.historical])) or None}


def _line(alert: pb.Alert) -> str:
    cells = _cells(alert)
    return printable("  ".join([*(str(cells[name] or "-") for name in _COLUMNS), f"cursor {alert.cursor}"]))
