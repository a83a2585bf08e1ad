"""Notices the files of a folder as they stop growing."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from roadmesh.ingest.folders import walk


class Version(NamedTuple):
    size: int
    modified_ns: int


class Arrivals:
    """It polls, because cards and network shares send no events."""

    def __init__(self, folder: Path, settle_s: float) -> None:
        self._folder, self._settle_s = folder, settle_s
        self._since: dict[Path, tuple[Version, float]] = {}

    def look(self) -> tuple[dict[Path, Version], list[Path], list[OSError]]:
        """The files that have settled, those that have not, and the errors of folders that cannot be read."""
        now_s, since, errors = time.monotonic(), {}, []
        for path in walk(self._folder):
            if isinstance(path, OSError):
                errors.append(path)
                continue
            with suppress(OSError):  # A dashcam deletes its oldest files.
                status = path.stat()
                version, before = Version(status.st_size, status.st_mtime_ns), self._since.get(path)
                since[path] = before if before and before[0] == version else (version, now_s)
        self._since = since
        settled = {path: version for path, (version, at_s) in since.items() if now_s - at_s >= self._settle_s}
        return settled, [path for path in since if path not in settled], errors
