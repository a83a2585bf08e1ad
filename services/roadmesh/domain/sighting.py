"""A sighting as it is stored and searched."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """One vehicle at one place, from its first to its last moment in view. None means unknown."""

    id: str
    track: str
    """Unique across cameras. A moving camera's sightings of one vehicle share it."""
    plate: str | None
    confidence: float | None
    time_ms: int
    last_seen_ms: int
    lat: float
    lon: float
    camera: str | None
    label: str | None = None
    color: str | None = None
    direction: str | None = None
    heading: str | None = None
    mobile: bool = False
    revision: int = 1
    final: bool = True
    stream: str = ""
    lineage: str = ""
    recording: str = ""
    """The video file in which it was first seen, or the file that it was imported from, by content."""
    source: str = ""
    """That file's name."""
    offset_ms: int | None = None
    """From that video's first frame."""
