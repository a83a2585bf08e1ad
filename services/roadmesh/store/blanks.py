"""Notes of video that may not be kept. They hold no plate, and whoever keeps or reads video obeys them."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from roadmesh.domain.digest import digest
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.store.protocol import Store
from roadmesh.store.shelves import Shelves

_CAMERA_GONE = "removed"
_PENDING = ("blanks/1", "pending")


@dataclass(frozen=True)
class Stay:
    """When a vehicle was in view. Its fields' names are stored."""

    recording: str
    offset_ms: int
    time_ms: int
    length_ms: int


@dataclass(frozen=True)
class Blanks:
    stays: list[Stay]
    removed_ms: int
    """By the wall clock, when the camera was last removed, or 0."""


def note_erased(store: Store, sightings: Iterable[Sighting]) -> None:
    notes = {}
    for one in sightings:
        if one.camera and one.offset_ms is not None:
            stay = asdict(Stay(one.recording, one.offset_ms, one.time_ms, one.last_seen_ms - one.time_ms))
            notes[_shelf(one.camera), digest(stay)] = json.dumps(stay).encode()
    _put(store, notes)


def note_removed(store: Store, cameras: Iterable[str]) -> None:
    _put(store, {(_shelf(camera), _CAMERA_GONE): b"%d" % now_ms() for camera in cameras})


def of_camera(shelves: Shelves, camera: str) -> Blanks:
    notes = dict(shelves.scan(_shelf(camera)))
    removed_ms = int(notes.pop(_CAMERA_GONE, 0))
    return Blanks([Stay(**json.loads(note)) for note in notes.values()], removed_ms)


def is_pending(shelves: Shelves) -> bool:
    """A note has been made since `settle`, so a sweep is due."""
    return shelves.get(*_PENDING) is not None


def settle(shelves: Shelves) -> None:
    if is_pending(shelves):
        shelves.delete(_PENDING[0], [_PENDING[1]])


def _put(store: Store, notes: dict[tuple[str, str], bytes]) -> None:
    if notes and store.exists:
        store.shelves.put_many(notes | {_PENDING: b"1"}, store.retention_s)


def _shelf(camera: str) -> str:
    return f"blanks/1/{digest(camera)}"
