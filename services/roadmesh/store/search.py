"""What a search asks for."""

from dataclasses import dataclass

from roadmesh.domain.area import WORLD, Area
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.sighting import Sighting


@dataclass(frozen=True, slots=True)
class Hidden:
    """A sighting is left out if its camera or its recording is here."""

    cameras: frozenset[str] = frozenset()
    recordings: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Search:
    area: Area = WORLD
    period: Period = ALWAYS
    camera: str | None = None
    labels: frozenset[str] = frozenset()
    """Any of these. Empty for every one, as `colors` is."""
    colors: frozenset[str] = frozenset()
    hidden: Hidden = Hidden()

    def admits(self, sighting: Sighting) -> bool:
        period = self.period
        return (
            period.from_ms <= (sighting.last_seen_ms if period.present else sighting.time_ms)
            and sighting.time_ms < period.to_ms
            and period.from_ms < period.to_ms
            and self.camera in (None, sighting.camera)
            and (not self.labels or sighting.label in self.labels)
            and (not self.colors or sighting.color in self.colors)
            and sighting.camera not in self.hidden.cameras
            and sighting.recording not in self.hidden.recordings
            and self.area.holds(sighting.lat, sighting.lon)
        )
