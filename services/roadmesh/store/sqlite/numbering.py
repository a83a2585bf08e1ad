"""Texts that blocks refer to by number: vehicle keys, kinds, and the names of colours and recordings."""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from sqlite3 import Connection
from typing import Any, Literal

from roadmesh.store.facts import Kind

Table = Literal["vehicles", "kinds", "names"]

_VALUES_PER_STATEMENT = 500


def select_in(db: Connection, sql: str, values: Sequence[object]) -> Iterator[Any]:
    """Fills the `{}` of an `IN ({})`. `json_each` would cut a text at its first NUL."""
    for start in range(0, len(values), _VALUES_PER_STATEMENT):
        some = values[start : start + _VALUES_PER_STATEMENT]
        yield from db.execute(sql.format(",".join("?" * len(some))), some).fetchall()


def find(db: Connection, table: Table, texts: Iterable[str]) -> dict[str, int]:
    return dict(select_in(db, f"SELECT text, number FROM {table} WHERE text IN ({{}})", sorted(texts)))


def names(db: Connection, numbers: Sequence[int]) -> Iterator[tuple[int, str]]:
    return select_in(db, "SELECT number, text FROM names WHERE number IN ({})", numbers)


def assign(db: Connection, table: Table, texts: set[str]) -> tuple[dict[str, int], list[str]]:
    """Each text's number, from 1 up, and the texts that had none before."""
    numbers = find(db, table, texts)
    new = sorted(texts - numbers.keys())
    if new:
        first = db.execute(f"INSERT INTO {table} (text) VALUES (?)", new[:1]).lastrowid or 0
        numbers.update(zip(new, range(first, first + len(new)), strict=True))
        db.executemany(f"INSERT INTO {table} VALUES (?, ?)", enumerate(new[1:], first + 1))
    return numbers, new


class Kinds:
    """A copy of the table, whose rows never change."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kinds = [Kind(None, None, False, None)]

    def up_to(self, db: Connection, number: int) -> Sequence[Kind]:
        with self._lock:
            if number >= len(self._kinds):
                sql = "SELECT text FROM kinds WHERE number >= ? ORDER BY number"
                texts = ",".join(text for (text,) in db.execute(sql, (len(self._kinds),)).fetchall())
                self._kinds = [*self._kinds, *map(Kind._make, json.loads(f"[{texts}]"))]
            return self._kinds
