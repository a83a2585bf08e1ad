"""Chooses where a video's position comes from."""

from dataclasses import dataclass
from pathlib import Path

from roadmesh.config import Camera
from roadmesh.domain.errors import InputError
from roadmesh.ingest.gps.track import GpsTrack
from roadmesh.ingest.names import view
from roadmesh.ingest.options import PlanOptions
from roadmesh.ingest.places import FixedPlace, Place
from roadmesh.ingest.sidecars import Sidecars


@dataclass(frozen=True)
class Placement:
    place: Place
    source: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Locator:
    options: PlanOptions
    # The track of --gps.
    given: GpsTrack | None
    sidecars: Sidecars

    def has_source(self, path: Path, camera: str) -> bool:
        """Whether the position could be found once the time is known."""
        if self.options.at or self.given or self.options.cameras.get(camera, Camera()).at:
            return True
        return bool(self.sidecars.of(path) or self.sidecars.near(path))

    def clocked_track(self, path: Path, camera: str, start_ms: int, end_ms: int) -> GpsTrack | None:
        """The track that `locate` takes or comes nearest to taking, if it is matched by the clock."""
        if self.options.at:
            return None
        track = self.given or self.sidecars.of(path)
        if not track and not self.options.cameras.get(camera, Camera()).at:
            track = self.sidecars.nearest(path, start_ms, end_ms)
            # The sidecar of the file before would fit as if this file's time were its end.
            track = None if track and self.sidecars.has_its_video(track) else track
        return track if track and track.by_clock else None

    def locate(self, path: Path, camera: str, start_ms: int, end_ms: int, first_start_ms: int) -> Placement:
        """The cues of a --gps subtitle file count from `first_start_ms`, that of the camera's first video."""
        configured = self.options.cameras.get(camera, Camera())
        bearing = configured.bearing_deg if self.options.bearing_deg is None else self.options.bearing_deg
        if self.options.at:
            return Placement(FixedPlace(*self.options.at, bearing), "--at")
        if self.given:
            return self._along(self.given, "--gps", path, start_ms, end_ms, first_start_ms)
        sidecar = self.sidecars.of(path)
        if sidecar and sidecar.place:
            source = "GPS in the video" if sidecar.path == path else sidecar.path.name
            return self._along(sidecar, source, path, start_ms, end_ms, start_ms)
        faults = (sidecar.fault,) if sidecar else ()
        if configured.at:
            return Placement(FixedPlace(*configured.at, bearing), "configuration", faults)
        if track := self.sidecars.covering(path, start_ms, end_ms):
            found = self._along(track, track.path.name, path, start_ms, end_ms, start_ms)
            return Placement(found.place, found.source, faults + found.notes)
        if not sidecar and (nearest := self.sidecars.nearest(path, start_ms, end_ms)):
            try:
                nearest.over(start_ms, end_ms, start_ms)
                faults = (f"{nearest.path.name} covers less than half of the video",)
            except InputError as error:
                raise InputError(f"no position: {error}") from None
        raise InputError("; ".join((no_position(camera), *faults)))

    def _along(
        self, track: GpsTrack, source: str, path: Path, start_ms: int, end_ms: int, cue_zero_ms: int
    ) -> Placement:
        place, notes = track.over(start_ms, end_ms, cue_zero_ms)
        if self.options.bearing_deg is not None:
            notes += ("the bearing given is not used, since the camera follows a GPS track",)
        if not track.by_cues and view(path) in ("rear", "interior"):
            return Placement(place.facing_back(), f"{source}, facing back", notes)
        return Placement(place, source, notes)


def no_position(camera: str) -> str:
    return (
        "no position: give --at LAT,LON or --gps FILE, put a GPS file of the same name beside it, "
        f"or set `at` for the camera {camera!r} in the configuration"
    )
