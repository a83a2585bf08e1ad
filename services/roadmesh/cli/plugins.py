"""`roadmesh plugins`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from roadmesh.cli import options as shared
from roadmesh.cli.confirming import Yes, confirm
from roadmesh.cli.connecting import utf8
from roadmesh.cli.output import Row, emit, say
from roadmesh.cli.subscriptions import open_pipelines
from roadmesh.config import Config
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.inference.foreign.description import Description, Layout
from roadmesh.v1 import pipelines_pb2 as pb

if TYPE_CHECKING:
    from roadmesh.inference.registry import Entry

app = typer.Typer(help="Lists algorithms and models, and registers detectors.", no_args_is_help=True)

_COLUMNS = ("kind", "name", "version", "owner", "summary")
_ONNX = "For an ONNX file (--layout sets the defaults of the rest)"


def _onnx(name: str, metavar: str | None, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=_ONNX)


@app.command("list")
def list_(
    as_json: shared.Json = False,
    server: shared.ServerAddress = None,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Lists the stages and models that pipelines can use, with version and owner."""
    with open_pipelines(shared.settings(config, server, data=data)) as service:
        registry = service.GetRegistry(pb.GetRegistryRequest())
    stages = [_stage_row(stage) for stage in registry.stages]
    models: list[Row] = [
        {name: getattr(model, name) or None for name in _COLUMNS} | {"current": model.current}
        for model in registry.models
    ]
    if as_json:
        emit([*stages, *models], as_json, ())
        return
    usable = [{**row, "stage": row["name"]} for row in stages if not row["fault"]]
    emit(usable, False, ("stage", *_COLUMNS[2:4], "reads", "writes", "summary"))
    print()
    marked = [{**row, "model": row["name"], "current": "yes" if row["current"] else None} for row in models]
    emit(marked, False, ("model", "kind", "version", "current", "owner", "summary"))
    for stage in registry.stages:
        if stage.fault:
            say(f"The plug-in {stage.name}, from {stage.package}, cannot be used: {stage.fault}", "yellow")


@app.command()
def register(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What --detector and pipelines will call it.")],
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", help="An ONNX file, or a Hugging Face name or folder.", callback=utf8
        ),
    ],
    version: Annotated[
        str | None, typer.Option("--version", metavar="TEXT", help="By default, the next number.")
    ] = None,
    owner: Annotated[
        str | None, typer.Option("--owner", metavar="TEXT", help="Who answers for it; by default, you.")
    ] = None,
    layout: Annotated[Layout | None, _onnx("--layout", None, "The family whose outputs it has.")] = None,
    labels: Annotated[
        str | None, _onnx("--labels", "LABELS", "coco80, coco91, a file, car,truck or 2=car,7=truck.")
    ] = None,
    size: Annotated[
        str | None, _onnx("--size", "WIDTHxHEIGHT", "Its input, if the file leaves that open.")
    ] = None,
    fit: Annotated[
        Literal["stretch", "letterbox"] | None, _onnx("--fit", None, "How a frame fills it.")
    ] = None,
    channels: Annotated[Literal["rgb", "bgr"] | None, _onnx("--channels", None, "Their order.")] = None,
    scale: Annotated[
        float | None, _onnx("--scale", "NUMBER", "It is given (pixel / scale - mean) / std.")
    ] = None,
    mean: Annotated[str | None, _onnx("--mean", "A,B,C", "In the order of its channels.")] = None,
    std: Annotated[str | None, _onnx("--std", "A,B,C", "Likewise.")] = None,
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Registers a detector under a name, or a new version of one, for every machine that shares `storage`."""
    from roadmesh.inference import registering
    from roadmesh.inference.foreign.labels import labels_of
    from roadmesh.rpc.local import login_name

    chosen = _for_storage(shared.settings(config, data=data))
    feeding = {"size": size, "fit": fit, "channels": channels, "scale": scale, "mean": mean, "std": std}
    if Path(source).is_file():
        if layout is None:
            raise InputError(f"{source}: say how to read its outputs with --layout; --help lists the layouts")
        with shared.blame("--labels"):
            named = None if labels is None else labels_of(labels)
        make = registering.from_onnx(Path(source), Description.usual(layout).overridden(**feeding), named)
    elif source.lower().endswith(".onnx"):
        raise NotFoundError(f"{source}: there is no such file")
    elif given := [key for key, value in {"layout": layout, "labels": labels, **feeding}.items() if value]:
        raise InputError(f"--{given[0]} is for an ONNX file, and {source} is not a file")
    else:
        make = registering.from_hugging_face(source)
    entry = registering.register(chosen, name, version, login_name() if owner is None else owner, make)
    emit([_entry_row(entry)], as_json, _COLUMNS)
    if not as_json:
        say(f"Use it as --detector {entry.title}, or as {entry.name} for the newest version.")


@app.command()
def unregister(
    name: Annotated[str, typer.Argument(metavar="NAME[@VERSION]", help="With no version, all of them.")],
    yes: Yes = False,
    as_json: shared.Json = False,
    data: shared.Data = None,
    config: shared.ConfigFile = None,
) -> None:
    """Removes a registered detector and its files. What it has found stays."""
    from roadmesh.inference.registry import Detectors

    registry = Detectors(_for_storage(shared.settings(config, data=data)))
    newest = registry.entry(name)
    entries = [newest] if name.partition("@")[2] else registry.entries(newest.name)
    if not yes:
        confirm(
            f"This removes {', '.join(entry.title for entry in entries)}, and whatever names it will fail."
        )
    for entry in entries:
        registry.remove(entry)
    emit(map(_entry_row, entries), as_json, _COLUMNS)


def _for_storage(config: Config) -> Config:
    if config.server and not config.storage:
        raise InputError(
            "models are not sent through the API: run this with the server's own configuration, "
            "or with one that has its `storage`"
        )
    return config


def _stage_row(stage: pb.RegisteredStage) -> Row:
    return {
        "kind": "stage",
        **{name: getattr(stage, name) or None for name in (*_COLUMNS[1:], "package", "fault")},
        "reads": [port.type for port in stage.inputs],
        "writes": [port.type for port in stage.outputs],
        "parameters": json.loads(stage.parameters_schema or "null"),
    }


def _entry_row(entry: "Entry") -> Row:
    return {"kind": "detector"} | {name: getattr(entry, name) for name in _COLUMNS[1:]}
