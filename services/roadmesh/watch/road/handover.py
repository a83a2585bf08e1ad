"""Passes stays from the end of one stream to the next, so that a reconnection reports no vehicle again."""

from pydantic import TypeAdapter

from roadmesh.domain.digest import digest
from roadmesh.domain.times import format_time
from roadmesh.store import Store
from roadmesh.watch.road.stops import Stay

_KEEP_S = 2 * 86_400
_FORMAT = TypeAdapter(tuple[int, list[Stay]])


def leave(store: Store, camera: str, time_ms: int, stays: list[Stay]) -> None:
    items = {format_time(time_ms): _FORMAT.dump_json((time_ms, stays))}
    store.shelves.put(_shelf(camera), items, min(store.retention_s, _KEEP_S))


def take(store: Store, camera: str, time_ms: int, within_ms: int) -> list[Stay]:
    first, last = format_time(time_ms - within_ms), format_time(time_ms - 1)
    for _, value in list(store.shelves.scan(_shelf(camera), first, last, reverse=True, limit=1)):
        ended_ms, stays = _FORMAT.validate_json(value)
        for stay in stays:
            stay.skip(time_ms - 1 - ended_ms)
        return stays
    return []


def _shelf(camera: str) -> str:
    return f"road.stays.{digest(camera)}"
