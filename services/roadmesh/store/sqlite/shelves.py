"""Shelves on SQLite. They have a file of their own, so that auditing a search never waits for an import."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

from roadmesh.store.shelves import Place
from roadmesh.store.sqlite.database import Database, Layout

LAYOUT = Layout(
    file_name="site.sqlite",
    application_id=int.from_bytes(b"RMsi"),
    version=1,
    tables="""
        CREATE TABLE shelves (
            shelf TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, expires_s REAL,
            PRIMARY KEY (shelf, key)
        );
        CREATE INDEX by_expiry ON shelves (expires_s) WHERE expires_s IS NOT NULL;""",
)
_LIVE = "shelf = ? AND (expires_s IS NULL OR expires_s > ?)"
_GET = f"SELECT value FROM shelves WHERE {_LIVE} AND key = ?"
_PUT = "REPLACE INTO shelves VALUES (?, ?, ?, ?)"
_DELETE = "DELETE FROM shelves WHERE shelf = ? AND key = ?"


class SqliteShelves:
    def __init__(self, data_dir: Path, create: bool, wait_s: float) -> None:
        self.database = Database(data_dir, LAYOUT, create, wait_s)

    def get(self, shelf: str, key: str) -> bytes | None:
        with self.database.connection() as db:
            rows = db.execute(_GET, (shelf, time.time(), key)).fetchall()
        return rows[0][0] if rows else None

    def get_many(self, places: Iterable[Place]) -> dict[Place, bytes]:
        return {place: value for place in places if (value := self.get(*place)) is not None}

    def scan(
        self,
        shelf: str,
        first: str = "",
        last: str | None = None,
        reverse: bool = False,
        limit: int | None = None,
    ) -> Iterator[tuple[str, bytes]]:
        ends = [first] if last is None else [first, last]
        sql = f"""
            SELECT key, value FROM shelves WHERE {_LIVE} AND key >= ? {"" if last is None else "AND key <= ?"}
            ORDER BY key {"DESC" if reverse else ""} LIMIT ?"""
        values = (shelf, time.time(), *ends, -1 if limit is None else limit)
        with self.database.connection() as db, closing(db.execute(sql, values)) as rows:
            yield from rows

    def put(self, shelf: str, items: Mapping[str, bytes], keep_s: float | None = None) -> None:
        self.put_many({(shelf, key): value for key, value in items.items()}, keep_s)

    def put_many(self, items: Mapping[Place, bytes], keep_s: float | None = None) -> None:
        expires_s = None if keep_s is None else time.time() + keep_s
        with self.database.transaction() as db:
            db.executemany(_PUT, [(*place, value, expires_s) for place, value in items.items()])

    def delete(self, shelf: str, keys: Iterable[str]) -> None:
        rows = [(shelf, key) for key in keys]
        with self.database.transaction() as db:
            db.executemany(_DELETE, rows)

    def swap(self, shelf: str, key: str, old: bytes | None, new: bytes | None) -> bool:
        with self.database.transaction() as db:
            if db.execute(_GET, (shelf, time.time(), key)).fetchall() != ([] if old is None else [(old,)]):
                return False
            if new is None:
                db.execute(_DELETE, (shelf, key))
            else:
                db.execute(_PUT, (shelf, key, new, None))
        return True

    def expire(self) -> None:
        with self.database.transaction() as db:
            db.execute("DELETE FROM shelves WHERE expires_s <= ?", (time.time(),))
        self.database.empty_log()
