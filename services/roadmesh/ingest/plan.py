"""Turns files and folders into streams of recordings, by the rules of docs/recordings.md."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_position
from roadmesh.ingest.folders import VIDEO_SUFFIXES, camera_of, walk
from roadmesh.ingest.gps.track import load_track
from roadmesh.ingest.joining import join
from roadmesh.ingest.mismatch import Timing, doubts
from roadmesh.ingest.names import NamePattern, natural_key, time_in_name
from roadmesh.ingest.options import PlanOptions
from roadmesh.ingest.positions import Locator, no_position
from roadmesh.ingest.probe import Video, probe
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.sidecars import Sidecars
from roadmesh.ingest.starts import PATTERN, Clues, Start, assumed, gather_clues, own_start, starts_from

__all__ = ["Plan", "PlanOptions", "Unreadable", "plan_recordings"]

# Probing waits on the disk and on FFmpeg, neither of which holds the interpreter's lock.
_PROBING_THREADS = 4


@dataclass(frozen=True)
class Unreadable:
    path: Path
    # Does not repeat the path.
    reason: str


@dataclass(frozen=True)
class Plan:
    # By start time. Each is one camera's consecutive recordings.
    streams: list[tuple[Recording, ...]]
    unreadable: list[Unreadable]


def plan_recordings(paths: Sequence[Path], options: PlanOptions) -> Plan:
    """A fault in an option raises InputError. A fault in a file is listed, and the other files go on."""
    pattern = NamePattern(options.name_pattern) if options.name_pattern else None
    locator = _locator(options)
    unreadable: list[Unreadable] = []
    streams = []
    by_camera = _videos_by_camera(paths, options, unreadable)
    with ThreadPoolExecutor(_PROBING_THREADS) as pool:  # Looking inside them waits on the disk too.
        list(pool.map(locator.sidecars.of, (video.path for video in chain(*by_camera.values()))))
    for camera, videos in by_camera.items():
        streams += _streams(camera, videos, pattern, locator, unreadable)
    streams.sort(key=lambda stream: (stream[0].start_ms, stream[0].camera, natural_key(stream[0].path)))
    return Plan(streams, sorted(dict.fromkeys(unreadable), key=lambda fault: natural_key(fault.path)))


def _locator(options: PlanOptions) -> Locator:
    if options.at and options.gps:
        raise InputError("give --at or --gps, not both")
    if options.at:
        check_position(*options.at)
    if options.zone is None and (local := options.assume & {"created-local", "gps-local"}):
        raise InputError(f"--assume {min(local)} needs the zone of that local time; give --timezone")
    given = load_track(options.gps, options.zone, options.assume) if options.gps else None
    if given and given.fault:
        raise InputError(f"--gps: {given.fault}")
    return Locator(options, given, Sidecars(options.zone, options.assume))


def _videos_by_camera(
    paths: Sequence[Path], options: PlanOptions, unreadable: list[Unreadable]
) -> dict[str, list[Video]]:
    found = {named: list(walk(named)) if os.path.isdir(named) else [named] for named in paths}  # noqa: PTH112
    files = list(
        dict.fromkeys(path for listed in found.values() for path in listed if isinstance(path, Path))
    )
    with ThreadPoolExecutor(_PROBING_THREADS) as pool:
        probed = dict(zip(files, pool.map(_probe, files), strict=True))
    by_camera = defaultdict(list)
    taken = set()
    # A file that is reached twice belongs to the outermost folder named, whatever the order of the arguments.
    for named in sorted(found, key=lambda named: len(_absolute(named).parts)):
        results = [
            probed[path] if isinstance(path, Path) else Unreadable(Path(path.filename), str(path.strerror))
            for path in found[named]
        ]
        meant = [
            result
            for result, path in zip(results, found[named], strict=True)
            if isinstance(result, Video)
            or not isinstance(path, Path)
            or path == named
            or path.suffix.lower() in VIDEO_SUFFIXES
        ]
        for result in meant or [Unreadable(named, "no video in this folder or the folders in it")]:
            if isinstance(result, Unreadable):
                unreadable.append(result)
            elif _absolute(result.path) not in taken and (result.path == named or not result.annotated):
                taken.add(_absolute(result.path))
                by_camera[options.camera or camera_of(result.path, named, options.cameras)].append(result)
    return by_camera


def _absolute(path: Path) -> Path:
    """Links are not followed: a link's own name and folder are what the user chose."""
    return Path(os.path.normpath(path.absolute()))


