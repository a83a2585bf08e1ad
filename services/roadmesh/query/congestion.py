"""Vehicles and delay in each cell of a grid."""

from collections.abc import Iterator
from itertools import pairwise, product

from roadmesh.domain.errors import InputError
from roadmesh.domain.grid import Grid
from roadmesh.query import queries
from roadmesh.query.delay import delays
from roadmesh.query.question import Question, Scope, search_of
from roadmesh.rpc.messages import pages
from roadmesh.v1 import query_pb2 as pb


def ask(request: pb.CongestionRequest) -> Question:
    if not request.HasField("area"):
        raise InputError("congestion needs an area")
    asked = search_of(request, request.filter)
    grid = Grid(asked.area, request.rows, request.cols)
    return Question(asked, lambda scope: _answer(scope, grid, request.delay), counting=True)


def _answer(scope: Scope, grid: Grid, with_delay: bool) -> Iterator[pb.CongestionResponse]:
    counts = queries.cell_counts(scope.store, grid, scope.search)
    mean = queries.mean_of(counts)
    timed = delays(scope, grid) if with_delay else {}
    places = product(enumerate(pairwise(grid.lats)), enumerate(pairwise(grid.lons)))
    for page in pages(zip(places, counts.tolist(), scope.coverage.watched_cells(grid).tolist(), strict=True)):
        response = pb.CongestionResponse()
        for ((row, lats), (col, lons)), vehicles, watched in page:
            # Setting fields is several times quicker than passing them, and a grid may have a million cells.
            cell = response.cells.add()
            cell.row, cell.col, area = row, col, cell.area
            (area.south, area.north), (area.west, area.east) = lats, lons
            if not (vehicles or watched):
                cell.no_data = True
                continue
            cell.vehicles, cell.level, cell.watched = vehicles, vehicles / mean, watched
            if delay := timed.get(row * grid.cols + col):
                cell.in_view_s, cell.delay = delay
        yield response
