"""IndexService."""

from collections.abc import Iterable, Iterator
from itertools import chain

from grpc import ServicerContext

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_position
from roadmesh.domain.times import format_time
from roadmesh.index.rows import MAX_CELL_CHARS, Row, Source, store_rows
from roadmesh.store import Store
from roadmesh.v1 import index_pb2 as pb
from roadmesh.v1.index_pb2_grpc import IndexServiceServicer


class IndexService(IndexServiceServicer):
    """Ids are made here and not by the caller, so an import cannot overwrite what a camera saw."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def Import(
        self, request_iterator: Iterator[pb.ImportRequest], context: ServicerContext
    ) -> pb.ImportResponse:
        first = next(request_iterator, pb.ImportRequest())
        source = Source(_text(first, "source"), _text(first, "sha256").lower())
        stored = store_rows(self._store, _rows(chain([first], request_iterator), context), source)
        return pb.ImportResponse(
            imported=stored.imported, duplicates=stored.duplicates, not_vehicles=stored.not_vehicles
        )


def _rows(requests: Iterable[pb.ImportRequest], context: ServicerContext) -> Iterator[Row]:
    for number, message in enumerate(chain.from_iterable(request.rows for request in requests), 1):
        if not context.is_active():
            return
        try:
            yield _row(message)
        except InputError as error:
            raise InputError(f"row {number}: {error}") from None


def _row(row: pb.ImportRequest.Row) -> Row:
    if not (row.HasField("time_ms") and row.HasField("lat") and row.HasField("lon")):
        raise InputError("time_ms, lat and lon are all needed")
    try:
        format_time(row.time_ms)
    except OverflowError:
        raise InputError(
            f"time_ms {row.time_ms} is not in the years 1 to 9999; is it in milliseconds?"
        ) from None
    plate, camera, label, color = (_text(row, name).strip() for name in ("plate", "camera", "label", "color"))
    return Row(plate, row.time_ms, *check_position(row.lat, row.lon), camera, label, color)


def _text(message: pb.ImportRequest | pb.ImportRequest.Row, name: str) -> str:
    text: str = getattr(message, name)
    if len(text) > MAX_CELL_CHARS:
        raise InputError(f"{name} is longer than {MAX_CELL_CHARS} characters")
    return text
