"""The commands that find sightings: `sightings`, `trajectory`, `search` and `crop`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer

from roadmesh.cli import filters
from roadmesh.cli import options as shared
from roadmesh.cli.asking import Asking, open_query, search_command
from roadmesh.cli.files import save
from roadmesh.cli.filters import filter_of, plate_text
from roadmesh.cli.output import SIGHTING_COLUMNS, Row, emit, printable
from roadmesh.domain.geo import distance_m
from roadmesh.domain.plurals import counted
from roadmesh.query.exports.answer import Answer
from roadmesh.rpc.messages import sendable
from roadmesh.v1 import query_pb2 as pb

_MOST = 2**32 - 1


@search_command
def sightings(asking: Asking, camera: filters.Camera = None) -> None:
    """Lists sightings, oldest first."""
    request = pb.SightingsRequest(camera=camera and sendable(camera), **asking.scope)
    nothing = "No sightings" if camera is None else f"No sightings from camera {camera!r}"
    asking.show(request, SIGHTING_COLUMNS, nothing)


@search_command
def trajectory(asking: Asking, plate: filters.Plate) -> None:
    """Shows where a plate has been, oldest first."""

    def summarised(answer: Answer) -> Iterator[Row]:
        if rows := list(answer.rows()):
            print(printable(_summary(rows)))
        yield from rows

    request = pb.TrajectoryRequest(plate=plate_text(plate), **asking.scope)
    rows = Answer.rows if asking.as_json else summarised
    asking.show(request, (*SIGHTING_COLUMNS, "doubts"), f"No sightings of {plate}", rows)


@search_command
def search(
    asking: Asking,
    plate: Annotated[
        str, typer.Argument(metavar="[PLATE]", help="In 'quotes', with ? for one character and * for any.")
    ] = "",
    near: Annotated[bool, typer.Option("--near", help="Also plates with one character wrong.")] = False,
    camera: filters.Camera = None,
    types: filters.Types = None,
    colors: filters.Colors = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=_MOST, help="The most matches.")] = 1000,
    offset: Annotated[int, typer.Option(metavar="N", min=0, max=_MOST, help="Matches to pass over.")] = 0,
) -> None:
    """Finds vehicles by what a witness remembers. The best match comes first."""
    request = pb.SearchRequest(
        plate=plate_text(plate),
        near=near,
        filter=filter_of(camera, types, colors),
        limit=limit,
        offset=offset,
        **asking.scope,
    )
    marks = ("match", "difference") if near else ()
    asking.show(request, (*SIGHTING_COLUMNS, *marks, "id"), "Nothing matches")


def crop(
    sighting: Annotated[str, typer.Argument(metavar="SIGHTING_ID")],
    out: Annotated[Path, typer.Argument(metavar="OUT.jpg")],
    purpose: shared.Purpose = "",
    data: shared.Data = None,
    server: shared.ServerAddress = None,
    config_file: shared.ConfigFile = None,
    as_json: shared.Json = False,
) -> None:
    """Saves the best picture of a sighting's vehicle."""
    with open_query(shared.settings(config_file, server, data=data), purpose) as query:
        save(out, [query.GetCrop(pb.GetCropRequest(sighting_id=sendable(sighting))).jpeg])
    emit([{"file": str(out)}], as_json, ["file"])


def _summary(rows: Sequence[dict[str, Any]]) -> str:
    length_m = sum(distance_m(a["lat"], a["lon"], b["lat"], b["lon"]) for a, b in pairwise(rows))
    cameras = {row["camera"] for row in rows} - {None}
    seen_by = f" by {counted(len(cameras), 'camera')}" if cameras else ""
    length = f", {length_m / 1000:,.2f} km in straight lines" if length_m else ""
    period = f"from {rows[0]['time']} to {max(row['last_seen'] for row in rows)}"
    whose = ". Each position is the camera's." if cameras else ""
    return f"{rows[0]['plate']}: {counted(len(rows), 'sighting')}{seen_by}, {period}{length}{whose}"
