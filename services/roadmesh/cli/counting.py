"""`roadmesh count`, `congestion` and `coverage`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from roadmesh.cli import filters
from roadmesh.cli.asking import Asking, open_query, search_command
from roadmesh.cli.filters import filter_of
from roadmesh.cli.options import blame
from roadmesh.cli.output import Row, emit, say
from roadmesh.domain.errors import InputError
from roadmesh.domain.grid import parse_grid
from roadmesh.query.exports.answer import Answer, without_false_zeros
from roadmesh.query.exports.tables import gap_row
from roadmesh.rpc.messages import sendable
from roadmesh.v1 import query_pb2 as pb


@search_command
def count(
    asking: Asking,
    split: Annotated[
        bool, typer.Option("--split", help="Also by type, moving or parked, and fixed or mobile camera.")
    ] = False,
    step: Annotated[
        str, typer.Option(metavar="LENGTH", help="Also in steps of 1m, 5m, 15m, 30m, 1h, 1d or 1w.")
    ] = "",
    camera: filters.Camera = None,
    types: filters.Types = None,
    colors: filters.Colors = None,
) -> None:
    """Counts distinct vehicles."""
    request = pb.CountRequest(
        filter=filter_of(camera, types, colors),
        split=split,
        step=sendable(step),
        timezone=asking.config.timezone,
        **asking.scope,
    )
    parts = (*(["of"] if split or step else []), *(["from", "to"] if step else []))
    asking.show(
        request,
        (*parts, "vehicles", "identified", "unidentified", *(["watched"] if step else [])),
        rows=lambda answer: _rows(asking, answer),
    )


@search_command
def congestion(
    asking: Asking,
    grid: Annotated[str, typer.Option(metavar="ROWSxCOLS", help="Row 0 is southern, column 0 western.")],
    delay: Annotated[
        bool, typer.Option("--delay", help="Also time in view, and how many times the free flow's it is.")
    ] = False,
    camera: filters.Camera = None,
    types: filters.Types = None,
    colors: filters.Colors = None,
) -> None:
    """Counts distinct vehicles in each cell of a grid. Level 1 is the mean of the cells that have any."""
    if not asking.has_area:
        raise InputError("congestion needs --area S,W,N,E or --polygon")
    with blame("--grid"):
        layout = parse_grid(grid, asking.area)
    request = pb.CongestionRequest(
        rows=layout.rows,
        cols=layout.cols,
        delay=delay,
        filter=filter_of(camera, types, colors),
        **asking.scope,
    )
    columns = ("row", "col", "vehicles", "level", *(["in_view_s", "delay"] if delay else []))
    asking.show(
        request, (*columns, "south", "west", "north", "east"), rows=lambda answer: _rows(asking, answer)
    )


@search_command
def coverage(asking: Asking, camera: filters.Camera = None) -> None:
    """Lists the cameras and periods that a search cannot see."""
    if asking.export:
        raise InputError("--export is for searches, and each of their files has its coverage")
    with open_query(asking.config, asking.purpose) as query:
        found = next(query.Sightings(pb.SightingsRequest(camera=camera and sendable(camera), **asking.scope)))
    emit(map(gap_row, found.coverage.gaps), asking.as_json, ("camera", "from", "to", "reason"))
    say(found.coverage.summary)


def _rows(asking: Asking, answer: Answer) -> Iterator[Row]:
    if asking.as_json:
        yield from answer.rows()
        return
    is_empty = True
    for row in answer.rows():
        is_empty = is_empty and not row["vehicles"]
        if row["no_data"]:
            yield without_false_zeros(row) | {"vehicles": "no data"}
        else:
            yield row | ({"level": f"{row['level']:.2f}"} if "level" in row else {})
    if is_empty:
        say(asking.advice("No vehicles"))
