"""What has been taken from a watched folder, across restarts."""

import os
import sqlite3
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

from roadmesh.domain.errors import InputError
from roadmesh.ingest.places import FixedPlace
from roadmesh.ingest.recording import Recording
from roadmesh.runtime.sqlite_guard import format_of

FORMAT_VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS files (
    id TEXT PRIMARY KEY, name BLOB, size, modified_ns, camera TEXT, start_ms, snapped_ms, duration_ms,
    columns, rows, given_start_ms, chain TEXT, number, from_ms, is_done);
CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
CREATE INDEX IF NOT EXISTS files_by_chain ON files (chain, number);
PRAGMA user_version = {FORMAT_VERSION};
"""


@dataclass(frozen=True)
class Entry:
    id: str
    name: bytes
    size: int
    modified_ns: int
    camera: str
    start_ms: int
    snapped_ms: int
    duration_ms: int
    columns: int
    rows: int
    given_start_ms: int | None
    """The --start that it was planned with."""
    chain: str
    """Names the consecutive files that make one stream."""
    number: int
    """Its place among them."""
    from_ms: int
    """What is earlier was taken before the file grew, or before its disk failed."""
    is_done: bool

    @property
    def recording(self) -> Recording:
        """Enough of it to see what follows it. The file may be gone."""
        times, size = (self.start_ms, "", self.duration_ms), (self.columns, self.rows)
        return Recording(
            Path(os.fsdecode(self.name)), self.id, self.camera, *times, *size, FixedPlace(0, 0), ""
        )


class Ledger:
    def __init__(self, data_dir: Path) -> None:
        path = data_dir / "files.sqlite"
        self._db = sqlite3.connect(path, isolation_level=None)
        try:
            format_of(self._db, path, FORMAT_VERSION)
        except InputError:
            self._db.close()
            raise
        self._db.executescript(_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def save(self, entry: Entry) -> None:
        values = astuple(entry)
        self._db.execute(f"REPLACE INTO files VALUES ({', '.join('?' * len(values))})", values)

    def of_recording(self, recording: str) -> Entry | None:
        return self._last("id = ?", "rowid", recording)

    def of_file(self, path: Path) -> Entry | None:
        return self._last("name = ?", "rowid", os.fsencode(path))

    def last_of_chain(self, chain: str) -> Entry | None:
        return self._last("chain = ?", "number", chain)

    def last_from(self, camera: str, given_start_ms: int) -> Entry | None:
        return self._last("camera = ? AND given_start_ms = ?", "start_ms", camera, given_start_ms)

    def _last(self, where: str, order: str, *values: object) -> Entry | None:
        query = f"SELECT * FROM files WHERE {where} ORDER BY {order} DESC LIMIT 1"
        row = self._db.execute(query, values).fetchone()
        return Entry(*row) if row else None
