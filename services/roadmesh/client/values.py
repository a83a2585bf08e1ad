"""What the client takes and gives. None means unknown, and times that it gives are in UTC."""

from dataclasses import dataclass, field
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
    mobile: bool
    amended: bool
    corrected: bool
    recording: str
    source: str
    offset_s: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    sighting: Sighting
    difference: str | None
    """How its plate differs from the one that was asked for, if it is only near."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    """None stands for any camera, or an open end."""

    camera: str | None
    start: datetime | None
    end: datetime | None
    reason: str
    """Such as `down`, `unprocessed`, `expired` or `hidden`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    """What a search could not see."""

    summary: str
    watched: float
    """The share of the cameras' time that can be searched, 0 to 1."""
    hidden_sources: int
    gaps: tuple[Gap, ...]
    """The longest 1,000."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Count:
    vehicles: int
    identified: int
    unidentified: int
    no_data: bool
    """Nothing was watching, so the 0 is no count."""
    coverage: Coverage = field(repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Cell:
    row: int
    col: int
    vehicles: int
    level: float
    no_data: bool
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
    last_seen: datetime | None = None
    confidence: float | None = None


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
