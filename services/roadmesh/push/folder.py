"""Watches a folder, and plans its new videos as `roadmesh process` would."""

import logging
import math
import threading
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from roadmesh.ingest.folders import VIDEO_SUFFIXES, camera_of
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.probe import is_annotated
from roadmesh.ingest.spool import Spool
from roadmesh.push.arrivals import Arrivals, Version
from roadmesh.push.chains import Chains
from roadmesh.push.ledger import Ledger

SETTLE_S = 5
# In settling times. A file that could not be planned may only have been waiting for its GPS file.
_LOOK_EVERY, _RETRY_EVERY, _LEAST_PATIENCE = 0.2, 6, 2

logger = logging.getLogger(__name__)


class Watcher:
    def __init__(
        self,
        folder: Path,
        options: PlanOptions,
        spool: Spool,
        ledger: Ledger,
        stop: threading.Event,
        settle_s: float = SETTLE_S,
    ) -> None:
        self._folder, self._options, self._ledger, self._stop = folder.absolute(), options, ledger, stop
        self._settle_s = settle_s
        self._arrivals = Arrivals(self._folder, settle_s)
        self._chains = Chains(spool, ledger, options.start_ms, stop)
        # The version of each file that has been dealt with, and when to try it again.
        self._seen: dict[Path, tuple[Version, float]] = {}
        self._faults: dict[Path, str] = {}

    def run(self) -> None:
        while not self._stop.is_set():
            settled, growing, errors = self._arrivals.look()
            for error in errors:
                self._report(Path(error.filename), str(error.strerror))
            self._seen = {path: seen for path, seen in self._seen.items() if settled.get(path) == seen[0]}
            by_camera: dict[str, dict[Path, Version]] = defaultdict(dict)
            for path, version in settled.items():
                if self._is_due(path, version):
                    by_camera[self._camera(path)][path] = version
            for camera, versions in by_camera.items():
                self._take(camera, versions)
            if not by_camera:  # Taking them may have lasted long enough for more to come.
                self._chains.end_idle(set(map(self._camera, growing)), _LEAST_PATIENCE * self._settle_s)
            self._stop.wait(_LOOK_EVERY * self._settle_s)

    def _is_due(self, path: Path, version: Version) -> bool:
        if path in self._seen:
            return time.monotonic() >= self._seen[path][1]
        self._seen[path] = (version, math.inf)
        entry = self._ledger.of_file(path)
        is_taken = entry and entry.is_done and (entry.size, entry.modified_ns) == version
        return not is_taken and not is_annotated(path)

    def _camera(self, path: Path) -> str:
        return self._options.camera or camera_of(path, self._folder, self._options.cameras)

    def _take(self, camera: str, versions: dict[Path, Version]) -> None:
        paths, options = list(versions), replace(self._options, camera=camera)
        if options.start_ms is not None and (last := self._ledger.last_from(camera, options.start_ms)):
            # --start was the first file's. These are timed from the last one taken, if it is still there.
            before = last.recording
            is_there = before.path in versions or before.path.exists()
            paths += [before.path] if is_there and before.path not in versions else []
            options = replace(
                options, start_ms=last.start_ms - last.snapped_ms if is_there else before.end_ms
            )
        plan = plan_recordings(paths, options)
        recordings = [r for stream in plan.streams for r in stream if r.path in versions]
        for recording in recordings:
            for note in recording.notes:
                logger.info("note: %s: %s", recording.path, note)
        faults = {fault.path: fault.reason for fault in plan.unreadable}
        faults |= self._chains.take(recordings, versions) if recordings else {}
        for path, version in versions.items():
            retry_s = time.monotonic() + _RETRY_EVERY * self._settle_s if path in faults else math.inf
            self._seen[path] = (version, retry_s)
            if path in faults and path.suffix.lower() in VIDEO_SUFFIXES:
                self._report(path, faults[path])

    def _report(self, path: Path, reason: str) -> None:
        if self._faults.get(path) != reason:
            self._faults[path] = reason
            logger.warning("%s: %s; it will be tried again", path, reason)
