"""Short-lived notes of sightings, which queries across cameras may still pair or count."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from roadmesh.domain.digest import digest
from roadmesh.store.shelves import Place, Shelves

_PREFIX = "notes/1"
_OF_PLATE = f"{_PREFIX}/plate/"
_TIME_OFFSET_MS = 1 << 62  # So that keys sort by time, before 1970 too.


class Lane(NamedTuple):
    """Notes that are looked up together, by time."""

    name: str
    """It may hold a plate, so only its hash is stored."""
    part: int
    """The parts of one name share their shelves, so one write serves them all."""
    shelf_ms: int
    """The time that each of its shelves covers, so that none grows for ever."""


class Note(NamedTuple):
    sighting: str
    time_ms: int
    plate: str
    """A key, or empty."""
    body: bytes


class Notes:
    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def keep(self, note: Note, scope: str, lanes: Collection[Lane], keep_s: float) -> None:
        """Takes the place of the sighting's earlier notes in this scope. With no lane, it removes them."""
        places = [(_shelf(lane, note.time_ms), _key(lane, note.time_ms) + note.sighting) for lane in lanes]
        index, pointers = (_of_sighting(note.sighting), scope), {}
        if places and note.plate:
            pointers[_OF_PLATE + digest(note.plate), digest(scope, note.sighting)] = note.sighting.encode()
        current = [*places, *pointers]
        stale = _places(self._shelves.get(*index)).difference(current)
        if not current and not stale:
            return
        # What points to the notes is written before them, and outlasts them, so none can be lost track of.
        self._shelves.put_many(pointers | {index: json.dumps([*current, *stale]).encode()}, keep_s + 60)
        if places:
            self._shelves.put_many(dict.fromkeys(places, note.body), keep_s)
        if stale:
            self._delete(stale)
            self._shelves.put_many({index: json.dumps(current).encode()}, keep_s + 60)

    def between(self, lane: Lane, first_ms: int, last_ms: int, most: int | None = None) -> Iterator[bytes]:
        """Oldest first, both ends included. Each shelf gives at most `most`."""
        first, last = _key(lane, first_ms), _key(lane, last_ms + 1)
        for start_ms in range(first_ms - first_ms % lane.shelf_ms, last_ms + 1, lane.shelf_ms):
            yield from [
                body for _, body in self._shelves.scan(_shelf(lane, start_ms), first, last, limit=most)
            ]

    def forget(self, sighting_ids: Iterable[str]) -> None:
        """In every scope."""
        for index in map(_of_sighting, sighting_ids):
            if scopes := dict(self._shelves.scan(index)):
                self._delete(place for listed in scopes.values() for place in _places(listed))
                self._shelves.delete(index, scopes)

    def erase(self, plate: str) -> None:
        """Every note that has this plate key."""
        self.forget({sighting.decode() for _, sighting in self._shelves.scan(_OF_PLATE + digest(plate))})

    def _delete(self, places: Iterable[Place]) -> None:
        """The plate's shelf goes last, since by it an erasure that was cut short finds the rest again."""
        keys = defaultdict(list)
        for shelf, key in places:
            keys[shelf].append(key)
        for shelf in sorted(keys, key=lambda shelf: shelf.startswith(_OF_PLATE)):
            self._shelves.delete(shelf, keys[shelf])


def _shelf(lane: Lane, time_ms: int) -> str:
    return f"{_PREFIX}/lane/{digest(lane.name, time_ms // lane.shelf_ms)}"


def _key(lane: Lane, time_ms: int) -> str:
    return f"{lane.part}/{time_ms + _TIME_OFFSET_MS:019}/"


def _of_sighting(sighting_id: str) -> str:
    return f"{_PREFIX}/sighting/{digest(sighting_id)}"


def _places(listed: bytes | None) -> set[Place]:
    return {(shelf, key) for shelf, key in json.loads(listed or b"[]")}
