"""What the SQLite files that threads share do around every use."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from roadmesh.domain.errors import UnavailableError


@contextmanager
def guarded(path: Path, lock: AbstractContextManager[object]) -> Iterator[None]:
    """Holds the lock, and names the file in any failure."""
    with lock:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise UnavailableError(f"{path}: {error}") from error
