"""How each sighting's vehicle looks, as numbers. They are made from its crop, and can be made again."""

import json
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from roadmesh.domain.times import now_ms
from roadmesh.store.journal import KEEP_S, Journal
from roadmesh.store.shelves import Place, Shelves

_PREFIX = "reid/1"
_STATE = f"{_PREFIX}/state"
_SHELVES = 256
_FIXED = struct.Struct("<24s12sqqqddHH")
_PROGRESS_KEEP_S = KEEP_S - 3600


class Appearance(NamedTuple):
    """With what searches filter by, so that an index is loaded without reading a sighting."""

    backbone: bytes
    picture: bytes
    """A hash of the JPEG that it was made from."""
    expires_ms: int
    time_ms: int
    last_seen_ms: int
    lat: float
    lon: float
    camera: str
    recording: str
    features: bytes
    """float16."""

    def packed(self) -> bytes:
        camera, recording = self.camera.encode(), self.recording.encode()
        return _FIXED.pack(*self[:7], len(camera), len(recording)) + camera + recording + self.features

    @classmethod
    def unpacked(cls, row: bytes) -> "Appearance":
        *fixed, camera_bytes, recording_bytes = _FIXED.unpack_from(row)
        middle = _FIXED.size + camera_bytes
        end = middle + recording_bytes
        return cls._make((*fixed, row[_FIXED.size : middle].decode(), row[middle:end].decode(), row[end:]))


class Appearances:
    """By sighting id. Nothing is kept or noted until they are switched on."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self.stale = Journal(shelves, f"{_PREFIX}/stale")
        """Sightings that were written, so that their appearance may have to be."""
        self.written = Journal(shelves, f"{_PREFIX}/written")
        """Appearances that were written or deleted."""

    def are_on(self) -> bool:
        return self._shelves.get(_STATE, "on") is not None

    def switch_on(self) -> None:
        self._shelves.put(_STATE, {"on": b"1"})

    def switch_off(self) -> None:
        """Deletes them all."""
        if self.are_on():
            self.forget_progress()
            for shelf in map(_shelf, range(_SHELVES)):
                if ids := [id for id, _ in self._shelves.scan(shelf)]:
                    self._shelves.delete(shelf, ids)
            self._shelves.delete(_STATE, ["on"])

    def progress_ms(self, settings: str) -> int | None:
        """All that was stored before then has its appearance. It is forgotten before the journal is."""
        made_with, until_ms = json.loads(self._shelves.get(_STATE, "progress") or b"[null, null]")
        return until_ms if made_with == settings and self.are_on() else None

    def note_progress(self, settings: str, until_ms: int) -> None:
        keep_s = max(_PROGRESS_KEEP_S - (now_ms() - until_ms) / 1000, 1)
        self._shelves.put(_STATE, {"progress": json.dumps([settings, until_ms]).encode()}, keep_s)

    def forget_progress(self) -> None:
        """So that every sighting is checked again, as it must be after a restore."""
        self._shelves.delete(_STATE, ["progress"])

    def get_many(self, sighting_ids: Iterable[str]) -> dict[str, Appearance]:
        found = self._shelves.get_many(map(_place, sighting_ids))
        return {id: Appearance.unpacked(row) for (_, id), row in found.items()}

    def put(self, appearances: dict[str, Appearance]) -> None:
        """Each expires with its sighting, or up to a second before."""
        by_second: dict[int, dict[Place, bytes]] = defaultdict(dict)
        for id, one in appearances.items():
            by_second[one.expires_ms // 1000][_place(id)] = one.packed()
        for expires_s, rows in by_second.items():
            if (keep_s := expires_s - now_ms() / 1000) > 0:
                self._shelves.put_many(rows, keep_s)

    def delete(self, sighting_ids: Iterable[str]) -> None:
        by_shelf = defaultdict(list)
        for shelf, id in self._shelves.get_many(map(_place, sighting_ids)):
            by_shelf[shelf].append(id)
        for shelf, ids in by_shelf.items():
            self._shelves.delete(shelf, ids)
        self.written.note(id for ids in by_shelf.values() for id in ids)

    def in_parts(self) -> Iterator[dict[str, Appearance]]:
        """All of them. Each part is a fair sample."""
        for shelf in map(_shelf, range(_SHELVES)):
            yield {id: Appearance.unpacked(row) for id, row in self._shelves.scan(shelf)}

    def about_how_many(self) -> int:
        return len(next(self.in_parts())) * _SHELVES


def _place(sighting_id: str) -> Place:
    return _shelf(zlib.crc32(sighting_id.encode()) % _SHELVES), sighting_id


def _shelf(number: int) -> str:
    return f"{_PREFIX}/appearances/{number}"
