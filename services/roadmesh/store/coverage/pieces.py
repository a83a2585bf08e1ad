"""A piece is a stretch of one camera's time, in one state and about one place."""

import struct
import time
from collections.abc import Iterable
from enum import IntEnum
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.area import Area

if TYPE_CHECKING:
    from roadmesh.domain.polygon import Polygon

FOREVER_MS = 1 << 60
PLACE_DEG = 0.002
"""The longest side of a piece of a moving camera's way: about 200 m."""
_EXPIRY_ERROR_MS = 300_000


class State(IntEnum):
    """Where a camera's pieces overlap, the highest holds. The numbers are stored."""

    NOT_RECORDED = 0
    DOWN = 1
    UNPROCESSED = 2
    PENDING = 3
    """The newest seconds of a live camera, which are always on their way."""
    EXPIRED = 4
    REMOVED = 5
    ANALYSED = 6


class Piece(NamedTuple):
    from_ms: int
    to_ms: int
    state: int
    south: float
    west: float
    north: float
    east: float
    first_expires_ms: int = 0
    """When the sightings at its start expire. Between this and the last, expiry is taken to rise evenly."""
    last_expires_ms: int = 0

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.south, self.west, self.north, self.east

    def within(self, from_ms: int, to_ms: int) -> list["Piece"]:
        """Its part in that period, if it has one."""
        from_ms, to_ms = max(from_ms, self.from_ms), min(to_ms, self.to_ms)
        if from_ms >= to_ms:
            return []
        rise_ms, length_ms = self.last_expires_ms - self.first_expires_ms, self.to_ms - self.from_ms
        first, last = (
            self.first_expires_ms + rise_ms * (ms - self.from_ms) // length_ms for ms in (from_ms, to_ms)
        )
        return [Piece(from_ms, to_ms, self.state, *self.box, first, last)]


_LAYOUT = struct.Struct("<3q4d2q")
DTYPE = np.dtype([(name, "<f8" if 3 <= place < 7 else "<i8") for place, name in enumerate(Piece._fields)])
Pieces = NDArray[Any]
"""(N,) of DTYPE."""


def pack(pieces: Iterable[Piece]) -> bytes:
    return b"".join(_LAYOUT.pack(*piece) for piece in pieces)


def unpack(data: bytes) -> list[Piece]:
    return [Piece(*values) for values in _LAYOUT.iter_unpack(data)]


def append(pieces: list[Piece], new: Piece) -> None:
    """It lengthens the last piece where it can, so a healthy fixed camera has one for as long as it runs."""
    if pieces and (last := pieces[-1]).to_ms == new.from_ms and last.state == new.state:
        south, west = min(last.south, new.south), min(last.west, new.west)
        north, east = max(last.north, new.north), max(last.east, new.east)
        rise_ms = new.last_expires_ms - last.first_expires_ms
        # Either it was all stored at once, or it was stored as fast as it was filmed.
        error_ms = min(abs(rise_ms), abs(rise_ms - (new.to_ms - last.from_ms)))
        if max(north - south, east - west) <= PLACE_DEG and error_ms <= _EXPIRY_ERROR_MS:
            expiries = last.first_expires_ms, new.last_expires_ms
            pieces[-1] = Piece(last.from_ms, new.to_ms, new.state, south, west, north, east, *expiries)
            return
    pieces.append(new)


def touching(pieces: Pieces, area: Area) -> NDArray[np.bool_]:
    south, west, north, east = (pieces[side] for side in ("south", "west", "north", "east"))
    after_west, before_east = east >= area.west, west <= area.east
    in_lon = after_west & before_east if area.west <= area.east else after_west | before_east
    found: NDArray[np.bool_] = in_lon & (north >= area.south) & (south <= area.north)
    if area.polygon is not None:
        found[found] = _in_polygon(pieces[found], area.polygon)
    return found


def _in_polygon(pieces: Pieces, polygon: "Polygon") -> NDArray[np.bool_]:
    """A box is small, so it counts if it holds a corner of the polygon, or has one of nine points in it."""
    south, west, north, east = (pieces[side] for side in ("south", "west", "north", "east"))
    found = polygon.holds(south, west)
    boxes = np.flatnonzero(~found & ((south != north) | (west != east)))
    if len(boxes):
        south, west, north, east = south[boxes], west[boxes], north[boxes], east[boxes]
        for lat, lon in product((south, (south + north) / 2, north), (west, (west + east) / 2, east)):
            found[boxes] |= polygon.holds(lat, lon)
        for y, x in polygon.corners:
            found[boxes] |= (south <= y) & (y <= north) & (west <= x) & (x <= east)
    return found


def now_ms() -> int:
    return time.time_ns() // 1_000_000
