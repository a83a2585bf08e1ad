"""Every camera's coverage in memory, brought up to date by reading the heads."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from roadmesh.store.coverage.amending import rules_of
from roadmesh.store.coverage.camera import Camera, History
from roadmesh.store.coverage.pieces import DTYPE, Pieces
from roadmesh.store.coverage.sheets import HEADS, STAMP, read_sheets
from roadmesh.store.protocol import Store
from roadmesh.store.rules import Rules
from roadmesh.store.search import Hidden
from roadmesh.v1.mesh_pb2 import CoverageSheet

# With this many cameras, the heads are read at most this often.
_MANY_CAMERAS, _REUSE_S = 500, 2


class Table(NamedTuple):
    """The arrays are (N,), with a value for each piece."""

    pieces: Pieces
    camera: NDArray[np.intp]
    """Indexes the atlas's `names`."""
    part: NDArray[np.intp]
    """Indexes `recordings`."""
    recordings: list[str]


class Atlas:
    """It never changes. The camera "" stands for imported rows that name none."""

    def __init__(self, cameras: dict[str, Camera]) -> None:
        self.cameras = cameras
        self.names = sorted(cameras)

    @cached_property
    def table(self) -> Table:
        own = [self.cameras[name].parts for name in self.names]
        parts = [part for its in own for part in its]
        part = np.repeat(np.arange(len(parts)), [len(one.pieces) // DTYPE.itemsize for one in parts])
        camera = np.repeat(np.arange(len(own)), [len(its) for its in own])[part]
        pieces = np.frombuffer(b"".join([one.pieces for one in parts]), DTYPE)
        return Table(pieces, camera, part, [one.recording for one in parts])

    @cached_property
    def by_recording(self) -> dict[str, list[str]]:
        """The cameras of each, also if it is only waiting to be analysed."""
        found: dict[str, list[str]] = {}
        for name, camera in self.cameras.items():
            for recording in {part.recording for part in camera.parts} - {""}:
                found.setdefault(recording, []).append(name)
        return found

    def hiding(self, hidden: Hidden) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """For each piece: whether its camera is hidden, and whether its recording is."""
        table = self.table
        by_camera = by_recording = np.zeros(len(table.pieces), bool)
        if hidden.cameras:
            by_camera = np.array([name in hidden.cameras for name in self.names], bool)[table.camera]
        if hidden.recordings:
            by_recording = np.array([one in hidden.recordings for one in table.recordings], bool)[table.part]
            # A camera that an upload registered would give away that upload's name and place.
            is_only_listed = table.pieces["to_ms"] == table.pieces["from_ms"]
            by_recording |= is_only_listed & np.isin(table.camera, table.camera[by_recording])
        return by_camera, by_recording


@dataclass
class _Cache:
    lock: threading.Lock = field(default_factory=threading.Lock)
    rows: list[tuple[str, bytes]] = field(default_factory=list)
    atlas: Atlas = field(default_factory=lambda: Atlas({}))
    rules_version: int = 0
    read_s: float = 0


_CACHES: WeakKeyDictionary[object, _Cache] = WeakKeyDictionary()


def atlas_of(store: Store, fresh: bool = False) -> Atlas:
    cache = _CACHES.get(store) or _CACHES.setdefault(store, _Cache())
    with cache.lock:
        if fresh or len(cache.atlas.names) < _MANY_CAMERAS or time.monotonic() - cache.read_s > _REUSE_S:
            rows, rules = list(store.shelves.scan(HEADS)), rules_of(store)
            is_amended = (version := rules.version) != cache.rules_version
            if is_amended or rows != cache.rows:
                cache.atlas = _updated(store, cache.atlas, rows, rules, is_amended)
                cache.rows, cache.rules_version = rows, version
            cache.read_s = time.monotonic()
        return cache.atlas


def _updated(
    store: Store, old: Atlas, rows: list[tuple[str, bytes]], rules: Rules, is_amended: bool
) -> Atlas:
    heads: dict[str, dict[str, bytes]] = defaultdict(dict)
    for key, value in rows:
        heads[key[1:]][key[0]] = value
    known = {name: old.cameras.get(name) or Camera({}, History(), []) for name in heads}
    stale: dict[str, list[CoverageSheet]] = {
        name: [] for name, camera in known.items() if camera.heads.get(STAMP) != heads[name].get(STAMP)
    }
    for _, sheet in read_sheets(store, stale):
        stale[sheet.camera].append(sheet)
    for name, camera in known.items():
        if is_amended or camera.heads != heads[name]:
            history = History(stale[name]) if name in stale else camera.history
            known[name] = Camera.of(name, heads[name], history, rules)
    return Atlas(known)
