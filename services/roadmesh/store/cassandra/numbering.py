"""Numbers for the vehicles of one read, exact and in bounded memory."""

import sqlite3
import weakref
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from roadmesh.store.cassandra.sorting import temporary_files
from roadmesh.store.keys import NO_PLATE

IN_MEMORY = 1_000_000
"""Vehicles, at about 170 bytes each. The rest go to a temporary file."""
_NO_PLATE = NO_PLATE.encode()


class Numbering:
    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self._keys: list[bytes] = []
        self._db: sqlite3.Connection | None = None

    def of(self, keys: Sequence[bytes]) -> NDArray[np.int64]:
        """From vehicle keys in UTF-8. A number is negative where there is no plate."""
        numbers = self._numbers
        new = list(set(keys).difference(numbers))
        room = IN_MEMORY - len(numbers)
        for key in new[:room]:
            self._keys.append(key)
            numbers[key] = -len(self._keys) if key.startswith(_NO_PLATE) else len(self._keys)
        if len(new) <= room:
            return np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))
        spilled = self._spill(new[room:])
        return np.fromiter((numbers.get(key) or spilled[key] for key in keys), np.int64, len(keys))

    def plate_key(self, vehicle: int) -> str:
        if self._db is None or vehicle <= len(self._keys):
            return self._keys[vehicle - 1].decode()
        with temporary_files():
            found = self._db.execute("SELECT key FROM spilled WHERE n = ?", [int(vehicle) - len(self._keys)])
            return str(found.fetchone()[0].decode())

    def _spill(self, keys: list[bytes]) -> dict[bytes, int]:
        with temporary_files():
            if self._db is None:
                self._db = sqlite3.connect("", check_same_thread=False)
                weakref.finalize(self, self._db.close)
                self._db.executescript("""
                    PRAGMA cache_size = -64000;
                    CREATE TABLE spilled (n INTEGER PRIMARY KEY, key BLOB UNIQUE);
                    CREATE TABLE asked (key BLOB)""")
            self._db.execute("DELETE FROM asked")
            self._db.executemany("INSERT INTO asked VALUES (?)", zip(keys))
            self._db.execute("INSERT OR IGNORE INTO spilled (key) SELECT key FROM asked")
            rows = self._db.execute(
                "SELECT key, n + ? FROM asked CROSS JOIN spilled USING (key)", [IN_MEMORY]
            )
            return {key: -number if key.startswith(_NO_PLATE) else number for key, number in rows}
