"""Areas with any outline. Sides are straight in latitude and longitude, and belong to the area."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_position

MAX_CORNERS = 1000

Corner = tuple[float, float]
"""Latitude and longitude."""


class Polygon:
    """Each side goes the shorter way round the world, so it may cross the 180th meridian."""

    def __init__(self, corners: Sequence[Corner]) -> None:
        if len(corners) > 1 and corners[0] == corners[-1]:
            corners = corners[:-1]
        if not 3 <= len(corners) <= MAX_CORNERS:
            raise InputError(f"a polygon needs 3 to {MAX_CORNERS:,} corners, and this has {len(corners):,}")
        self.corners = tuple(check_position(lat, lon) for lat, lon in corners)
        turns = [0]
        for (_, before), (_, after) in pairwise([*self.corners, self.corners[0]]):
            turns.append(turns[-1] + (before - after > 180) - (after - before > 180))
        if turns.pop():
            raise InputError("the polygon goes round a pole; give that area as S,W,N,E")
        unrolled = [lon + 360 * turn for (_, lon), turn in zip(self.corners, turns, strict=True)]
        if max(unrolled) - min(unrolled) >= 360:
            raise InputError("the polygon goes all the way round the world; give that area as S,W,N,E")
        lats = [lat for lat, _ in self.corners]
        self.south, self.north = min(lats), max(lats)
        self.west, self.east = (self.corners[unrolled.index(end(unrolled))][1] for end in (min, max))
        # One copy for each side of the meridian, so that no point, and no corner on its side, is rounded.
        self._copies = [
            shapely.Polygon(
                [
                    (lon + 360 * (turn - side), lat)
                    for (lat, lon), turn in zip(self.corners, turns, strict=True)
                ]
            )
            for side in sorted(set(turns))
        ]
        if not self._copies[0].is_valid:
            raise InputError(
                "the polygon's sides cross, or it has no area; give its corners in order around it"
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polygon) and other.corners == self.corners

    def __hash__(self) -> int:
        return hash(self.corners)

    def __repr__(self) -> str:
        return f"Polygon({self.corners})"

    def holds(self, lat: ArrayLike, lon: ArrayLike) -> NDArray[np.bool_]:
        inside: NDArray[np.bool_] = np.logical_or.reduce(
            [shapely.intersects_xy(copy, lon, lat) for copy in self._copies]
        )
        return inside
