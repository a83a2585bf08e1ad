"""The commands of `roadmesh watchlists` that are about whole lists."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.confirming import Yes, confirm
from roadmesh.cli.connecting import connected, utf8
from roadmesh.cli.options import settings
from roadmesh.cli.output import emit, say
from roadmesh.config import Config
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import format_time
from roadmesh.v1 import watchlists_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.v1.watchlists_pb2_grpc import WatchlistServiceStub

Name = Annotated[str, typer.Argument(metavar="NAME", callback=utf8, help="The list's, such as stolen.")]
_COLUMNS = ("name", "entries", "alerts", "owner", "users", "everyone", "changed")


def list_(
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Lists the watchlists that you own, or that are shared with you."""
    with open_watchlists(settings(config_file, server, data=data)) as service:
        show_lists(service.ListWatchlists(pb.ListWatchlistsRequest()).watchlists, as_json)


def set_(
    name: Name,
    alerts: Annotated[
        Literal["exact", "near", "none"] | None,
        typer.Option(case_sensitive=False, help="near also takes one character wrong. none is for queries."),
    ] = None,
    share: Annotated[
        list[str] | None,
        typer.Option(metavar="USER", callback=utf8, help="They read it, and get its alerts."),
    ] = None,
    unshare: Annotated[list[str] | None, typer.Option(metavar="USER", help="End that.")] = None,
    everyone: Annotated[
        bool | None, typer.Option("--everyone/--not-everyone", help="Share it with every user.")
    ] = None,
    owner: Annotated[str, typer.Option(metavar="USER", callback=utf8, help="Give it to them.")] = "",
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Changes how a list alerts, and whom. It makes an empty list if there is none."""
    asked = pb.Watchlist(name=name, alerts=f"ALERTS_{alerts.upper()}" if alerts else None)
    with open_watchlists(settings(config_file, server, data=data), create=True) as service:
        old = _named(service, name)
        if share or unshare or owner or everyone is not None:
            users = {*(old.audience.users if old else ()), *(share or ())}
            if strangers := sorted(set(unshare or ()) - users):
                raise InputError(f"--unshare: the list is not shared with {strangers[0]!r}")
            asked.audience.users.extend(users.difference(unshare or ()))
            asked.audience.owner = owner
            asked.audience.everyone = bool(old and old.audience.everyone) if everyone is None else everyone
        show_lists([service.SetWatchlist(pb.SetWatchlistRequest(watchlist=asked)).watchlist], as_json)
    if not old:
        say(f"{name!r} is a new list, with no entries yet.")


def delete(
    name: Name,
    force: Annotated[bool, typer.Option("--force", help="Even if queries use it. They stop.")] = False,
    yes: Yes = False,
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config_file: shared.ConfigFile = None,
) -> None:
    """Deletes a list with all of its entries. Its alerts stay."""
    with open_watchlists(settings(config_file, server, data=data)) as service:
        if (old := _named(service, name)) and old.entries and not yes:
            confirm(f"This deletes {counted(old.entries, 'entry', 'entries')}, for good.")
        service.RemoveWatchlist(pb.RemoveWatchlistRequest(name=name, force=force))
    if as_json and old:
        show_lists([old], as_json)
    say(f"Deleted {name!r}.")


def open_watchlists(
    config: Config, purpose: str = "", create: bool = False
) -> AbstractContextManager["WatchlistServiceStub"]:
    from roadmesh.v1.watchlists_pb2_grpc import WatchlistServiceStub
    from roadmesh.watch.lists.service import WatchlistService

    return connected(config, WatchlistServiceStub, WatchlistService, purpose, create, needs_store=not create)


def show_lists(watchlists: Iterable[pb.Watchlist], as_json: bool) -> None:
    rows = (
        {
            "name": one.name,
            "entries": one.entries,
            "alerts": enum_word(pb.Watchlist.Alerts, one.alerts),
            "owner": one.audience.owner or None,
            "users": list(one.audience.users) if as_json else ", ".join(one.audience.users) or None,
            "everyone": one.audience.everyone,
            "changed": format_time(one.changed_ms),
        }
        for one in watchlists
    )
    emit(rows, as_json, _COLUMNS, "There are no watchlists. Make one with `roadmesh watchlists import`.")


def _named(service: "WatchlistServiceStub", name: str) -> pb.Watchlist | None:
    from roadmesh.store.watchlists.heads import folded

    watchlists = service.ListWatchlists(pb.ListWatchlistsRequest()).watchlists
    return next((one for one in watchlists if folded(one.name) == folded(name)), None)
