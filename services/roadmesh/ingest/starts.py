"""When each video began. The answer never comes from this machine's clock or a file's modification time."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import format_time, moment_of, to_ms
from roadmesh.ingest.gps.log import assumed_clock
from roadmesh.ingest.gps.track import GpsTrack
from roadmesh.ingest.names import NamePattern, natural_key, time_in_name, view
from roadmesh.ingest.options import ASSUMPTIONS
from roadmesh.ingest.probe import Video

PATTERN, NAME, SRT_CLOCK, METADATA, TRACK = (
    "--name-pattern",
    "file name",
    "SRT clock",
    "metadata",
    "GPS track",
)

_AGREED_MS = 5000
# Whole seconds in a name, and the second that a fix takes to be written.
_SAME_MS = 2000
_ZONE_STEP_MS = 15 * 60_000
_WIDEST_ZONE_MS = 14 * 3_600_000

# What each source says, as written, with the most trusted first.
Clues = Mapping[str, datetime]


@dataclass(frozen=True)
class Start:
    time_ms: int
    source: str
    notes: tuple[str, ...] = ()


def gather_clues(
    video: Video, pattern: NamePattern | None, given: GpsTrack | None, sidecar: GpsTrack | None
) -> Clues:
    own = [track for track in (given,) if track and _as_long_as(track, video)]
    own = [sidecar, *own] if sidecar else own
    by_pattern = pattern.find(video.path) if pattern else None
    clues = {
        PATTERN: by_pattern,
        NAME: None if by_pattern else time_in_name(video.path),
        SRT_CLOCK: next((track.began for track in own if track.by_cues and track.began), None),
        METADATA: video.created,
        TRACK: next((track.began for track in own if not track.by_cues and track.began), None),
    }
    return {source: moment for source, moment in clues.items() if moment}


def assumed(clues: Clues, video: Video, assume: Collection[str]) -> Clues:
    """The clues as --assume has them read."""
    read = dict(clues)
    for source in read.keys() & {SRT_CLOCK, TRACK}:
        read[source] = assumed_clock(read[source], assume)
    if METADATA in read and "created-local" in assume and not read[METADATA].utcoffset():
        read[METADATA] = read[METADATA].replace(tzinfo=None)
    if METADATA in read and "created-at-end" in assume:
        read[METADATA] -= timedelta(milliseconds=video.duration_ms)
    return read


def own_start(video: Video, clues: Clues, zone: tzinfo | None, own: GpsTrack | None) -> Start:
    times_ms, faults = {}, {}
    for source, moment in clues.items():
        try:
            times_ms[source] = to_ms(moment, zone)
        except InputError as error:
            faults[source] = f"{source}: {error}" + (" with --start" if zone else "")
    if PATTERN in faults or (faults and not times_ms):
        raise InputError(f"no start time: {next(iter(faults.values()))}")
    if not times_ms:
        raise InputError(
            "no start time in its name, its metadata or a GPS file of its own; "
            "give --start, or --name-pattern if its name holds the time"
        )
    source, start_ms = next(iter(times_ms.items()))
    overruled = None
    # The satellites' time of a known frame is better than the camera's clock.
    zeros = own.first_frame_ms if own and TRACK in times_ms and source != PATTERN else None
    if zeros and not min(zeros) - _SAME_MS <= start_ms <= max(zeros) + _SAME_MS:
        overruled, source, start_ms = source, TRACK, zeros[0]
    notes = [
        f"{other} says {format_time(time_ms)}, but {source} says {format_time(start_ms)} and is used"
        + _cause(other, time_ms, start_ms, video, zone, source)
        for other, time_ms in times_ms.items()
        if other == overruled or not _agree(time_ms - start_ms, other, video)
    ]
    for other, fault in faults.items():
        ahead_ms = to_ms(clues[other], UTC) - start_ms
        # A local clock that is a time zone away from a UTC one confirms it. The same reading on both
        # does not, since many cameras write local time into the metadata.
        if off_zone_ms(ahead_ms) > _AGREED_MS or (source == METADATA and abs(ahead_ms) <= _AGREED_MS):
            notes.append(f"{source} says {format_time(start_ms)} and is used, not {fault}")
    return Start(start_ms, source, tuple(notes))


def starts_from(
    start_ms: int, videos: Sequence[Video], clues: Sequence[Clues], zone: tzinfo | None
) -> list[Start]:
    """For one camera's videos under --start: as far apart as their own times say, or else back to back."""
    views = [view(video.path) for video in videos]
    for source in (PATTERN, NAME, SRT_CLOCK, METADATA, TRACK):
        if len(videos) == 1 or not all(source in found for found in clues):
            continue
        own_ms = [_roughly_ms(found[source], zone) for found in clues]
        distinct = len(set(zip(views, own_ms, strict=True))) == len(videos)
        if distinct or (source in (PATTERN, NAME) and len(set(own_ms)) > 1):
            shift_ms = start_ms - min(own_ms)
            return [
                Start(ms + shift_ms, "--start" if ms + shift_ms == start_ms else f"--start and {source}")
                for ms in own_ms
            ]
    next_ms: dict[str | None, int] = defaultdict(lambda: start_ms)
    starts = {}
    for i in sorted(range(len(videos)), key=lambda i: natural_key(videos[i].path)):
        time_ms = next_ms[views[i]]
        starts[i] = Start(time_ms, "--start" if time_ms == start_ms else "--start and name order")
        next_ms[views[i]] += videos[i].duration_ms
    return [starts[i] for i in range(len(videos))]


