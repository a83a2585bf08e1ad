"""`roadmesh keys`."""

from typing import Annotated

import typer

from roadmesh.cli.connecting import open_access, utf8
from roadmesh.cli.options import ConfigFile, Data, Json, ServerAddress, Timezone, blame, settings
from roadmesh.cli.output import Row, emit, say
from roadmesh.domain.times import format_time, parse_time
from roadmesh.v1 import access_pb2 as pb

app = typer.Typer(help="Makes, lists and revokes API keys.", no_args_is_help=True)


@app.command()
def create(
    user: Annotated[str, typer.Argument(metavar="[USER]", help="Yourself by default.", callback=utf8)] = "",
    note: Annotated[str, typer.Option(metavar="TEXT", help="What it is for.", callback=utf8)] = "",
    expires: Annotated[str | None, typer.Option(metavar="TIME", help="ISO 8601. Never by default.")] = None,
    timezone: Timezone = None,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Prints a new key, which has its user's role. It cannot be shown again."""
    config = settings(config_file, server=server, data=data, timezone=timezone)
    with blame("--expires"):
        expires_ms = None if expires is None else parse_time(expires, config.zone)
    with open_access(config) as access:
        made = access.CreateKey(pb.CreateKeyRequest(user=user, note=note, expires_ms=expires_ms))
    if as_json:
        emit([{**_row(made.key), "key": made.secret}], as_json, ())
    else:
        print(made.secret)
        say(f"Put it in ROADMESH_API_KEY. It is shown only now; its id, to revoke it, is {made.key.id}.")


@app.command("list")
def list_(
    server: ServerAddress = None, data: Data = None, config_file: ConfigFile = None, as_json: Json = False
) -> None:
    """Lists your keys and log-ins, or everybody's for an admin."""
    with open_access(settings(config_file, server=server, data=data)) as access:
        keys = access.ListKeys(pb.ListKeysRequest()).keys
    columns = ("id", "user", "note", "created", "expires")
    emit(map(_row, keys), as_json, columns, "No keys. Make one with `roadmesh keys create USER`.")


@app.command()
def revoke(
    id: Annotated[str, typer.Argument(metavar="ID", help="As `keys list` shows it.", callback=utf8)],
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Stops a key, or a log-in, from working."""
    with open_access(settings(config_file, server=server, data=data)) as access:
        access.RevokeKey(pb.RevokeKeyRequest(id=id))
    emit([{"revoked": id}], as_json, ["revoked"])


def _row(key: pb.Key) -> Row:
    return {
        "id": key.id,
        "user": key.user,
        "note": key.note or None,
        "created": format_time(key.created_ms),
        "expires": format_time(key.expires_ms) if key.HasField("expires_ms") else None,
    }
