"""QueryService."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from grpc import ServicerContext

from roadmesh.config import Config
from roadmesh.domain.area import WORLD, Area, Grid
from roadmesh.domain.errors import InputError
from roadmesh.domain.sighting import Sighting
from roadmesh.query import queries
from roadmesh.rpc.messages import from_area, pages, to_area, to_sighting
from roadmesh.store import Store
from roadmesh.store.cancel import abandoned
from roadmesh.store.search import ALWAYS, Period
from roadmesh.v1 import query_pb2 as pb
from roadmesh.v1.query_pb2_grpc import QueryServiceServicer

MAX_TEXT_CHARS = 1000
MAX_RECORDINGS = 100_000

_Search = pb.SightingsRequest | pb.TrajectoryRequest | pb.CountRequest | pb.CongestionRequest
_Page = TypeVar("_Page", pb.SightingsResponse, pb.TrajectoryResponse, pb.RecordingSightingsResponse)


class QueryService(QueryServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store

    def Sightings(
        self, request: pb.SightingsRequest, context: ServicerContext
    ) -> Iterator[pb.SightingsResponse]:
        camera = _text(request.camera, "camera") if request.HasField("camera") else None
        found = queries.sightings(self._store_for(context), _area(request), _period(request), camera)
        return _paged(found, pb.SightingsResponse)

    def Trajectory(
        self, request: pb.TrajectoryRequest, context: ServicerContext
    ) -> Iterator[pb.TrajectoryResponse]:
        plate = _text(request.plate, "plate")
        found = queries.trajectory(self._store_for(context), plate, _area(request), _period(request))
        return _paged(found, pb.TrajectoryResponse)

    def Count(self, request: pb.CountRequest, context: ServicerContext) -> pb.CountResponse:
        found = queries.count(self._store_for(context), _area(request), _period(request))
        return pb.CountResponse(
            vehicles=found.vehicles, identified=found.identified, unidentified=found.unidentified
        )

    def Congestion(
        self, request: pb.CongestionRequest, context: ServicerContext
    ) -> Iterator[pb.CongestionResponse]:
        if not request.HasField("area"):
            raise InputError("congestion needs an area")
        grid = Grid(_area(request), request.rows, request.cols)
        for page in pages(queries.congestion(self._store_for(context), grid, _period(request))):
            yield pb.CongestionResponse(cells=map(_cell, page))

    def Runs(self, request: pb.RunsRequest, context: ServicerContext) -> pb.RunsResponse:
        store, runs = self._store_for(context), {}
        for recording in _recordings(request.recordings):
            if run := store.run_of(recording):
                runs[recording] = pb.RunsResponse.Run(
                    stream=run.stream, lineage=run.lineage, finished=run.finished, settings=run.settings
                )
        return pb.RunsResponse(runs=runs)

    def RecordingSightings(
        self, request: pb.RecordingSightingsRequest, context: ServicerContext
    ) -> Iterator[pb.RecordingSightingsResponse]:
        found = self._store_for(context).of_recordings(_recordings(request.recordings))
        return _paged(found, pb.RecordingSightingsResponse)

    def _store_for(self, context: ServicerContext) -> Store:
        """Its reads end with the call. gRPC gives each call context variables of its own."""
        abandoned.set(lambda: not context.is_active())
        return self._store


def _paged(found: Iterable[Sighting], page_type: type[_Page]) -> Iterator[_Page]:
    for page in pages(found):
        yield page_type(sightings=map(to_sighting, page))


def _cell(cell: queries.GridCell) -> pb.CongestionResponse.Cell:
    return pb.CongestionResponse.Cell(
        row=cell.row, col=cell.col, vehicles=cell.vehicles, level=cell.level, area=to_area(cell.area)
    )


def _area(request: _Search) -> Area:
    return from_area(request.area) if request.HasField("area") else WORLD


def _period(request: _Search) -> Period:
    period = request.period
    ends = (
        period.from_ms if period.HasField("from_ms") else ALWAYS.from_ms,
        period.to_ms if period.HasField("to_ms") else ALWAYS.to_ms,
    )
    # The planner adds to these, and the stores hold 64 bits.
    from_ms, to_ms = (min(max(end, ALWAYS.from_ms), ALWAYS.to_ms) for end in ends)
    return Period(from_ms, to_ms, period.present)


def _text(text: str, name: str) -> str:
    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"a {name} may have {MAX_TEXT_CHARS:,} characters")
    return text


def _recordings(recordings: Sequence[str]) -> list[str]:
    if len(recordings) > MAX_RECORDINGS:
        raise InputError(f"one call may name {MAX_RECORDINGS:,} recordings")
    if "" in recordings:  # It would stand for all that live cameras have seen.
        raise InputError("a recording's id is empty")
    return [_text(recording, "recording's id") for recording in recordings]
