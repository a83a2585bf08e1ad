"""Sorting for results that memory may not hold. Cassandra orders rows only within a partition."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from roadmesh.domain.errors import UnavailableError


def sorted_distinct(rows: Iterable[tuple[Any, Any, Any]]) -> Iterator[Any]:
    """They spill to a temporary file that has no name, and so cannot be left behind."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as db:
            db.execute("CREATE TABLE found (a, b, c)")
            db.executemany("INSERT INTO found VALUES (?, ?, ?)", rows)
            last = None
            for row in db.execute("SELECT * FROM found ORDER BY a, b, c"):
                if row != last:
                    yield (last := row)
    except sqlite3.OperationalError as error:
        raise UnavailableError(f"the folder for temporary files: {error}") from None
