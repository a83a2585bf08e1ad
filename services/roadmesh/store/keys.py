"""The keys that sightings are stored under. They are part of the stored format."""

from roadmesh.domain.geohash import Span
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting

BUCKET_MS = 3_600_000
NO_PLATE = "#"
"""Begins the vehicle key of a sighting with no plate. It sorts before every plate key."""

_BITS_WITHIN_CELL = 15


def bucket_of(time_ms: int) -> int:
    """Hours since 1970."""
    return time_ms // BUCKET_MS


def cell_of(geohash: int) -> int:
    """The geohash's first five characters: a square of about 5 km."""
    return geohash >> _BITS_WITHIN_CELL


def span_of(cell: int) -> Span:
    return cell << _BITS_WITHIN_CELL, ((cell + 1) << _BITS_WITHIN_CELL) - 1


def vehicle_key(sighting: Sighting) -> str:
    """Sightings that share this count as one vehicle."""
    return plate_key(sighting.plate or "") or NO_PLATE + sighting.track
