"""Sorting for results that memory may not hold. Cassandra orders rows only within a partition."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any

from roadmesh.domain.errors import UnavailableError

IN_MEMORY = 20_000


def sorted_distinct(rows: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
    """Many spill to a temporary file that has no name, and so cannot be left behind."""
    rest = iter(rows)
    first = list(islice(rest, IN_MEMORY))
    if len(first) < IN_MEMORY:
        yield from sorted(set(first))
        return
    columns = ", ".join(f"c{n}" for n in range(len(first[0])))
    with temporary_files(), closing(sqlite3.connect("", check_same_thread=False)) as db:
        db.execute(f"CREATE TABLE found ({columns})")
        db.executemany(f"INSERT INTO found VALUES ({', '.join('?' * len(first[0]))})", chain(first, rest))
        last = None
        for row in db.execute(f"SELECT * FROM found ORDER BY {columns}"):
            if row != last:
                yield (last := row)


@contextmanager
def temporary_files() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise UnavailableError(f"the folder for temporary files: {error}") from None
