"""The registry of cameras in the data folder."""

import math
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from typing import Self

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.runtime.placement import changes, edited, present
from roadmesh.runtime.registry import Cameras, Edit
from roadmesh.runtime.sqlite_guard import format_of, guarded
from roadmesh.v1.mesh_pb2 import CameraRecord

FORMAT_VERSION = 1
_WAIT_S = 60


class SqliteRegistry:
    """Several processes may share it. With no topics to fill, a group has one partition and no limit."""

    def __init__(self, data_dir: Path) -> None:
        if data_dir.exists() and not data_dir.is_dir():
            raise InputError(f"{data_dir}: the data folder must be a folder, and this is a file")
        self._path = data_dir / "cameras.sqlite"
        self._lock = threading.Lock()
        self._reader: sqlite3.Connection | None = None
        self._version: int | None = None
        self._known: Cameras | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._reader:
                self._reader.close()

    def cameras(self) -> Cameras:
        with self._lock:
            try:
                with guarded(self._path):
                    self._known = self._current()
            except UnavailableError:
                if self._known is None:
                    raise
            return self._known

    def change(self, edit: Edit) -> Cameras:
        with guarded(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if not self._path.exists():  # Closing a file drops this process's locks on it.
                self._path.touch(mode=0o600)  # It holds passwords.
            with closing(self._connect()) as db, db:
                db.execute("PRAGMA secure_delete = ON")
                db.execute("BEGIN IMMEDIATE")
                stored = self._read(db)
                wanted = edited(stored, edit, math.inf, lambda _: 1)
                wanted = edited(wanted, lambda _: None, math.inf, lambda _: 1)  # Drops an emptied group.
                if rows := changes(stored, wanted):
                    db.execute("CREATE TABLE IF NOT EXISTS cameras (id TEXT PRIMARY KEY, record BLOB)")
                    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                    db.executemany("REPLACE INTO cameras VALUES (?, ?)", rows.items())
                    db.execute("DELETE FROM cameras WHERE record IS NULL")
        return present(wanted)

    def unfinished(self, group: str) -> set[str]:
        """Video waits in ingest's spool, which outlasts its camera."""
        return set()

    def _current(self) -> Cameras:
        if not self._path.exists():
            return {}
        self._reader = self._reader or self._connect()
        (version,) = self._reader.execute("PRAGMA data_version").fetchone()
        if self._known is not None and version == self._version:
            return self._known
        cameras, self._version = present(self._read(self._reader)), version
        return cameras

    def _read(self, db: sqlite3.Connection) -> Cameras:
        version = format_of(db, self._path, FORMAT_VERSION)
        rows = db.execute("SELECT id, record FROM cameras").fetchall() if version else []
        return {name: CameraRecord.FromString(record) for name, record in rows}

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, timeout=_WAIT_S, isolation_level=None, check_same_thread=False)
