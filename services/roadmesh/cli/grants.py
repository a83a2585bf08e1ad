"""`roadmesh grants`."""

from collections.abc import Iterable
from typing import Annotated

import typer

from roadmesh.cli.connecting import open_access, utf8
from roadmesh.cli.options import ConfigFile, Data, Json, ServerAddress, settings
from roadmesh.cli.output import emit
from roadmesh.domain.errors import InputError
from roadmesh.v1 import access_pb2 as pb

app = typer.Typer(help="Says who sees a camera, an upload or an import.", no_args_is_help=True)


@app.command("set")
def set_(
    camera: Annotated[str | None, typer.Option(metavar="ID", callback=utf8)] = None,
    recording: Annotated[
        str | None, typer.Option(metavar="ID", help="An upload or an import.", callback=utf8)
    ] = None,
    private: Annotated[
        bool | None,
        typer.Option("--private/--public", help="Whether only its owner, grantees and admins see it."),
    ] = None,
    owner: Annotated[
        str | None, typer.Option(metavar="USER", help="'' gives it to the site.", callback=utf8)
    ] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="USER", help="Grant it.", callback=utf8)] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="USER", help="End a grant.", callback=utf8)
    ] = None,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Changes the owner or the grants of a source."""
    if (camera is None) == (recording is None):
        raise InputError("give either --camera or --recording")
    if private is None and owner is None and not (add or remove):
        raise InputError("say what to change: --private, --public, --owner, --add or --remove")
    request = pb.SetGrantsRequest(
        camera=camera, recording=recording, owner=owner, private=private, add_users=add, remove_users=remove
    )
    config = settings(config_file, server=server, data=data)
    with open_access(config, create=True, with_cameras=camera is not None) as access:
        _show([access.SetGrants(request).grants], as_json)


@app.command("list")
def list_(
    server: ServerAddress = None, data: Data = None, config_file: ConfigFile = None, as_json: Json = False
) -> None:
    """Lists the sources that have an owner or grants. Every other is the site's."""
    with open_access(settings(config_file, server=server, data=data)) as access:
        _show((one for page in access.ListGrants(pb.ListGrantsRequest()) for one in page.grants), as_json)


def _show(sources: Iterable[pb.Grants], as_json: bool) -> None:
    texts = ("camera", "recording", "name", "owner")
    rows = (
        {name: getattr(one, name) or None for name in texts}
        | {"private": one.private, "users": list(one.users) if as_json else ", ".join(one.users) or None}
        for one in sources
    )
    emit(rows, as_json, (*texts, "private", "users"), "No source that you may see has an owner or grants.")
