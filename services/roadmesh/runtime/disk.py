"""The data folder's disk, and the reserve on it that intake leaves for searches and the retention sweep."""

import errno
import shutil
import sqlite3
import time
from pathlib import Path
from typing import NamedTuple, Self

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_USUAL_RESERVE_BYTES, _USUAL_RESERVE_SHARE = 500_000_000, 0.05
# Or cameras would start and stop with every segment, each time with a gap.
_RESUME_FACTOR = 1.1
_FRESH_S = 0.1


class DiskFullError(UnavailableError):
    """Nothing new is taken in until there is room."""


def is_no_room(error: Exception) -> bool:
    is_full = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    return is_full or (isinstance(error, OSError) and error.errno in _NO_ROOM)


class Space(NamedTuple):
    free_bytes: int
    total_bytes: int
    reserve_bytes: int

    @property
    def is_low(self) -> bool:
        return self.free_bytes < self.reserve_bytes

    @property
    def is_ample(self) -> bool:
        """Enough for intake that has stopped to start again."""
        return self.free_bytes >= self.reserve_bytes * _RESUME_FACTOR


class Disk:
    """Any thread may call it. The folder need not exist yet."""

    def __init__(self, folder: Path, reserve_mb: float | None = None) -> None:
        self.folder, self._reserve_mb = folder.absolute(), reserve_mb
        self._refusal: str | None = None
        self._stale_at = 0.0

    @classmethod
    def of(cls, config: Config) -> Self:
        return cls(config.data, config.ingest.reserve_mb)

    def space(self) -> Space:
        try:
            usage = shutil.disk_usage(next(p for p in (self.folder, *self.folder.parents) if p.exists()))
        except OSError as error:
            raise UnavailableError(f"{self.folder}: {error.strerror}") from None
        usual = min(_USUAL_RESERVE_BYTES, usage.total * _USUAL_RESERVE_SHARE)
        reserve = usual if self._reserve_mb is None else self._reserve_mb * 1e6
        return Space(usage.free, usage.total, round(reserve))

    def refusal(self) -> str | None:
        """Why intake has stopped, in words that stay the same while it has. It is cheap."""
        if time.monotonic() >= self._stale_at:
            space = self.space()
            is_stopped = not space.is_ample if self._refusal else space.is_low
            self._refusal = self._reason(space) if is_stopped else None
            self._stale_at = time.monotonic() + _FRESH_S
        return self._refusal

    def check(self) -> None:
        if refusal := self.refusal():
            raise DiskFullError(refusal)

    def _reason(self, space: Space) -> str:
        return (
            f"the disk of {self.folder} is down to its reserve of {space.reserve_bytes / 1e6:,.0f} MB "
            "(ingest.reserve_mb), so no video or import is taken until there is room"
        )
