"""Areas of latitude and longitude."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_position

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from roadmesh.domain.polygon import Polygon


@dataclass(frozen=True, slots=True)
class Area:
    """Edges are included. A west greater than the east crosses the 180th meridian."""

    south: float
    west: float
    north: float
    east: float
    polygon: "Polygon | None" = None
    """Only what is inside it is in the area. The edges are then its bounds."""

    @classmethod
    def inside(cls, corners: Sequence[tuple[float, float]]) -> "Area":
        """Each corner is a latitude and longitude."""
        from roadmesh.domain.polygon import Polygon  # Shapely is slow to import.

        polygon = Polygon(corners)
        return cls(polygon.south, polygon.west, polygon.north, polygon.east, polygon)

    def __post_init__(self) -> None:
        check_position(self.south, self.west)
        check_position(self.north, self.east)
        if self.south > self.north:
            raise InputError(f"south ({self.south}) is north of north ({self.north}); the order is S,W,N,E")

    def holds(self, lat: float, lon: float) -> bool:
        in_lon = self.west <= lon <= self.east if self.west <= self.east else not self.east < lon < self.west
        in_bounds = in_lon and self.south <= lat <= self.north
        return in_bounds and (self.polygon is None or bool(self.polygon.holds(lat, lon)))

    def holds_each(self, lat: "NDArray[np.float64]", lon: "NDArray[np.float64]") -> "NDArray[np.bool_]":
        past_west, before_east = lon >= self.west, lon <= self.east
        inside = past_west & before_east if self.west <= self.east else past_west | before_east
        inside &= (lat >= self.south) & (lat <= self.north)
        if self.polygon is not None:
            inside[inside] = self.polygon.holds(lat[inside], lon[inside])
        return inside

    def parts(self) -> list["Area"]:
        """Its bounds, in pieces that do not cross the 180th meridian."""
        if self.west <= self.east:
            return [self]
        return [Area(self.south, self.west, self.north, 180), Area(self.south, -180, self.north, self.east)]


WORLD = Area(-90, -180, 90, 180)


def parse_area(text: str) -> Area:
    """Reads `S,W,N,E`."""
    try:
        south, west, north, east = map(float, text.split(","))
    except ValueError:
        raise InputError(f"{text!r} is not S,W,N,E in decimal degrees, such as 51.4,-0.2,51.6,0.1") from None
    return Area(south, west, north, east)