def _probe(path: Path) -> Video | Unreadable:
    try:
        return probe(path)
    except InputError as error:
        return Unreadable(path, str(error).removeprefix(f"{path}: "))


def _streams(
    camera: str,
    videos: list[Video],
    pattern: NamePattern | None,
    locator: Locator,
    unreadable: list[Unreadable],
) -> list[tuple[Recording, ...]]:
    copies = _copies(videos, locator.sidecars)
    timed = list(_timed(camera, list(copies), pattern, locator, unreadable))
    first_ms = min((timing.start.time_ms for timing in timed), default=0)
    doubted = doubts(timed, locator.options)
    recordings = {}
    for timing in timed:
        video, start, doubt = timing.video, timing.start, doubted.get(timing.video)
        if doubt and doubt.is_strong:
            unreadable.append(Unreadable(video.path, doubt.refusal))
            continue
        try:
            found = locator.locate(
                video.path, camera, start.time_ms, start.time_ms + video.duration_ms, first_ms
            )
        except InputError as error:
            unreadable.append(Unreadable(video.path, doubt.refusal if doubt and timing.track else str(error)))
            continue
        notes = start.notes + ((doubt.text,) if doubt else ())
        notes += tuple(f"{copy} is a copy of it, and is passed over" for copy in copies[video])
        recordings[video.path] = Recording(
            path=video.path,
            id=digest(camera, video.content_hash),
            camera=camera,
            start_ms=start.time_ms,
            start_from=start.source,
            duration_ms=video.duration_ms,
            columns=video.columns,
            rows=video.rows,
            place=found.place,
            place_from=found.source,
            notes=notes + found.notes,
        )
    return [
        tuple(r if r is recordings[r.path] else _placed_again(r, locator, first_ms) for r in stream)
        for stream in join(list(recordings.values()))
    ]


def _placed_again(moved: Recording, locator: Locator, first_ms: int) -> Recording:
    """Joining has moved its start, and with it its cues and its part of the track."""
    try:
        found = locator.locate(moved.path, moved.camera, moved.start_ms, moved.end_ms, first_ms)
    except InputError:
        return moved  # It only just met its track, whose end point still serves.
    return replace(moved, place=found.place, place_from=found.source)


def _copies(videos: list[Video], sidecars: Sidecars) -> dict[Video, list[Path]]:
    """One video of each content, with the paths of its copies. The best described is kept."""
    alike = defaultdict(list)
    for video in videos:
        alike[video.content_hash].append(video)
    for group in alike.values():
        if len(group) > 1:
            group.sort(key=lambda v: (not sidecars.of(v.path), not time_in_name(v.path), natural_key(v.path)))
    return {kept: [copy.path for copy in others] for kept, *others in alike.values()}


def _timed(
    camera: str,
    videos: list[Video],
    pattern: NamePattern | None,
    locator: Locator,
    unreadable: list[Unreadable],
) -> Iterator[Timing]:
    options = locator.options
    clues = [gather_clues(video, pattern, locator.given, locator.sidecars.of(video.path)) for video in videos]

    def timing(video: Video, found: Clues, start: Start) -> Timing:
        end_ms = start.time_ms + video.duration_ms
        return Timing(video, found, start, locator.clocked_track(video.path, camera, start.time_ms, end_ms))

    if options.start_ms is not None:
        read = [assumed(found, video, options.assume) for video, found in zip(videos, clues, strict=True)]
        yield from map(timing, videos, clues, starts_from(options.start_ms, videos, read, options.zone))
        return
    unmatched = "its name does not match --name-pattern"
    for video, found in zip(videos, clues, strict=True):
        notes = (unmatched,) if pattern and PATTERN not in found else ()
        try:
            start = own_start(
                video, assumed(found, video, options.assume), options.zone, locator.sidecars.of(video.path)
            )
        except InputError as error:
            # Both faults at once, so that the user does not mend one only to meet the other.
            also = () if locator.has_source(video.path, camera) else (f"also {no_position(camera)}",)
            unreadable.append(Unreadable(video.path, "; ".join((str(error), *notes, *also))))
        else:
            yield timing(video, found, replace(start, notes=notes + start.notes))
