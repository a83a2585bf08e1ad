"""The GPS data beside videos, or inside them. Each folder is listed once, and each file read once."""

import re
from collections import defaultdict
from collections.abc import Collection
from datetime import tzinfo
from functools import cache
from pathlib import Path

from roadmesh.ingest.folders import GPS_SUFFIXES, OTHER_SUFFIXES, VIDEO_SUFFIXES, files_in
from roadmesh.ingest.gps.reader import looks_like_gps
from roadmesh.ingest.gps.track import GpsTrack, load_embedded, load_track

# BlackVue writes one GPS file for all its lenses, without the letter of the lens.
_BLACKVUE = re.compile(r"(\d{8}_\d{6}_[a-z])[a-z]{1,2}")


class Sidecars:
    def __init__(self, zone: tzinfo | None, assume: Collection[str]) -> None:
        self._load = cache(lambda path: load_track(path, zone, assume))
        self._inside = cache(lambda video: load_embedded(video, zone, assume))
        self._by_stem = cache(_gps_files_by_stem)
        self._video_stems = cache(_video_stems)
        self._tracks_in = cache(self._load_folder)

    def of(self, video: Path) -> GpsTrack | None:
        """The file of the same stem; of several, one that has positions. Failing that, the video itself."""
        by_stem = self._by_stem(video.parent)
        tracks = [
            self._load(path) for stem in _stems(video) for path in by_stem.get(stem, ()) if path != video
        ]
        if not any(track.place for track in tracks) and (inside := self._inside(video)):
            tracks.append(inside)
        return min(tracks, key=lambda track: (track.place is None, not track.by_cues), default=None)

    def has_its_video(self, track: GpsTrack) -> bool:
        return track.path.stem.casefold() in self._video_stems(track.path.parent)

    def covering(self, video: Path, start_ms: int, end_ms: int) -> GpsTrack | None:
        """The track in the video's folder that covers most of its time, and at least half."""
        best = self.nearest(video, start_ms, end_ms)
        # Less would be the sidecar of the file before or after.
        return best if best and 2 * best.overlap_ms(start_ms, end_ms) >= end_ms - start_ms else None

    def nearest(self, video: Path, start_ms: int, end_ms: int) -> GpsTrack | None:
        tracks = self.near(video)
        return max(tracks, key=lambda one: (bool(one.place), one.overlap_ms(start_ms, end_ms)), default=None)

    def near(self, video: Path) -> list[GpsTrack]:
        """The folder's tracks, but for subtitles, which belong to one video."""
        return self._tracks_in(video.parent)

    def _load_folder(self, folder: Path) -> list[GpsTrack]:
        paths = (path for paths in self._by_stem(folder).values() for path in paths)
        tracks = (self._load(path) for path in paths if not path.name.lower().endswith(".srt"))
        return [track for track in tracks if not track.by_cues]


def _stems(video: Path) -> list[str]:
    """Those that its GPS file may have."""
    stem = video.stem.casefold()
    return [stem, video.name.casefold(), *_BLACKVUE.findall(stem)]


def _video_stems(folder: Path) -> set[str]:
    videos = (path for path in files_in(folder) if path.suffix.lower() in VIDEO_SUFFIXES)
    return {stem for video in videos for stem in _stems(video)}


def _gps_files_by_stem(folder: Path) -> dict[str, list[Path]]:
    by_stem = defaultdict(list)
    for path in files_in(folder):
        suffix = path.suffix.lower()
        if suffix in VIDEO_SUFFIXES or suffix in OTHER_SUFFIXES:
            continue
        if suffix in GPS_SUFFIXES or looks_like_gps(path):
            by_stem[path.stem.casefold()].append(path)
    return by_stem
