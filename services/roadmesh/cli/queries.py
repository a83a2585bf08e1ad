"""`roadmesh queries`."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.connecting import connected, utf8
from roadmesh.cli.options import blame, settings
from roadmesh.cli.output import Row, emit, printable, say
from roadmesh.config import Config
from roadmesh.domain.enums import enum_word
from roadmesh.domain.times import format_time
from roadmesh.v1 import watch_pb2 as pb
from roadmesh.v1.alerts_pb2 import Audience

if TYPE_CHECKING:
    from roadmesh.store import Store
    from roadmesh.v1.watch_pb2_grpc import WatchServiceStub

app = typer.Typer(help="Standing queries, which raise alerts as video comes in.", no_args_is_help=True)

_Name = Annotated[str, typer.Argument(metavar="NAME", callback=utf8, help="Its alerts carry it.")]
_COLUMNS = ("name", "state", "owner", "expires", "text")


@app.command()
def add(
    name: _Name,
    text: Annotated[str, typer.Argument(metavar="QUERY", callback=utf8, help="SELECT Object FROM ...")],
    share: Annotated[
        list[str] | None, typer.Option(metavar="USER", help="Also gets its alerts. Repeat it for more.")
    ] = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Every user gets its alerts.")] = False,
    expires: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A time, a last day, or a length such as 12h or 30d.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Take the place of one of that name.")] = False,
    purpose: shared.Purpose = "",
    timezone: shared.Timezone = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Switches a query on, for every camera that you may see. Try it first with `roadmesh watch`."""
    from roadmesh.watch.lists.expiry import parse_expiry

    config = settings(config_file, server, data=data, timezone=timezone)
    with blame("--expires"):
        expires_ms = None if expires is None else parse_expiry(expires, config.zone)
    audience = Audience(users=utf8(share), everyone=everyone)
    query = pb.StandingQuery(name=name, text=text, audience=audience, expires_ms=expires_ms)
    with open_watch(config, purpose, create=True) as service:
        added = service.AddQuery(pb.AddQueryRequest(query=query, replace=replace)).query
    if as_json:
        _show([added], as_json)
    say(f"{added.name!r} watches video from now on. `roadmesh alerts list` shows what it finds.")


@app.command("list")
def list_(
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Lists the queries that you own, or get the alerts of."""
    with open_watch(settings(config, server, data=data)) as service:
        _show(service.ListQueries(pb.ListQueriesRequest()).queries, as_json)


@app.command()
def remove(
    name: _Name,
    purpose: shared.Purpose = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Switches a query off. Its alerts stay."""
    with open_watch(settings(config, server, data=data), purpose) as service:
        service.RemoveQuery(pb.RemoveQueryRequest(name=name))
    if as_json:
        emit([{"removed": name}], as_json, ())
    say(f"Removed {name!r}.")


@app.command()
def explain(
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="[QUERY]...", help="By default, those that are running.")
    ] = None,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Shows the premises that queries share, and the rules that those notify."""
    with open_watch(settings(config, server, data=data)) as service:
        network = service.ExplainQueries(pb.ExplainQueriesRequest(texts=utf8(texts))).network
    if as_json:
        emit([{"network": network}], as_json, ())
    else:
        print("\n".join(map(printable, network.split("\n"))))


def open_watch(
    config: Config, purpose: str = "", create: bool = False
) -> AbstractContextManager["WatchServiceStub"]:
    from roadmesh.v1.watch_pb2_grpc import WatchServiceStub

    return connected(config, WatchServiceStub, _local, purpose, create, needs_store=False)


def _local(store: "Store", config: Config) -> object:
    from roadmesh.watch.standing.service import WatchService
    from roadmesh.watch.standing.watcher import Watcher

    return WatchService(Watcher(store, config))


def _show(queries: Iterable[pb.StandingQuery], as_json: bool) -> None:
    rows = map(_row if as_json else _line, queries)
    emit(rows, as_json, _COLUMNS, "There are no standing queries. Add one with `roadmesh queries add`.")


def _row(query: pb.StandingQuery) -> Row:
    return {
        "name": query.name,
        "text": query.text,
        "state": enum_word(pb.StandingQuery.State, query.state),
        "detail": query.detail or None,
        "owner": query.audience.owner or None,
        "users": list(query.audience.users),
        "everyone": query.audience.everyone,
        "added": format_time(query.added_ms),
        "expires": format_time(query.expires_ms) if query.HasField("expires_ms") else None,
        "purpose": query.purpose or None,
        "id": query.id,
    }


def _line(query: pb.StandingQuery) -> Row:
    row = _row(query)
    state = f"{row['state']}: {query.detail}" if query.detail else row["state"]
    return {**row, "state": state, "text": " ".join(query.text.split())}
