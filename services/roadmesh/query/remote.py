"""The same questions, asked of a running mesh."""

from collections.abc import Iterator, Sequence
from typing import Self

from roadmesh import rpc
from roadmesh.config.rpc import Server
from roadmesh.domain.area import WORLD, Area, Grid
from roadmesh.domain.sighting import Sighting
from roadmesh.query.queries import GridCell
from roadmesh.rpc.messages import from_area, from_sighting, sendable, to_area
from roadmesh.store.protocol import Count, Run
from roadmesh.store.search import ALWAYS, Period
from roadmesh.v1 import query_pb2 as pb
from roadmesh.v1.query_pb2_grpc import QueryServiceStub

_Pages = Iterator[pb.SightingsResponse | pb.TrajectoryResponse | pb.RecordingSightingsResponse]


class RemoteQueries:
    """Raises InputError and UnavailableError, as a store does."""

    def __init__(self, server: Server) -> None:
        self._address = server.address
        self._channel = rpc.channel(server)
        self._stub = QueryServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def sightings(
        self, area: Area = WORLD, period: Period = ALWAYS, camera: str | None = None
    ) -> Iterator[Sighting]:
        request = pb.SightingsRequest(
            area=to_area(area), period=_period(period), camera=camera and sendable(camera)
        )
        return self._unpaged(self._stub.Sightings(request))

    def trajectory(self, plate: str, area: Area = WORLD, period: Period = ALWAYS) -> Iterator[Sighting]:
        # Only letters and digits count, so bytes that are not text are as good as any other sign.
        plate = plate.encode(errors="replace").decode()
        request = pb.TrajectoryRequest(plate=plate, area=to_area(area), period=_period(period))
        return self._unpaged(self._stub.Trajectory(request))

    def count(self, area: Area = WORLD, period: Period = ALWAYS) -> Count:
        with rpc.translated(self._address):
            found = self._stub.Count(pb.CountRequest(area=to_area(area), period=_period(period)))
        return Count(found.identified, found.unidentified)

    def congestion(self, grid: Grid, period: Period = ALWAYS) -> Iterator[GridCell]:
        request = pb.CongestionRequest(
            area=to_area(grid.area), period=_period(period), rows=grid.rows, cols=grid.cols
        )
        with rpc.translated(self._address):
            for page in self._stub.Congestion(request):
                for cell in page.cells:
                    yield GridCell(cell.row, cell.col, cell.vehicles, cell.level, from_area(cell.area))

    def runs(self, recordings: Sequence[str]) -> dict[str, Run]:
        """By recording. One that index has not begun is absent."""
        with rpc.translated(self._address):
            found = self._stub.Runs(pb.RunsRequest(recordings=recordings)).runs
        return {name: Run(run.stream, run.lineage, run.finished, run.settings) for name, run in found.items()}

    def of_recordings(self, recordings: Sequence[str]) -> Iterator[Sighting]:
        return self._unpaged(
            self._stub.RecordingSightings(pb.RecordingSightingsRequest(recordings=recordings))
        )

    def _unpaged(self, pages: _Pages) -> Iterator[Sighting]:
        with rpc.translated(self._address):
            for page in pages:
                yield from map(from_sighting, page.sightings)


def _period(period: Period) -> pb.Period:
    return pb.Period(from_ms=period.from_ms, to_ms=period.to_ms, present=period.present)
