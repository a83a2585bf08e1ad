"""A GPS file, ready to be laid over videos."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import distance_m
from roadmesh.domain.times import format_time, to_ms
from roadmesh.ingest.gps.log import DAY_MS, GpsLog, assumed_clock
from roadmesh.ingest.gps.reader import NoTelemetryError, read_gps, require_fixes
from roadmesh.ingest.places import MovingPlace

_UNCOVERED_MS = 3000
_LONG_GAP_MS = 60_000
_LONGEST_GAP_MS = 3_600_000
_SAME_SPOT_M = 100


@dataclass(frozen=True)
class GpsTrack:
    path: Path
    # Its times are UTC, unless it is `by_cues` or `undated`. None if it is of no use, and `fault` says why.
    place: MovingPlace | None = None
    fault: str = ""
    # As written, and on the clock of `place`.
    began: datetime | None = None
    began_ms: int | None = None
    by_cues: bool = False
    undated: bool = False
    notes: tuple[str, ...] = ()
    # For NMEA inside the video: its first frame on the clock of `place`, most likely and at the extreme.
    first_frame_ms: tuple[int, int] | None = None

    @property
    def by_clock(self) -> bool:
        """Whether a wrong start time would give wrong positions."""
        return self.place is not None and not self.by_cues and not self.first_frame_ms

    @property
    def length_ms(self) -> int:
        return self.place.times_ms[-1] - self.place.times_ms[0] if self.place else 0

    def described(self, start_ms: int) -> str:
        """With its period, as it would be laid over a video that starts then."""
        shift_ms = self._shift_ms(self.place, start_ms, start_ms) if self.place else 0
        first_ms = (self.place.times_ms[0] if self.place else 0) + shift_ms
        return f"the GPS track {self.path.name} ({_period(first_ms, first_ms + self.length_ms)})"

    def covered_ms(self, start_ms: int, end_ms: int) -> int:
        """The overlap, unless it is in a silence of over an hour, as between two days' drives."""
        overlap_ms = self.overlap_ms(start_ms, end_ms)
        if self.place and overlap_ms > 0:
            shift_ms = self._shift_ms(self.place, start_ms, start_ms)
            start_ms, end_ms = start_ms - shift_ms, end_ms - shift_ms
            gap = _longest_gap(self.place.during(start_ms, end_ms))
            if gap and gap[1] - gap[0] > _LONGEST_GAP_MS:
                return overlap_ms - (min(end_ms, gap[1]) - max(start_ms, gap[0]))
        return overlap_ms

    def overlap_ms(self, start_ms: int, end_ms: int) -> int:
        """For a track with a clock; negative where they do not meet."""
        if self.place is None:
            return -1
        shift_ms = self._shift_ms(self.place, start_ms, start_ms)
        first_ms, last_ms = self.place.times_ms[0] + shift_ms, self.place.times_ms[-1] + shift_ms
        return min(end_ms, last_ms) - max(start_ms, first_ms)

    def over(self, start_ms: int, end_ms: int, cue_zero_ms: int) -> tuple[MovingPlace, tuple[str, ...]]:
        """The part that a video of this period needs, and notes on how well it fits."""
        if self.place is None:
            raise InputError(self.fault)
        shift_ms = self._shift_ms(self.place, start_ms, cue_zero_ms)
        first_ms, last_ms = self.place.times_ms[0] + shift_ms, self.place.times_ms[-1] + shift_ms
        part = self.place.during(start_ms - shift_ms, end_ms - shift_ms).shifted(shift_ms)
        video = f"the video ({_period(start_ms, end_ms)})"
        mend = "check the video's time (--start, --timezone), or give --at or another --gps"
        # A short clip may be over before the first cue, which some drones write at 1 s.
        slack_ms = 1000 if self.by_cues and start_ms == cue_zero_ms else 0
        if first_ms > end_ms + slack_ms or last_ms < start_ms:
            track = self.described(cue_zero_ms if self.by_cues else start_ms)
            raise InputError(f"{track} does not overlap {video}; {mend}")
        notes = [f"{self.path.name}: {note}" for note in self.notes]
        if first_ms - start_ms > _UNCOVERED_MS:
            late_s = (first_ms - start_ms) / 1000
            notes.append(f"{self.path.name} has no fix for the first {late_s:.0f} s; its first is used")
        if end_ms - last_ms > _UNCOVERED_MS:
            early_s = (end_ms - last_ms) / 1000
            notes.append(f"{self.path.name} has no fix for the last {early_s:.0f} s; its last is used")
        if gap := _longest_gap(part):
            silence = f"the GPS track {self.path.name} has no fix from {_period(*gap)}"
            if gap[1] - gap[0] > _LONGEST_GAP_MS and gap[0] < start_ms and end_ms < gap[1]:
                raise InputError(f"{silence}, so it does not overlap {video}; {mend}")
            notes.append(f"{silence}; a straight line is assumed")
        return part, tuple(notes)

    def _shift_ms(self, place: MovingPlace, start_ms: int, cue_zero_ms: int) -> int:
        if self.by_cues:
            return cue_zero_ms
        middle_ms = (place.times_ms[0] + place.times_ms[-1]) // 2
        days_ms = round((start_ms - middle_ms) / DAY_MS) * DAY_MS if self.undated else 0
        if (zeros := self.first_frame_ms) and not min(zeros) <= start_ms - days_ms <= max(zeros):
            return start_ms - zeros[0]
        return days_ms


