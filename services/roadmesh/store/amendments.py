"""One correction of a recording, an import or a period of a camera."""

from dataclasses import dataclass, replace

from roadmesh.domain.period import ALWAYS
from roadmesh.domain.sighting import Sighting


@dataclass(frozen=True, slots=True, kw_only=True)
class Amendment:
    """It has one source and one change. Its fields' names are stored."""

    number: int = 0
    """Rises, site-wide."""
    recording: str | None = None
    camera: str | None = None
    from_ms: int = ALWAYS.from_ms
    to_ms: int = ALWAYS.to_ms
    remove: bool = False
    shift_ms: int = 0
    position: tuple[float, float] | None = None
    asked_ms: tuple[int, int] = (ALWAYS.from_ms, ALWAYS.to_ms)
    """The period before its open ends were closed, by which a repeated command is known."""
    while_start_ms: tuple[int, int] | None = None
    """It holds only for a video that starts in this range, so processing with a corrected clock ends it."""
    while_at: tuple[float, float] | None = None
    """Likewise, only for a video that is at this position."""
    name: str = ""
    """The recording's, as is `filmed_by`, so that one that was removed can still be named."""
    filmed_by: str = ""

    def holds_for(self, sighting: Sighting) -> bool:
        """Of a sighting from its source."""
        if self.while_start_ms and sighting.offset_ms is not None:
            earliest_ms, latest_ms = self.while_start_ms
            if not earliest_ms <= sighting.time_ms - sighting.offset_ms <= latest_ms:
                return False
        return (
            sighting.amended < self.number
            and self.from_ms <= sighting.time_ms < self.to_ms
            and self.while_at in (None, (sighting.lat, sighting.lon))
        )

    def applied_to(self, sighting: Sighting) -> Sighting:
        """The result carries the number, so it is never moved twice."""
        lat, lon = self.position or (sighting.lat, sighting.lon)
        return replace(
            sighting,
            time_ms=sighting.time_ms + self.shift_ms,
            last_seen_ms=sighting.last_seen_ms + self.shift_ms,
            lat=lat,
            lon=lon,
            amended=self.number,
        )