def off_zone_ms(ahead_ms: int) -> int:
    """How far a difference between two clocks is from one that a time zone could make."""
    zone_ms = round(ahead_ms / _ZONE_STEP_MS) * _ZONE_STEP_MS
    return abs(ahead_ms - max(-_WIDEST_ZONE_MS, min(zone_ms, _WIDEST_ZONE_MS)))


def _cause(source: str, time_ms: int, start_ms: int, video: Video, zone: tzinfo | None, used: str) -> str:
    """Why a source that is not used says another time, where the difference tells."""
    later_ms, offset = time_ms - start_ms, moment_of(start_ms).astimezone(zone or UTC).utcoffset()
    if offset and used == TRACK and abs(later_ms + offset.total_seconds() * 1000) <= _AGREED_MS:
        return f". If {ASSUMPTIONS['gps-local']}, give --assume gps-local"
    if (source, used) == (TRACK, METADATA) and abs(later_ms + video.duration_ms) <= _SAME_MS:
        return f". If {ASSUMPTIONS['created-at-end']}, give --assume created-at-end"
    if source != METADATA:
        return ""
    at_end = off_zone_ms(later_ms - video.duration_ms) < off_zone_ms(later_ms)
    later_ms -= video.duration_ms * at_end
    faults = ["created-at-end"] * at_end + ["created-local"] * (abs(later_ms) > _AGREED_MS)
    causes = ", and ".join(ASSUMPTIONS[fault] for fault in faults)
    return f": probably {causes}" if faults and off_zone_ms(later_ms) <= _AGREED_MS else ""


def _roughly_ms(moment: datetime, zone: tzinfo | None) -> int:
    """Good for differences, which need no zone."""
    return to_ms(moment if moment.tzinfo else moment.replace(tzinfo=zone or UTC))


def _agree(later_ms: int, source: str, video: Video) -> bool:
    # Some cameras stamp a file as they close it, and a receiver may find its first fix at any point.
    if source == TRACK:
        return -_AGREED_MS <= later_ms <= video.duration_ms + _AGREED_MS
    at_end = source == METADATA and abs(later_ms - video.duration_ms) <= _AGREED_MS
    return at_end or abs(later_ms) <= _AGREED_MS


def _as_long_as(track: GpsTrack, video: Video) -> bool:
    if track.place is None or track.began is None:
        return False
    length_ms = track.place.times_ms[-1] - (track.began_ms or 0)
    return abs(length_ms - video.duration_ms) <= max(_AGREED_MS, video.duration_ms // 20)
