"""What the client takes and gives. None means unknown, and times that it gives are in UTC."""

from dataclasses import dataclass
from datetime import datetime

from roadmesh.domain.area import Area

Box = tuple[int, int, int, int]
"""x, y, width and height, in pixels of the upright picture."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """One vehicle at one place. The fields are those that `roadmesh sightings --json` prints."""

    id: str
    track: str
    plate: str | None
    confidence: float | None
    time: datetime
    last_seen: datetime
    lat: float
    lon: float
    camera: str | None
    label: str | None
    color: str | None
    direction: str | None
    heading: str | None
    final: bool
    source: str
    offset_s: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Count:
    vehicles: int
    identified: int
    unidentified: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Cell:
    row: int
    col: int
    vehicles: int
    level: float
    area: Area


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """A sighting to import."""

    plate: str | None
    time: datetime
    lat: float
    lon: float
    camera: str | None = None
    label: str | None = None
    color: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Imported:
    imported: int
    duplicates: int
    not_vehicles: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Detection:
    label: str
    confidence: float
    box: Box


@dataclass(frozen=True, slots=True, kw_only=True)
class Plate:
    text: str
    confidence: float
    box: Box


@dataclass(frozen=True, slots=True, kw_only=True)
class Camera:
    id: str
    name: str | None
    url: str | None
    """With *** for its user, password and query."""
    at: tuple[float, float] | None
    bearing_deg: float | None
    nmea_url: str | None
    paused: bool
    group: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    version: str
    services: tuple[str, ...]
    faults: dict[str, str]
    """Reasons by subject. Empty when all is well."""
