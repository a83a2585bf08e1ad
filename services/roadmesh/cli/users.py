"""`roadmesh users`."""

import getpass
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from roadmesh.access.caller import name_of, role_named
from roadmesh.cli.connecting import open_access, utf8
from roadmesh.cli.options import ConfigFile, Data, Json, ServerAddress, settings
from roadmesh.cli.output import emit, say
from roadmesh.config.access import RoleName
from roadmesh.domain.errors import InputError
from roadmesh.v1 import access_pb2 as pb

app = typer.Typer(help="Adds, changes and removes users.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", callback=utf8)]
NoPassword = Annotated[bool, typer.Option("--no-password", help="It can use only keys.")]
# The parser's own message would repeat a password that was given as an argument.
_LENIENT = {"allow_extra_args": True}


@app.command(context_settings=_LENIENT)
def add(
    context: typer.Context,
    name: Name,
    role: Annotated[RoleName, typer.Option(help="What the user may do.")],
    no_password: NoPassword = False,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Adds a user. It asks for the password, or reads it from standard input."""
    _refuse_extra(context)
    config = settings(config_file, server=server, data=data)
    password = None if no_password else _new_password()
    with open_access(config, create=True) as access:
        request = pb.SetUserRequest(name=name, role=role_named(role), password=password, create=True)
        _show([access.SetUser(request).user], as_json)
    say(f"Make a key for commands and programs with `roadmesh keys create {name}`.")


@app.command("set", context_settings=_LENIENT)
def set_(
    context: typer.Context,
    name: Name,
    role: Annotated[RoleName | None, typer.Option(help="What the user may do.")] = None,
    password: Annotated[
        bool | None, typer.Option("--password/--no-password", help="Ask for a new one, or revoke it.")
    ] = None,
    disabled: Annotated[
        bool | None,
        typer.Option("--disable/--enable", help="Stop the password and every key, or restore them."),
    ] = None,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Changes a user. To change your own password, give the current one first."""
    _refuse_extra(context)
    if (role, password, disabled) == (None, None, None):
        raise InputError("say what to change: --role, --password, --no-password, --disable or --enable")
    request = pb.SetUserRequest(name=name, role=role_named(role) if role else None, disabled=disabled)
    with open_access(settings(config_file, server=server, data=data)) as access:
        if password is not None:
            me = access.GetCaller(pb.GetCallerRequest()).user
            if me.name == name and me.has_password:
                request.current_password = _secret("Current password: ")
            request.password = _new_password() if password else ""
        _show([access.SetUser(request).user], as_json)


@app.command("list")
def list_(
    server: ServerAddress = None, data: Data = None, config_file: ConfigFile = None, as_json: Json = False
) -> None:
    """Lists the users."""
    with open_access(settings(config_file, server=server, data=data)) as access:
        _show(access.ListUsers(pb.ListUsersRequest()).users, as_json)


@app.command()
def remove(
    name: Name,
    force: Annotated[bool, typer.Option("--force", help="Even the last admin.")] = False,
    server: ServerAddress = None,
    data: Data = None,
    config_file: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Removes a user, with their keys and grants. What they kept private stays so."""
    with open_access(settings(config_file, server=server, data=data)) as access:
        access.RemoveUser(pb.RemoveUserRequest(name=name, force=force))
    emit([{"removed": name}], as_json, ["removed"])


def _refuse_extra(context: typer.Context) -> None:
    if context.args:
        raise InputError("give only the name; a password is asked for, or read from standard input")


def _new_password() -> str:
    password = _secret("New password: ")
    if sys.stdin.isatty() and _secret("Again: ") != password:
        raise InputError("the two passwords differ")
    return password


def _secret(prompt: str) -> str:
    try:
        text = getpass.getpass(prompt) if sys.stdin.isatty() else sys.stdin.readline(4096).rstrip("\r\n")
        text.encode()
    except UnicodeError:
        raise InputError("the password is not UTF-8 text") from None
    if not text:
        raise InputError("no password was given; type one, send it on standard input, or say --no-password")
    return text


def _show(users: Iterable[pb.User], as_json: bool) -> None:
    rows = (
        {
            "name": user.name,
            "role": name_of(user.role),
            "has_password": user.has_password,
            "disabled": user.disabled,
        }
        for user in users
    )
    empty = "No users. Add the first with `roadmesh users add NAME --role admin`."
    emit(rows, as_json, ("name", "role", "has_password", "disabled"), empty)
