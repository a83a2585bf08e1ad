"""The two short columns of `by_cell` that searches test and counts read: part of the stored format."""

import json
import struct
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.sighting import Sighting
from roadmesh.store.facts import Kind
from roadmesh.store.keys import NO_PLATE
from roadmesh.store.search import Search

NUMBERS = np.dtype([("time_ms", "<i8"), ("last_seen_ms", "<i8"), ("lat", "<f8"), ("lon", "<f8")])
_NUMBERS = struct.Struct("<qqdd")
_SIZE = _NUMBERS.size
_CACHED, _TRAITS = 1 << 14, 1 << 17


def facts_blob(s: Sighting, plate_key: str) -> bytes:
    """The numbers, and then the vehicle key."""
    return _NUMBERS.pack(s.time_ms, s.last_seen_ms, s.lat, s.lon) + (plate_key or NO_PLATE + s.track).encode()


def numbers_of(blobs: Sequence[bytes]) -> NDArray[np.void]:
    return np.frombuffer(b"".join([blob[:_SIZE] for blob in blobs]), NUMBERS)


def vehicles_of(blobs: Sequence[bytes]) -> list[bytes]:
    return [blob[_SIZE:] for blob in blobs]


def traits_text(s: Sighting) -> str:
    parked = None if s.direction is None else s.direction == "stationary"
    return _list_text(s.camera, s.recording) + _list_text(s.label, bool(s.mobile), parked, s.color)


@lru_cache(_CACHED)
def _list_text(*values: object) -> str:
    """JSON values, each with a comma before it."""
    return "," + json.dumps(values, ensure_ascii=False, separators=(",", ":"))[1:-1]


class Sieve:
    """`Search.admits` for a page of rows. It numbers the kinds that it lets through."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self.kinds: list[Kind] = []
        self._numbers: dict[Kind, int] = {}
        self.kind_of = lru_cache(_TRAITS)(self._kind_of)
        """From a traits text. It is -1 for one that the search leaves out."""

    @property
    def tests_traits(self) -> bool:
        s = self._search
        return s.camera is not None or any((s.labels, s.colors, s.hidden.cameras, s.hidden.recordings))

    def admits(self, numbers: NDArray[np.void]) -> NDArray[np.bool_]:
        period = self._search.period
        kept = self._search.area.holds_each(numbers["lat"], numbers["lon"])
        kept &= numbers["last_seen_ms" if period.present else "time_ms"] >= period.from_ms
        kept &= (numbers["time_ms"] < period.to_ms) & (period.from_ms < period.to_ms)
        return kept

    def _kind_of(self, traits: str) -> int:
        camera, recording, label, mobile, parked, color = json.loads(f"[{traits[1:]}]")
        s = self._search
        if (
            s.camera not in (None, camera)
            or (s.labels and label not in s.labels)
            or (s.colors and color not in s.colors)
            or camera in s.hidden.cameras
            or recording in s.hidden.recordings
        ):
            return -1
        if (kind := Kind(camera, label, mobile, parked)) not in self._numbers:
            self._numbers[kind] = len(self.kinds)
            self.kinds.append(kind)
        return self._numbers[kind]
