"""`roadmesh webhooks`."""

import sys
from typing import Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.alerts import Cameras, Kinds, Names, Plate, open_alerts
from roadmesh.cli.connecting import utf8
from roadmesh.cli.options import settings
from roadmesh.cli.output import Row, emit, say
from roadmesh.domain.alerts import alert_filter, kind_name
from roadmesh.domain.cameras import MAX_URL_CHARS
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.times import format_time
from roadmesh.v1 import alerts_pb2 as pb

app = typer.Typer(help="Sets where alerts are posted. For admins.", no_args_is_help=True)

_Name = Annotated[str, typer.Argument(metavar="NAME", callback=utf8)]
_COLUMNS = ("name", "url", "gets", "waiting", "skipped", "delivered", "failure")


@app.command("set")
def set_(
    name: _Name,
    url: Annotated[
        str, typer.Argument(metavar="[URL]", help="With -, from standard input, which `ps` does not show.")
    ] = "",
    kinds: Kinds = None,
    names: Names = None,
    cameras: Cameras = None,
    plate: Plate = "",
    everything: Annotated[bool, typer.Option("--all", help="Take its filter away.")] = False,
    historical: Annotated[
        bool | None, typer.Option(help="Those from old footage too. At first they are left out.")
    ] = None,
    rotate: Annotated[bool, typer.Option("--rotate", help="Make a new secret.")] = False,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Adds a webhook and prints its secret, or changes one. Filter options replace its whole filter."""
    wanted = alert_filter(kinds or (), names or (), cameras or (), plate)
    if everything and wanted.ByteSize():
        raise InputError("give --all or a filter, not both")
    webhook = pb.Webhook(
        name=name,
        url=utf8(sys.stdin.readline(MAX_URL_CHARS + 2) or "-" if url == "-" else url),
        filter=wanted if everything or wanted.ByteSize() else None,
        with_historical=historical,
    )
    with open_alerts(settings(config, server, data=data), create=bool(url)) as service:
        made = service.SetWebhook(pb.SetWebhookRequest(webhook=webhook, rotate=rotate))
    if as_json:
        emit([{**_row(made.webhook), "secret": made.secret or None}], as_json, ())
    elif made.secret:
        print(made.secret)
        say(f"The secret of {name!r} is shown only now. The receiver checks signatures with it.")
    else:
        emit([_cells(made.webhook)], as_json, _COLUMNS)


@app.command("list")
def list_(
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Lists the webhooks, and how each is doing."""
    with open_alerts(settings(config, server, data=data)) as service:
        webhooks = service.ListWebhooks(pb.ListWebhooksRequest()).webhooks
    empty = "There are no webhooks. Add one with `roadmesh webhooks set NAME URL`."
    emit(map(_row if as_json else _cells, webhooks), as_json, _COLUMNS, empty)


@app.command()
def test(
    name: _Name,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Posts one signed message that is no alert."""
    with open_alerts(settings(config, server, data=data)) as service:
        if failure := service.TestWebhook(pb.TestWebhookRequest(name=name)).failure:
            raise UnavailableError(f"webhook {name!r}: {failure}")
    emit([{"accepted": name}], as_json, ["accepted"])


@app.command()
def remove(
    name: _Name,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Removes a webhook. The alerts that it was yet to be sent stay in the log."""
    with open_alerts(settings(config, server, data=data)) as service:
        service.RemoveWebhook(pb.RemoveWebhookRequest(name=name))
    emit([{"removed": name}], as_json, ["removed"])


def _row(webhook: pb.Webhook) -> Row:
    return {
        "name": webhook.name,
        "url": webhook.url,
        "kinds": list(map(kind_name, webhook.filter.kinds)),
        "names": list(webhook.filter.names),
        "cameras": list(webhook.filter.cameras),
        "plate": webhook.filter.plate or None,
        "historical": webhook.with_historical,
        "waiting": webhook.waiting,
        "skipped": webhook.skipped,
        "delivered": format_time(webhook.delivered_ms) if webhook.delivered_ms else None,
        "failure": webhook.failure or None,
    }


def _cells(webhook: pb.Webhook) -> Row:
    wanted = webhook.filter
    parts = (map(kind_name, wanted.kinds), wanted.names, wanted.cameras, [wanted.plate])
    gets = list(filter(None, map(", ".join, parts))) or ["all"]
    return {**_row(webhook), "gets": gets + ["historical too"] * webhook.with_historical}
