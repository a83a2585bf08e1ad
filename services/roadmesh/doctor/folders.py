"""The data folder: its disk, and the embedded store in it."""

import os
from collections.abc import Iterator
from pathlib import Path

from roadmesh.config import Config
from roadmesh.doctor.checks import Check, Finding, failure, ok, warning
from roadmesh.runtime.disk import Disk
from roadmesh.store.sqlite import SqliteStore

_NEAR = 2  # Times the reserve.
_MAKE_ROOM = "Delete other files, enlarge the disk, or lower log_retention_days or retention_days."


def disk(config: Config) -> Check:
    return Check("disk", lambda: _disk(config), "Name a folder that this user can read with --data.")


def store(config: Config) -> Check:
    return Check(
        "store", lambda: _store(config), "Upgrade if it is newer. If it is damaged, restore a backup."
    )


def unwritable(folder: Path) -> str | None:
    """Why it can be neither written nor made."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    return None if os.access(nearest, os.W_OK | os.X_OK) else f"this user cannot write to {nearest}"


def _disk(config: Config) -> Iterator[Finding]:
    if reason := unwritable(config.data):
        yield failure("data folder", reason, "Change its owner or mode, or name another with --data.")
        return
    space = Disk.of(config).space()
    found = (
        f"{config.data} has {space.free_bytes / 1e6:,.0f} MB free, "
        f"with a reserve of {space.reserve_bytes / 1e6:,.0f} MB"
    )
    if space.is_low:
        yield failure("free space", f"{found}, so no video or import is taken", _MAKE_ROOM)
    elif space.free_bytes < _NEAR * space.reserve_bytes:
        yield warning("free space", f"{found}, at which intake stops", _MAKE_ROOM)
    else:
        yield ok("free space", found)


def _store(config: Config) -> Iterator[Finding]:
    with SqliteStore(config.data, create=False) as opened:
        opened.check()
        yield ok("SQLite", "it opens" if opened.exists else "there is none yet; the first intake makes it")
