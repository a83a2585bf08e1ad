"""The SQLite files of a backup. They have no WAL, so that they can be read from any medium."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from roadmesh.domain.errors import UnavailableError

WAIT_S = 60


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=WAIT_S, isolation_level=None)) as db:
            yield db
    except sqlite3.Error as error:
        raise UnavailableError(f"{path}: {error}") from None


def set_journal(path: Path, mode: str) -> None:
    with opened(path) as db:
        db.execute(f"PRAGMA journal_mode = {mode}")
