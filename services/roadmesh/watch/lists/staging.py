"""Sorts new entries on disk, so that a large import takes little memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from roadmesh.domain.errors import UnavailableError
from roadmesh.store.watchlists.drafts import Span
from roadmesh.store.watchlists.pages import Entry

_ABOVE_ANY_KEY = "\U0010ffff"


class Staged:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def within(self, span: Span) -> Iterator[Entry]:
        """In order. Of those that are the same entry, the one that lasts longest."""
        sql = """
            SELECT key, owner, reason, max(expires_ms), plate FROM entries WHERE key >= ? AND key < ?
            GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""
        return map(Entry._make, self._db.execute(sql, (span[0], span[1] or _ABOVE_ANY_KEY)))


@contextmanager
def staged(entries: Iterable[Entry]) -> Iterator[Staged]:
    try:
        with closing(sqlite3.connect("")) as db:  # Its file has no name, so a crash leaves no plates behind.
            db.execute(f"CREATE TABLE entries ({', '.join(Entry._fields)})")
            db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", entries)
            db.execute(f"CREATE INDEX sorted ON entries ({', '.join(Entry._fields)})")
            yield Staged(db)
    except sqlite3.OperationalError as error:
        raise UnavailableError(f"the entries could not be sorted in the temporary folder: {error}") from None
