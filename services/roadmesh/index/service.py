"""IndexService."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain

from grpc import ServicerContext

from roadmesh.access import grants
from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_position
from roadmesh.domain.times import format_time
from roadmesh.index.rows import MAX_CELL_CHARS, Row, Source, store_rows
from roadmesh.runtime.disk import Disk
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.v1 import index_pb2 as pb
from roadmesh.v1.index_pb2_grpc import IndexServiceServicer


class IndexService(IndexServiceServicer):
    """Ids are made here and not by the caller, so an import cannot overwrite what a camera saw."""

    def __init__(self, store: Store, config: Config, registry: Registry | None = None) -> None:
        """The registry keeps those who are not admins from importing under a registered camera's name."""
        self._store, self._config, self._registry = store, config, registry
        self._gate = Gate(store, config)
        self._disk = None if config.cassandra else Disk.of(config)

    def Import(
        self, request_iterator: Iterator[pb.ImportRequest], context: ServicerContext
    ) -> pb.ImportResponse:
        request_iterator = map(self._with_room, request_iterator)
        first = next(request_iterator, pb.ImportRequest())
        source = Source(_text(first, "source"), _text(first, "sha256").lower() or uuid.uuid4().hex)
        self._gate.claims.recording(source.recording, source.name, first.private)
        grant = self._gate.grants.get(grants.Source("recording", source.recording)) or grants.SITE
        terms = {"recording": source.recording, "name": source.name, "private": grant.private}
        self._gate.audit("import", terms, needs_purpose=False)
        rows = self._claimed(_rows(chain([first], request_iterator), context), grant.private)
        source = source._replace(private=grant.began_private)
        stored = store_rows(self._store, rows, source, self._config.counts_only)
        return pb.ImportResponse(**asdict(stored), recording=source.recording)

    def _with_room(self, request: pb.ImportRequest) -> pb.ImportRequest:
        if self._disk:
            self._disk.check()
        return request

    def _claimed(self, rows: Iterator[Row], private: bool) -> Iterator[Row]:
        is_admin, claimed = caller.get().is_admin, {""}
        for row in rows:
            if not is_admin and row.camera not in claimed:
                is_registered = self._registry is not None and row.camera in self._registry.cameras()
                self._gate.claims.camera(row.camera, registered=is_registered, unlisted=private)
                claimed.add(row.camera)
            yield row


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
    last_seen_ms = row.last_seen_ms if row.HasField("last_seen_ms") else None
    for name, time_ms in {"time_ms": row.time_ms, "last_seen_ms": row.last_seen_ms}.items():
        try:
            format_time(time_ms)
        except OverflowError:
            raise InputError(
                f"{name} {time_ms} is not in the years 1 to 9999; is it in milliseconds?"
            ) from None
    if last_seen_ms is not None and last_seen_ms < row.time_ms:
        raise InputError("last_seen_ms is before time_ms")
    if not 0 <= row.confidence <= 1:
        raise InputError(f"confidence {row.confidence} is not from 0 to 1")
    confidence = row.confidence if row.HasField("confidence") else None
    plate, camera, label, color = (_text(row, name).strip() for name in ("plate", "camera", "label", "color"))
    return Row(
        plate, row.time_ms, *check_position(row.lat, row.lon), camera, label, color, last_seen_ms, confidence
    )


def _text(message: pb.ImportRequest | pb.ImportRequest.Row, name: str) -> str:
    text: str = getattr(message, name)
    if len(text) > MAX_CELL_CHARS:
        raise InputError(f"{name} is longer than {MAX_CELL_CHARS} characters")
    return text
