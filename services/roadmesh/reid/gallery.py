"""The sightings' vectors under one version of the model, in memory, with what searches filter by."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.times import now_ms
from roadmesh.reid.heads import Head, Vectors
from roadmesh.reid.vectors import SAMPLES_PER_CELL, VectorIndex, cells_for
from roadmesh.store.appearances import Appearance
from roadmesh.store.search import Search

_COLUMNS = {
    "expires_ms": np.int64,  # 0 in an empty slot.
    "time_ms": np.int64,
    "last_seen_ms": np.int64,
    "lat": np.float64,
    "lon": np.float64,
}
_SOURCES = ("camera", "recording")
_FIRST_PAGE, _PAGE_GROWTH = 256, 16


class Neighbour(NamedTuple):
    sighting_id: str
    similarity: float
    time_ms: int
    last_seen_ms: int
    lat: float
    lon: float


class Gallery:
    """Any thread may call it."""

    def __init__(
        self, version: str, head: Head, parts: Iterable[Mapping[str, Appearance]], expected: int
    ) -> None:
        """Each part is a fair sample. With `expected` at 0 it is built soonest, and searches are exact."""
        self.version, self.head = version, head
        self.added = 0
        self._ids: list[str] = []
        self._slots: dict[str, int] = {}
        self._free: list[int] = []
        self._numbers: dict[str, int] = {}
        self._columns: dict[str, NDArray[Any]] = {
            name: np.zeros(0, kind) for name, kind in (_COLUMNS | dict.fromkeys(_SOURCES, np.int32)).items()
        }
        self._lock = threading.RLock()
        parts, cells = map(self._usable, parts), cells_for(expected)
        first: dict[str, Appearance] = {}
        while cells > 1 and len(first) < cells * SAMPLES_PER_CELL and (part := next(parts, None)) is not None:
            first |= part
        self._index = VectorIndex(self._vectors(first), max(min(cells, len(first) // SAMPLES_PER_CELL), 1))
        for part in chain([first], parts):
            self.put(part)
        self.built_with, self.added = len(self), 0

    def __len__(self) -> int:
        return len(self._slots)

    def put(self, appearances: Mapping[str, Appearance]) -> None:
        usable = self._usable(appearances)
        vectors = self._vectors(usable)
        with self._lock:
            self.added += sum(id not in self._slots for id in usable)
            self.remove(appearances)
            if not usable:
                return
            slots = np.array([self._place(id) for id in usable], np.int64)
            if len(self._ids) > len(self._columns["lat"]):
                self._columns = {
                    name: np.pad(old, (0, len(self._ids))) for name, old in self._columns.items()
                }
            for name in _COLUMNS:
                self._columns[name][slots] = [getattr(one, name) for one in usable.values()]
            for name in _SOURCES:
                names = (getattr(one, name) for one in usable.values())
                self._columns[name][slots] = [
                    self._numbers.setdefault(one, len(self._numbers)) for one in names
                ]
            self._index.add(slots, vectors)

    def remove(self, sighting_ids: Iterable[str]) -> None:
        with self._lock:
            if slots := [self._slots.pop(id) for id in sighting_ids if id in self._slots]:
                self._index.remove(np.array(slots, np.int64))
                self._columns["expires_ms"][slots] = 0
                self._free += slots

    def expire(self) -> None:
        with self._lock:
            expires_ms = self._columns["expires_ms"]
            self.remove(
                [self._ids[slot] for slot in np.flatnonzero((expires_ms > 0) & (expires_ms <= now_ms()))]
            )

    def similarity(self, vector: Vectors, sighting_id: str) -> float | None:
        with self._lock:
            slot = self._slots.get(sighting_id)
            return None if slot is None else float(self._index.vector(slot) @ vector)

    def neighbours(self, vector: Vectors, search: Search) -> Iterator[Neighbour]:
        """All that the search admits by time, place and source, the most alike first."""
        given: set[str] = set()
        most = _FIRST_PAGE
        while True:
            with self._lock:
                slots, cosines = self._index.nearest(vector, self._allowed(search), most)
                columns = [self._columns[name][slots].tolist() for name in Neighbour._fields[2:]]
                page = list(map(Neighbour, [self._ids[slot] for slot in slots], cosines.tolist(), *columns))
            yield from (one for one in page if one.sighting_id not in given)
            if len(page) < most:
                return
            given.update(one.sighting_id for one in page)
            most *= _PAGE_GROWTH

    def _allowed(self, search: Search) -> NDArray[np.bool_]:
        """As `Search.admits`, by slot."""
        column = {name: values[: len(self._ids)] for name, values in self._columns.items()}
        period = search.period
        allowed: NDArray[np.bool_] = (column["expires_ms"] > now_ms()) & (column["time_ms"] < period.to_ms)
        allowed &= column["last_seen_ms" if period.present else "time_ms"] >= period.from_ms
        if search.camera is not None:
            allowed &= column["camera"] == self._numbers.get(search.camera, -1)
        for name, hidden in zip(_SOURCES, (search.hidden.cameras, search.hidden.recordings), strict=True):
            if numbers := [self._numbers[one] for one in hidden if one in self._numbers]:
                allowed &= np.isin(column[name], numbers, invert=True)
        allowed &= search.area.holds_each(column["lat"], column["lon"])
        return allowed

    def _place(self, sighting_id: str) -> int:
        if self._free:
            self._ids[slot := self._free.pop()] = sighting_id
        else:
            slot = len(self._ids)
            self._ids.append(sighting_id)
        self._slots[sighting_id] = slot
        return slot

    def _usable(self, appearances: Mapping[str, Appearance]) -> dict[str, Appearance]:
        backbone = self.head.backbone.encode()
        return {id: one for id, one in appearances.items() if one.backbone == backbone}

    def _vectors(self, appearances: Mapping[str, Appearance]) -> Vectors:
        features = np.frombuffer(b"".join(one.features for one in appearances.values()), np.float16)
        return self.head.vectors(features.reshape(-1, len(self.head.mean)).astype(np.float32))
