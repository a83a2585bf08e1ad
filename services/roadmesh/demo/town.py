"""The town: a one-way ring road of two lanes, its traffic and its cameras.

A place is a distance along the ring, and a time is in seconds from OPENING_MS.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from roadmesh.domain.geo import EARTH_RADIUS_M
from roadmesh.domain.times import parse_time

OPENING_MS = parse_time("2026-05-04T08:00:00Z")
SPEED_M_S = 8.0
LANE_M = 3.2
LEFT, RIGHT = LANE_M / 2, -LANE_M / 2

_ORIGIN = (52.52, 5.62)
# Metres along the ring, east and north of each corner.
_CORNERS = np.array([(0, 0, 0), (600, 600, 0), (1000, 600, 400), (1600, 0, 400), (2000, 0, 0)])


@dataclass(frozen=True)
class Vehicle:
    plate: str
    color: str
    lane_m: float
    behind_m: float
    """How far it is behind the head of the traffic."""
    route_m: tuple[float, float]
    """Where it joins the ring, and where it turns off."""

    def along_m(self, time_s: float) -> float | None:
        """None while it is off the ring."""
        along = SPEED_M_S * time_s - self.behind_m
        return along if self.route_m[0] <= along <= self.route_m[1] else None


@dataclass(frozen=True)
class Mount:
    left_m: float
    """From the middle of the road."""
    height_m: float
    yaw_deg: float
    """Anticlockwise from the direction of the traffic."""
    pitch_deg: float
    """Below the horizon."""
    focal_px: float


@dataclass(frozen=True)
class Camera:
    name: str
    kind: Literal["street", "dashcam", "drone"]
    place_m: float
    """Where it is when its recording starts."""
    start_s: int
    duration_s: int
    mount: Mount

    def along_m(self, time_s: float) -> float:
        return self.place_m + (SPEED_M_S * (time_s - self.start_s) if self.kind == "dashcam" else 0)

    @property
    def bearing_deg(self) -> float:
        east, north = np.subtract(_east_north(self.place_m + 1), _east_north(self.place_m))
        return round(math.degrees(math.atan2(east, north)) - self.mount.yaw_deg) % 360


FOLLOWED = Vehicle("RM26 KTX", "red", RIGHT, 14, (0, 2000))
VEHICLES = (
    Vehicle("HD71 WPA", "white", RIGHT, 0, (0, 600)),
    FOLLOWED,
    Vehicle("BN58 ZEF", "blue", RIGHT, 28, (0, 600)),
    Vehicle("YC19 LUV", "yellow", LEFT, 8, (600, 1300)),
    Vehicle("GS64 JDN", "green", RIGHT, 28, (1000, 2000)),
    Vehicle("PK23 AXM", "black", RIGHT, 0, (1300, 2000)),
)

_FACING_TRAFFIC = Mount(-4.0, 3.4, 168, 10.5, 1800)
_FACING_AWAY = Mount(-4.0, 3.4, 11, 9.0, 1750)
CAMERAS = (
    Camera("mill-street", "street", 120, 12, 6, _FACING_TRAFFIC),
    Camera("market-square", "street", 480, 60, 7, _FACING_AWAY),
    Camera("dashcam", "dashcam", 737.6, 95, 9, Mount(RIGHT, 1.35, 0, 1.5, 1100)),
    Camera("drone", "drone", 1150, 142, 8, Mount(-7, 30, 90, 77, 1100)),
    Camera("station-road", "street", 1800, 222, 6, _FACING_TRAFFIC),
)


def position(along_m: float) -> tuple[float, float]:
    """(latitude, longitude) of a place on the ring."""
    east, north = (math.degrees(metres / EARTH_RADIUS_M) for metres in _east_north(along_m))
    return round(_ORIGIN[0] + north, 6), round(_ORIGIN[1] + east / math.cos(math.radians(_ORIGIN[0])), 6)


def area() -> str:
    """The whole town, as S,W,N,E."""
    (south, west), (north, east) = position(0), position(_CORNERS[2, 0])
    return f"{south - 0.001:.3f},{west - 0.001:.3f},{north + 0.001:.3f},{east + 0.001:.3f}"


def instant_ms(time_s: float) -> int:
    return OPENING_MS + round(1000 * time_s)


def _east_north(along_m: float) -> tuple[float, float]:
    along, east, north = _CORNERS.T
    return float(np.interp(along_m, along, east)), float(np.interp(along_m, along, north))
