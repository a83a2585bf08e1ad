"""Where coverage lies on the shelves.

Every search reads the heads, which are a few short rows for each camera. A camera's sheets are read only when
its stamp has changed. Nothing is swapped, since on Cassandra thousands of cameras would queue for that.
"""

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from roadmesh.domain.digest import digest
from roadmesh.store.protocol import Store
from roadmesh.v1.mesh_pb2 import CoverageSheet

HEADS = "coverage"
STAMP, TIP, INTAKE, REGISTERED = "stir"
"""A head's key is one of these, and then the camera. The tip is the newest sheet of its live video."""

_OUTLIVES_S = 400 * 86_400
_SHARDS = 64
_SCAN_SHARD_FROM = 4

Key = tuple[str, str]
"""A camera, and a sheet's name among that camera's. A recording's sheet is named by its id."""


def put_heads(store: Store, heads: Mapping[str, bytes]) -> None:
    if heads:
        store.shelves.put(HEADS, heads, store.retention_s + _OUTLIVES_S)


def get_tip(store: Store, camera: str) -> CoverageSheet:
    value = store.shelves.get(HEADS, TIP + camera)
    return CoverageSheet.FromString(value) if value else CoverageSheet(camera=camera)


def get_sheet(store: Store, camera: str, name: str) -> CoverageSheet | None:
    shelf, prefix = _place(camera)
    value = store.shelves.get(shelf, prefix + name)
    return None if value is None else CoverageSheet.FromString(value)


def put_sheets(store: Store, sheets: Mapping[Key, CoverageSheet]) -> None:
    by_shelf: dict[str, dict[str, bytes]] = defaultdict(dict)
    for (camera, name), sheet in sheets.items():
        shelf, prefix = _place(camera)
        by_shelf[shelf][prefix + name] = sheet.SerializeToString()
    for shelf, items in by_shelf.items():
        store.shelves.put(shelf, items, store.retention_s + _OUTLIVES_S)
    stamp = uuid.uuid4().bytes
    put_heads(store, {STAMP + camera: stamp for camera, _ in sheets})


def read_sheets(store: Store, cameras: Collection[str]) -> Iterator[tuple[str, CoverageSheet]]:
    """Each with its name."""
    by_shelf: dict[str, set[str]] = defaultdict(set)
    for shelf, prefix in map(_place, cameras):
        by_shelf[shelf].add(prefix)
    for shelf, prefixes in by_shelf.items():
        for first in [""] if len(prefixes) >= _SCAN_SHARD_FROM else prefixes:
            for key, value in store.shelves.scan(shelf, first, f"{first[:-1]}0" if first else None):
                camera, slash, name = key.partition("/")
                if camera + slash in prefixes:
                    yield name, CoverageSheet.FromString(value)


def _place(camera: str) -> tuple[str, str]:
    hashed = digest(camera)
    return f"coverage.{int(hashed[:2], 16) % _SHARDS}", f"{hashed}/"