def load_track(path: Path, zone: tzinfo | None, assume: Collection[str]) -> GpsTrack:
    """Never raises: a file with no position may still give a start time."""
    try:
        # A video that is named as the GPS file of others has only its clock in common with them.
        return _track(path, replace(read_gps(path, assume), lead_ms=None), zone, assume)
    except InputError as error:
        return GpsTrack(path, fault=str(error))


def load_embedded(video: Path, zone: tzinfo | None, assume: Collection[str]) -> GpsTrack | None:
    try:
        return _track(video, read_gps(video, assume, is_video=True), zone, assume)
    except NoTelemetryError:
        return None
    except InputError as error:
        return GpsTrack(video, fault=str(error))


def _track(path: Path, log: GpsLog, zone: tzinfo | None, assume: Collection[str]) -> GpsTrack:
    track = GpsTrack(path, began=log.began, by_cues=log.format == "DJI SRT", notes=log.notes)
    try:
        points = _points(path, require_fixes(path, log), zone, assume)
    except InputError as error:
        return replace(track, fault=str(error))
    first, first_ms = log.fixes[0], points[0][0]
    if log.began and first.clock and not track.by_cues:
        track = replace(track, began_ms=first_ms - (to_ms(first.clock, UTC) - to_ms(log.began, UTC)))
    if log.lead_ms:
        track = replace(track, first_frame_ms=(first_ms - log.lead_ms[0], first_ms - log.lead_ms[1]))
    # A drone flies sideways and backwards, so only its gimbal tells where it looks.
    place = MovingPlace.through(points, [fix.yaw_deg for fix in log.fixes] if track.by_cues else None)
    return replace(track, place=place, undated=log.format == "NMEA" and log.began is None)


def _points(
    path: Path, log: GpsLog, zone: tzinfo | None, assume: Collection[str]
) -> list[tuple[int, float, float]]:
    points = []
    for fix in log.fixes:
        if fix.offset_ms is not None:
            points.append((fix.offset_ms, fix.lat, fix.lon))
        elif fix.clock is None:
            raise InputError(f"{path}: its points have no times, so they cannot be matched to a video")
        else:
            try:
                points.append((to_ms(assumed_clock(fix.clock, assume), zone), fix.lat, fix.lon))
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
    return points


def _longest_gap(place: MovingPlace) -> tuple[int, int] | None:
    """Loggers fall silent while parked, which is no gap."""
    times, lats, lons = place.times_ms, place.lats, place.lons
    gaps = [
        (times[i - 1], times[i])
        for i in range(1, len(times))
        if times[i] - times[i - 1] > _LONG_GAP_MS
        and distance_m(lats[i - 1], lons[i - 1], lats[i], lons[i]) > _SAME_SPOT_M
    ]
    return max(gaps, key=lambda gap: gap[1] - gap[0], default=None)


def _period(start_ms: int, end_ms: int) -> str:
    return f"{format_time(start_ms)} to {format_time(end_ms)}"
