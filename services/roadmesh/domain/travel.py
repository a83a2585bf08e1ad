"""Whether a vehicle could have got from one camera to another in time."""

from typing import Any

from roadmesh.domain.errors import InputError

MAX_SPEED_KMH = 200
SLOWEST_KMH, FASTEST_KMH = 30, 2000
POSITION_SLACK_M = 250
"""A position is the camera's, which sees some way down the road, and a GPS fix wanders."""
CLOCK_SLACK_S = 20


def beyond_reach(apart_m: Any, gap_s: Any, speed_kmh: float = MAX_SPEED_KMH) -> Any:
    """Of numbers, or of arrays."""
    return apart_m - POSITION_SLACK_M > (gap_s + CLOCK_SLACK_S) * speed_kmh / 3.6


def highest_speed_kmh(asked: float) -> float:
    """0 asks for the usual one."""
    speed_kmh = asked or MAX_SPEED_KMH
    if not SLOWEST_KMH <= speed_kmh <= FASTEST_KMH:
        raise InputError(f"the highest speed may be {SLOWEST_KMH} to {FASTEST_KMH:,} km/h")
    return speed_kmh
