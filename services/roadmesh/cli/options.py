"""The options that commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from roadmesh.config import Config, Device, Precision
from roadmesh.config.rpc import Server
from roadmesh.config.section import faults
from roadmesh.domain.errors import InputError

Data = Annotated[Path | None, typer.Option("--data", metavar="DIR", help="The data folder.")]
ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="A YAML configuration.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines, and nothing else.")]
Timezone = Annotated[
    str | None,
    typer.Option("--timezone", metavar="ZONE", help="For times with no offset, such as Europe/Berlin."),
]
DetectorName = Annotated[
    str | None,
    typer.Option(
        "--detector", metavar="NAME", help="A registered or Hugging Face name, a folder, or 'background'."
    ),
]
DeviceName = Annotated[Device | None, typer.Option("--device", help="Where the detector runs.")]
PrecisionName = Annotated[Precision | None, typer.Option("--precision", help="The detector's, on a CPU.")]
ServerAddress = Annotated[
    str | None,
    typer.Option("--server", metavar="HOST:PORT", help="A running mesh. Its key goes in ROADMESH_API_KEY."),
]
Private = Annotated[
    bool, typer.Option("--private", help="It is a case's: keep it from other users, and out of counts.")
]
Purpose = Annotated[
    str,
    typer.Option(
        "--purpose", metavar="TEXT", envvar="ROADMESH_PURPOSE", help="The reason or case, for the audit log."
    ),
]


def settings(config_file: Path | None, server: str | None = None, **options: Any) -> Config:
    """The configuration, with the options that were given laid over it. `server` keeps the key and TLS."""
    config = (Config.load(config_file) if config_file else Config()).overridden(**options)
    if server is None:
        return config
    try:
        remote = Server.model_validate({**dict(config.server or {}), "address": server})
    except ValidationError as error:
        raise InputError(faults(error, lambda _: "--server: ")) from None
    return config.model_copy(update={"server": remote})


@contextmanager
def blame(option: str) -> Iterator[None]:
    """Names the option in any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
