"""Notices that a video's time and its GPS track do not fit, and finds the option that makes them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import pairwise, product
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time, moment_of, to_ms
from roadmesh.ingest.gps.log import assumed_clock
from roadmesh.ingest.gps.track import GpsTrack
from roadmesh.ingest.names import view
from roadmesh.ingest.options import ASSUMPTIONS, PlanOptions
from roadmesh.ingest.probe import Video
from roadmesh.ingest.starts import METADATA, NAME, SRT_CLOCK, TRACK, Clues, Start, assumed, off_zone_ms

# Names and most metadata give whole seconds, and most receivers one fix in each.
_COARSE_MS = 1500
_LOOSEST_MS = 5000
_SHORTEST_ZONE_STEP_MS = 15 * 60_000
# Zones lie within this of the sun's time, which is 4 minutes a degree, and on average a little ahead of it.
_FROM_SUN_H, _AHEAD_OF_SUN_H = 3, 0.75
_GUESSES = [
    frozenset(filter(None, choice))
    for choice in product(("", "created-at-end"), ("", "created-local"), ("", "gps-local", "gps-utc"))
]
_AT_END = f"probably {ASSUMPTIONS['created-at-end']}; give --assume "


@dataclass(frozen=True)
class Timing:
    video: Video
    # As written.
    clues: Clues
    start: Start
    # The track that it is matched to by the clock, if any.
    track: GpsTrack | None


@dataclass(frozen=True)
class Doubt:
    text: str
    # Whether to refuse the video.
    is_strong: bool = False

    @property
    def refusal(self) -> str:
        return f"{self.text}. Otherwise it has no position: check its time (--start) and its track (--gps)"


def doubts(timings: list[Timing], options: PlanOptions) -> dict[Video, Doubt]:
    """For one camera's videos."""
    found = {}
    shared: dict[Path, tuple[Timing, PlanOptions, str]] = {}
    for timing in timings:
        if timing.track and (guess := _best_guess(timing, timing.track, options)):
            found[timing.video] = _misfit(timing, timing.track, guess[1])
            shared.setdefault(timing.track.path, (timing, *guess))
        elif doubt := _name_is_its_length_earlier(timing, options):
            found[timing.video] = doubt
    # Videos in the middle of a long track are covered by it even when their time is wrong.
    for path, (witness, mended, advice) in shared.items():
        others = [one for one in timings if one.track and one.track.path == path and one.video not in found]
        if all(_fits(timing, mended) for timing in others):
            text = f"its positions may be wrong, since {witness.video.path.name} does not fit the track"
            found |= {timing.video: Doubt(f"{text}: {advice}") for timing in others}
    by_metadata = [timing for timing in timings if timing.start.source == METADATA]
    if "created-at-end" not in options.assume and _follow_by_their_ends(by_metadata):
        text = "this camera's files follow each other only by their ends"
        doubt = Doubt(f"{text}: {_AT_END}{_listed(options.assume | {'created-at-end'})}")
        found = {timing.video: doubt for timing in by_metadata} | found
    return found


def _misfit(timing: Timing, track: GpsTrack, advice: str) -> Doubt:
    start_ms, duration_ms = timing.start.time_ms, timing.video.duration_ms
    covered_ms = track.covered_ms(start_ms, start_ms + duration_ms)
    # A long track may simply have been stopped during the video.
    is_its_own = track.length_ms <= 3 * duration_ms and 2 * covered_ms <= duration_ms
    how = "does not overlap" if covered_ms <= 0 else f"covers only {covered_ms / 1000:.0f} s of"
    video = f"the video ({format_time(start_ms)} to {format_time(start_ms + duration_ms)})"
    return Doubt(
        f"{track.described(start_ms)} {how} {video}: {advice}", is_its_own or covered_ms < _COARSE_MS
    )


def _best_guess(timing: Timing, track: GpsTrack, options: PlanOptions) -> tuple[PlanOptions, str] | None:
    """The options under which a video that does not fit its track would, and words for them."""
    start_ms, duration_ms = timing.start.time_ms, timing.video.duration_ms
    covered_ms = track.covered_ms(start_ms, start_ms + duration_ms)
    if track.place is None or covered_ms >= min(duration_ms, track.length_ms) - _COARSE_MS:
        return None
    sun_h = track.place.lons[0] / 15 + _AHEAD_OF_SUN_H
    is_long = track.length_ms > _SHORTEST_ZONE_STEP_MS + duration_ms

    def offset_h(zone: tzinfo | None) -> float:
        return (moment_of(start_ms).astimezone(zone or UTC).utcoffset() or timedelta()) / timedelta(hours=1)

    def from_sun_h(zone: tzinfo | None) -> float:
        return abs((offset_h(zone) - sun_h + 12) % 24 - 12)

    # A long track fits under almost any shift, so the zone must be a likely one, and not the user's to doubt.
    is_settled = options.zone and (is_long or options.start_ms is not None)
    others = [] if is_settled or (is_long and covered_ms > 0) else _zones(moment_of(start_ms).date())
    zones = [options.zone, *(zone for zone in others if not is_long or from_sun_h(zone) <= _FROM_SUN_H)]
    kept = options.assume.difference(*_GUESSES)
    tried = (replace(options, zone=zone, assume=kept | guess) for zone in zones for guess in _GUESSES)
    ranked = [
        ((_disagreements(timing, one), one.zone is not options.zone, len(one.assume ^ options.assume)), one)
        for one in tried
        if _fits(timing, one, more_than_ms=covered_ms + 1000)
    ]
    if not ranked:
        return None
    best_rank, best = min(ranked, key=lambda pair: (pair[0], from_sun_h(pair[1].zone)))
    added = [word for word in ASSUMPTIONS if word in best.assume - options.assume]
    causes = [ASSUMPTIONS[word] for word in added]
    causes += [f"--assume {word} is wrong for it" for word in sorted(options.assume - best.assume)]
    mends = [f"--assume {_listed(best.assume)}"] if best.assume else []
    if best.zone is not options.zone:
        if sum(rank == best_rank and one.assume == best.assume for rank, one in ranked) > 1:
            causes, mends = (
                causes or ["its name is in local time"],
                [*mends, "--timezone with the camera's zone"],
            )
        else:
            causes.append(f"the camera's clock is on UTC{offset_h(best.zone):+g}")
            mends.append(f"--timezone {best.zone}")
    return best, f"probably {', and '.join(causes)}; give {' '.join(mends) or 'no --assume'}"


