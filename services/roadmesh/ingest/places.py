"""Where a camera is at each moment of a recording."""

import hashlib
import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from roadmesh.domain import geo
from roadmesh.domain.digest import digest
from roadmesh.v1 import records_pb2 as pb

# A standing receiver wanders by a metre or so from second to second, in no useful direction.
_MOVING_M_PER_S = 1.5
_MOVED_M = 25
_BEARING_BASE_MS = 1000


class Place(Protocol):
    @property
    def fingerprint(self) -> str:
        """Changes when the recording's positions or bearings do, and only then."""

    def at(self, time_ms: int) -> pb.Position:
        """Called for every packet of the video."""


@dataclass(frozen=True)
class FixedPlace:
    lat: float
    lon: float
    bearing_deg: float | None = None

    @property
    def fingerprint(self) -> str:
        bearing = None if self.bearing_deg is None else float(self.bearing_deg % 360)
        return digest(float(self.lat), float(self.lon), bearing)

    def at(self, time_ms: int) -> pb.Position:
        bearing = None if self.bearing_deg is None else self.bearing_deg % 360
        return pb.Position(lat=self.lat, lon=self.lon, bearing_deg=bearing)


@dataclass(frozen=True)
class MovingPlace:
    """A GPS track: straight lines between its fixes, and its end points before and after it.

    The columns are (N,), N >= 1, in rising time. A bearing holds until the next fix; NaN is unknown.
    """

    times_ms: Sequence[int]
    lats: Sequence[float]
    lons: Sequence[float]
    bearings_deg: Sequence[float]

    @classmethod
    def through(
        cls, points: Sequence[tuple[int, float, float]], bearings_deg: Sequence[float | None] | None = None
    ) -> Self:
        """From (time_ms, lat, lon) in any order. Without `bearings_deg`, it looks where it is going."""
        first_at = {points[i][0]: i for i in reversed(range(len(points)))}
        order = [first_at[time_ms] for time_ms in sorted(first_at)]
        times_ms = array("q", (points[i][0] for i in order))
        lats, lons = (array("d", (points[i][column] for i in order)) for column in (1, 2))
        if bearings_deg is None:
            return cls(times_ms, lats, lons, _directions_of_travel(times_ms, lats, lons))
        given = (bearings_deg[i] for i in order)
        return cls(times_ms, lats, lons, array("d", (math.nan if b is None else b for b in given)))

    @property
    def fingerprint(self) -> str:
        # Rounded, because the last bits of a bearing differ between maths libraries.
        rows = zip(self.times_ms, self.lats, self.lons, self.bearings_deg, strict=True)
        text = "".join(f"{ms} {lat:.8f} {lon:.8f} {bearing:.1f}\n" for ms, lat, lon, bearing in rows)
        return digest(hashlib.sha256(text.encode()).hexdigest())

    def at(self, time_ms: int) -> pb.Position:
        i = max(bisect_right(self.times_ms, time_ms) - 1, 0)
        lat, lon, bearing = self.lats[i], self.lons[i], self.bearings_deg[i]
        if time_ms > self.times_ms[i] and i + 1 < len(self.times_ms):
            share = (time_ms - self.times_ms[i]) / (self.times_ms[i + 1] - self.times_ms[i])
            lat += share * (self.lats[i + 1] - lat)
            lon = math.remainder(lon + share * math.remainder(self.lons[i + 1] - lon, 360), 360)
        return pb.Position(lat=lat, lon=lon, bearing_deg=None if math.isnan(bearing) else bearing)

    def during(self, start_ms: int, end_ms: int) -> Self:
        """Only the fixes that this period needs, so that the rest of the track is not in its fingerprint."""
        first = max(bisect_right(self.times_ms, start_ms) - 1, 0)
        kept = slice(first, bisect_left(self.times_ms, end_ms) + 1)
        bearings = array("d", self.bearings_deg[kept])
        if len(bearings) > 1:
            bearings[-1] = bearings[-2]  # The last one is that of the leg after the period.
        return type(self)(self.times_ms[kept], self.lats[kept], self.lons[kept], bearings)

    def shifted(self, by_ms: int) -> Self:
        times_ms = array("q", (time_ms + by_ms for time_ms in self.times_ms))
        return type(self)(times_ms, self.lats, self.lons, self.bearings_deg)

    def facing_back(self) -> Self:
        bearings = array("d", ((bearing + 180) % 360 for bearing in self.bearings_deg))
        return type(self)(self.times_ms, self.lats, self.lons, bearings)


def _directions_of_travel(
    times_ms: Sequence[int], lats: Sequence[float], lons: Sequence[float]
) -> Sequence[float]:
    """Unknown until the first movement, and kept through each stop."""
    bearings = array("d")
    bearing = math.nan
    for i, time_ms in enumerate(times_ms):
        j = min(bisect_left(times_ms, time_ms + _BEARING_BASE_MS, i), len(times_ms) - 1)
        needed_m = min(_MOVED_M, _MOVING_M_PER_S * max(times_ms[j] - time_ms, _BEARING_BASE_MS) / 1000)
        if geo.distance_m(lats[i], lons[i], lats[j], lons[j]) >= needed_m:
            bearing = geo.bearing_deg(lats[i], lons[i], lats[j], lons[j])
        bearings.append(bearing)
    return bearings
