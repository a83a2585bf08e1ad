"""What a sender of recordings asks a running mesh."""

from collections.abc import Iterator, Sequence
from typing import Self

from roadmesh import rpc
from roadmesh.config.rpc import Server
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.sighting import Sighting
from roadmesh.rpc.messages import from_sighting, to_period
from roadmesh.store.protocol import Run
from roadmesh.v1 import query_pb2 as pb
from roadmesh.v1.query_pb2_grpc import QueryServiceStub


class RemoteQueries:
    """Raises InputError and UnavailableError, as a store does."""

    def __init__(self, server: Server, purpose: str = "") -> None:
        self._address = server.address
        self._channel = rpc.channel(server, purpose)
        self._stub = QueryServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def sightings(self, period: Period = ALWAYS) -> Iterator[Sighting]:
        return self._unpaged(self._stub.Sightings(pb.SightingsRequest(period=to_period(period))))

    def runs(self, recordings: Sequence[str]) -> dict[str, Run]:
        """By recording. One that index has not begun is absent."""
        with rpc.translated(self._address):
            found = self._stub.Runs(pb.RunsRequest(recordings=recordings)).runs
        return {name: Run(run.stream, run.lineage, run.finished, run.settings) for name, run in found.items()}

    def of_recordings(self, recordings: Sequence[str]) -> Iterator[Sighting]:
        return self._unpaged(
            self._stub.RecordingSightings(pb.RecordingSightingsRequest(recordings=recordings))
        )

    def _unpaged(
        self, pages: Iterator[pb.SightingsResponse | pb.RecordingSightingsResponse]
    ) -> Iterator[Sighting]:
        with rpc.translated(self._address):
            for page in pages:
                yield from map(from_sighting, page.sightings)
