"""What the SQLite files that threads share do as they open, and around every use."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from roadmesh.domain.errors import InputError, UnavailableError


def format_of(db: sqlite3.Connection, path: Path, latest: int) -> int:
    """0 for a new file. One of a later format is refused."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > latest:
        raise InputError(f"{path} was written by a newer roadmesh (format {version}); upgrade")
    return int(version)


@contextmanager
def guarded(path: Path, lock: AbstractContextManager[object] | None = None) -> Iterator[None]:
    """Holds the lock, if there is one, and names the file in any failure."""
    with lock or nullcontext():
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise UnavailableError(f"{path}: {error}") from error
