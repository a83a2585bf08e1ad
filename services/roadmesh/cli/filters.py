"""The options that say which cameras and vehicles."""

from typing import Annotated

import typer

from roadmesh.rpc.messages import sendable
from roadmesh.v1 import query_pb2 as pb

Plate = Annotated[str, typer.Argument(metavar="PLATE", help="Case, spaces and dashes do not matter.")]
Camera = Annotated[str | None, typer.Option("--camera", metavar="ID", help="Only this camera's.")]
Types = Annotated[
    list[str] | None,
    typer.Option("--type", metavar="TYPE", help="Such as car or truck. Repeat it for either."),
]
Colors = Annotated[
    list[str] | None, typer.Option("--color", metavar="COLOR", help="Such as silver. Repeat it for either.")
]


def filter_of(camera: str | None, types: list[str] | None, colors: list[str] | None) -> pb.Filter:
    return pb.Filter(
        camera=camera and sendable(camera),
        labels=map(sendable, types or ()),
        colors=map(sendable, colors or ()),
    )


def plate_text(plate: str) -> str:
    """Only letters and digits count, so bytes that are not text are as good as a space."""
    return "".join(" " if "\ud800" <= character <= "\udfff" else character for character in plate)
