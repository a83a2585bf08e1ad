"""Makes room on a disk that is down to its reserve."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.privacy.retention import sweep_here
from roadmesh.runtime.disk import Disk
from roadmesh.runtime.health import Health
from roadmesh.store import open_store

_SUBJECT = "the disk"
_PAGES_PER_STEP = 256
_WAIT_S = 0.2


def tend_disk(disk: Disk, health: Health) -> None:
    """For a service, every few seconds. It stays ready, since searches go on."""
    if disk.refusal():
        _shrink_files(disk.folder)
    health.notice(_SUBJECT, disk.refusal())


def make_room(config: Config) -> None:
    """For a command that is about to take something in. Raises DiskFullError if it must not."""
    if Disk.of(config).refusal():
        # With no byte left the sweep fails too, and the refusal says more.
        with suppress(UnavailableError), open_store(config, create=False) as store:
            if store.exists:
                sweep_here(store, config)
        _shrink_files(config.data)
        Disk.of(config).check()


def _shrink_files(folder: Path) -> None:
    """SQLite keeps what is deleted as free pages, so a sweep alone would never start intake again."""
    for path in sorted(folder.glob("*.sqlite")):
        # It may be busy, or the disk may have no room even for a step. The next call goes on.
        with suppress(sqlite3.Error), closing(sqlite3.connect(path, _WAIT_S, isolation_level=None)) as db:
            _shrink(db)


def _shrink(db: sqlite3.Connection) -> None:
    """In steps, because the pages that move pass through the WAL, which is on the same disk."""
    [(free, can_shrink)] = db.execute("SELECT * FROM pragma_freelist_count, pragma_auto_vacuum")
    db.execute("PRAGMA secure_delete = ON")
    for _ in range(0, free if can_shrink else 0, _PAGES_PER_STEP):
        db.executescript(f"PRAGMA incremental_vacuum({_PAGES_PER_STEP}); PRAGMA wal_checkpoint(PASSIVE)")
    db.executescript("PRAGMA wal_checkpoint(TRUNCATE)")
