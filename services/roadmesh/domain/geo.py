"""Places on the earth, in WGS 84 degrees."""

import math

from roadmesh.domain.errors import InputError

EARTH_RADIUS_M = 6_371_008.8


def check_position(lat: float, lon: float) -> tuple[float, float]:
    if not -90 <= lat <= 90:
        raise InputError(f"latitude {lat:g} is out of range (-90 to 90)")
    if not -180 <= lon <= 180:
        raise InputError(f"longitude {lon:g} is out of range (-180 to 180)")
    return lat, lon


def parse_position(text: str) -> tuple[float, float]:
    """Reads `LAT,LON`."""
    try:
        lat, lon = map(float, text.split(","))
    except ValueError:
        raise InputError(f"{text!r} is not LAT,LON in decimal degrees, such as 51.5007,-0.1246") from None
    return check_position(lat, lon)


def distance_m(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """Along the great circle."""
    north, east = math.radians(lat2 - lat1), math.radians(lon2 - lon1)
    narrowing = math.cos(math.radians(lat1)) * math.cos(math.radians(lat2))
    haversine = math.sin(north / 2) ** 2 + narrowing * math.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_M * math.asin(min(1.0, math.sqrt(haversine)))


def bearing_deg(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """Clockwise from north, for places a few kilometres apart at most."""
    east = math.remainder(lon2 - lon1, 360) * math.cos(math.radians((lat1 + lat2) / 2))
    return round(math.degrees(math.atan2(east, lat2 - lat1)), 2) % 360


def check_bearing(degrees: float) -> float:
    if not 0 <= degrees <= 360:
        raise InputError(f"bearing {degrees:g} is out of range (0 to 360)")
    return degrees