def _times_ms(timing: Timing, options: PlanOptions) -> Mapping[str, int]:
    """What each clue would say, the most trusted first."""
    times_ms = {}
    for source, moment in assumed(timing.clues, timing.video, options.assume).items():
        with suppress(InputError):
            times_ms[source] = to_ms(moment, options.zone)
    return times_ms


def _fits(timing: Timing, options: PlanOptions, more_than_ms: int = -1) -> bool:
    track, duration_ms = timing.track, timing.video.duration_ms
    own_ms = (ms for source, ms in _times_ms(timing, options).items() if source != TRACK)
    start_ms = next(own_ms, None) if options.start_ms is None else timing.start.time_ms
    if track is None or start_ms is None:
        return False
    if track.began and track.began_ms is not None:
        try:
            start_ms -= to_ms(assumed_clock(track.began, options.assume), options.zone) - track.began_ms
        except InputError:
            return False
    needed_ms = min(duration_ms, track.length_ms) - max(1000, min(duration_ms // 4, _LOOSEST_MS))
    return track.covered_ms(start_ms, start_ms + duration_ms) >= max(needed_ms, more_than_ms, 0)


def _disagreements(timing: Timing, options: PlanOptions) -> int:
    """How many of the camera's own clocks would differ from the one that is used."""
    own_ms = [ms for source, ms in _times_ms(timing, options).items() if source != TRACK]
    return sum(abs(ms - own_ms[0]) > _COARSE_MS for ms in own_ms) if options.start_ms is None else 0


def _name_is_its_length_earlier(timing: Timing, options: PlanOptions) -> Doubt | None:
    """A local time that cannot be used without a zone still shows the minutes and seconds."""
    if timing.start.source != METADATA or "created-at-end" in options.assume:
        return None
    for source in (NAME, SRT_CLOCK):
        if source in timing.clues:
            ahead_ms = to_ms(timing.clues[source], UTC) - timing.start.time_ms
            if off_zone_ms(ahead_ms + timing.video.duration_ms) <= 1000 and off_zone_ms(ahead_ms) > 2000:
                text = f"its {source} gives a time that is its length before its creation time"
                advice = f"{_AT_END}{_listed(options.assume | {'created-at-end'})}, or its --timezone"
                return Doubt(f"{text}: {advice}", is_strong=timing.track is not None)
    return None


def _follow_by_their_ends(timings: list[Timing]) -> bool:
    """It shows only where the lengths differ, as at the last file of a drive."""
    fits = list(_spacings(timings))
    return (False, True) in fits and (True, False) not in fits


def _spacings(timings: list[Timing]) -> Iterator[tuple[bool, bool]]:
    """For each two files of a lens, whether they meet if their times are starts, and if they are ends."""
    ordered = sorted(timings, key=lambda timing: (view(timing.video.path) or "", timing.start.time_ms))
    for before, after in pairwise(ordered):
        apart_ms = after.start.time_ms - before.start.time_ms
        if apart_ms > _COARSE_MS and abs(before.video.duration_ms - after.video.duration_ms) > 2 * _COARSE_MS:
            as_starts, as_ends = (abs(apart_ms - one.video.duration_ms) for one in (before, after))
            yield as_starts <= _COARSE_MS, as_ends <= _COARSE_MS


@lru_cache(maxsize=32)
def _zones(day: date) -> list[tzinfo]:
    """One for each offset in use, with no summer time where there is such a one."""
    names = sorted(available_timezones(), key=lambda name: (name == "UTC", name.startswith("Etc/GMT"), name))
    noon = datetime.combine(day, time(12), UTC)
    return list({noon.astimezone(zone).utcoffset(): zone for zone in map(ZoneInfo, names)}.values())


def _listed(assume: frozenset[str]) -> str:
    return ",".join(word for word in ASSUMPTIONS if word in assume)
