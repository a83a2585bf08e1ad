"""A sighting as it is stored and searched."""

from dataclasses import dataclass

from roadmesh.domain.times import format_time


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
    amended: int = 0
    """The number of the last amendment that moved it in time or place."""
    corrected: str = ""
    """What a person has corrected, with commas between: any of plate, color, label and box."""
    original: str = ""
    """A JSON object of what the pipeline gave for those. It is not sent to clients."""

    @property
    def corrections(self) -> list[str]:
        return self.corrected.split(",") if self.corrected else []


def sighting_row(sighting: Sighting) -> dict[str, object]:
    """As commands and exports give it."""
    return {
        "id": sighting.id,
        "track": sighting.track,
        "plate": sighting.plate,
        "confidence": None if sighting.confidence is None else round(sighting.confidence, 3),
        "time": format_time(sighting.time_ms),
        "last_seen": format_time(sighting.last_seen_ms),
        "lat": sighting.lat,
        "lon": sighting.lon,
        "camera": sighting.camera,
        "label": sighting.label,
        "color": sighting.color,
        "direction": sighting.direction,
        "heading": sighting.heading,
        "final": sighting.final,
        "mobile": sighting.mobile,
        "amended": bool(sighting.amended),
        "corrected": bool(sighting.corrected),
        "recording": sighting.recording,
        "source": sighting.source,
        "offset_s": None if sighting.offset_ms is None else sighting.offset_ms / 1000,
    }
