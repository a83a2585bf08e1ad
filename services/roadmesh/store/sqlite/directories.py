"""The occupied cells and buckets, from which searches are planned."""

from collections.abc import Iterator, Sequence
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from roadmesh.store.sqlite.blocks import TILE_BITS, TILE_BITS_IN_CELL, Entries

_CELL_BITS = TILE_BITS - TILE_BITS_IN_CELL
_CELL = (1 << _CELL_BITS) - 1
_LATER = "expires_ms = max(expires_ms, excluded.expires_ms)"


def add(db: Connection, places: NDArray[np.int64], entries: Entries, cameras: Sequence[str | None]) -> None:
    hourly = places >> TILE_BITS_IN_CELL
    cells, expires_ms = hourly & _CELL, entries["expires_ms"]
    last_seen_ms = np.maximum(entries["time_ms"], entries["last_seen_ms"])
    db.executemany(
        "INSERT INTO cells VALUES (?, ?, ?) ON CONFLICT (cell) "
        f"DO UPDATE SET longest_stay_ms = max(longest_stay_ms, excluded.longest_stay_ms), {_LATER}",
        _greatest(cells, last_seen_ms - entries["time_ms"], expires_ms),
    )
    db.executemany(
        "INSERT INTO buckets VALUES (?, ?, ?, ?) ON CONFLICT (cell, bucket) "
        f"DO UPDATE SET last_seen_ms = max(last_seen_ms, excluded.last_seen_ms), {_LATER}",
        [
            (key & _CELL, key >> _CELL_BITS, *rest)
            for key, *rest in _greatest(hourly, last_seen_ms, expires_ms)
        ],
    )
    latest_ms = int(expires_ms.max())
    db.executemany(
        f"INSERT INTO camera_cells VALUES (?, ?, ?) ON CONFLICT (camera, cell) DO UPDATE SET {_LATER}",
        [
            (*pair, latest_ms)
            for pair in set(zip(cameras, cells.tolist(), strict=True))
            if pair[0] is not None
        ],
    )


def _greatest(keys: NDArray[np.int64], *columns: NDArray[np.int64]) -> Iterator[tuple[int, ...]]:
    """Each key, with each column's greatest value for it."""
    order = np.argsort(keys)
    starts = np.flatnonzero(np.r_[True, np.diff(keys[order]) != 0])
    found = (np.maximum.reduceat(column[order], starts).tolist() for column in (keys, *columns))
    return zip(*found, strict=True)
