"""The GPS files that lie beside videos. Each folder is listed once, and each file read once."""

import re
from collections import defaultdict
from datetime import tzinfo
from functools import cache
from pathlib import Path

from roadmesh.ingest.folders import GPS_SUFFIXES, OTHER_SUFFIXES, VIDEO_SUFFIXES, files_in
from roadmesh.ingest.gps.reader import looks_like_gps
from roadmesh.ingest.gps.track import GpsTrack, load_track

# BlackVue writes one GPS file for all its lenses, without the letter of the lens.
_BLACKVUE = re.compile(r"(\d{8}_\d{6}_[a-z])[a-z]{1,2}")


class Sidecars:
    def __init__(self, zone: tzinfo | None) -> None:
        self._load = cache(lambda path: load_track(path, zone))
        self._by_stem = cache(_gps_files_by_stem)
        self._tracks_in = cache(self._load_folder)

    def of(self, video: Path) -> GpsTrack | None:
        """The file of the same stem; of several, one that has positions."""
        stem = video.stem.casefold()
        stems = [stem, video.name.casefold(), *_BLACKVUE.findall(stem)]
        by_stem = self._by_stem(video.parent)
        tracks = [self._load(path) for stem in stems for path in by_stem.get(stem, ()) if path != video]
        return min(tracks, key=lambda track: (track.place is None, not track.by_cues), default=None)

    def covering(self, video: Path, start_ms: int, end_ms: int) -> GpsTrack | None:
        """The track in the video's folder that covers most of its time, and at least half."""
        best = max(self.near(video), key=lambda track: track.overlap_ms(start_ms, end_ms), default=None)
        # Less would be the sidecar of the file before or after.
        return best if best and 2 * best.overlap_ms(start_ms, end_ms) >= end_ms - start_ms else None

    def near(self, video: Path) -> list[GpsTrack]:
        """The folder's tracks, but for subtitles, which belong to one video."""
        return self._tracks_in(video.parent)

    def _load_folder(self, folder: Path) -> list[GpsTrack]:
        paths = (path for paths in self._by_stem(folder).values() for path in paths)
        tracks = (self._load(path) for path in paths if not path.name.lower().endswith(".srt"))
        return [track for track in tracks if not track.by_cues]


def _gps_files_by_stem(folder: Path) -> dict[str, list[Path]]:
    by_stem = defaultdict(list)
    for path in files_in(folder):
        suffix = path.suffix.lower()
        if suffix in VIDEO_SUFFIXES or suffix in OTHER_SUFFIXES:
            continue
        if suffix in GPS_SUFFIXES or looks_like_gps(path):
            by_stem[path.stem.casefold()].append(path)
    return by_stem
