"""The spool's SQLite file: its format, its one owner, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from roadmesh.domain.errors import InputError
from roadmesh.runtime.sqlite_guard import format_of, guarded

FORMAT_VERSION = 1
FILE_NAME = "spool.sqlite"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE spool (id TEXT NOT NULL);
INSERT INTO spool VALUES (lower(hex(randomblob(8))));
CREATE TABLE streams (
    stream TEXT PRIMARY KEY, record BLOB NOT NULL, next_sequence INTEGER NOT NULL,
    reached_ms INTEGER NOT NULL);
CREATE TABLE segments (
    number INTEGER PRIMARY KEY, stream TEXT NOT NULL, time_ms INTEGER NOT NULL, is_last INTEGER NOT NULL,
    reached_ms INTEGER NOT NULL, value BLOB NOT NULL);
CREATE TRIGGER reach AFTER INSERT ON segments BEGIN
    UPDATE streams SET reached_ms = NEW.reached_ms WHERE stream = NEW.stream; END;
CREATE TABLE senders (
    camera TEXT, content TEXT, next_sequence INTEGER NOT NULL, opened_ms INTEGER NOT NULL,
    PRIMARY KEY (camera, content));
CREATE INDEX segments_by_stream ON segments (stream, number);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class SpoolFile:
    """One process holds it. A thread uses `db` only inside `guarded` or `transaction`."""

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / FILE_NAME
        self.lock = threading.RLock()
        with self.guarded(), ExitStack() as opened:
            owner = FileLock(self.path.with_suffix(".lock"), thread_local=False)
            try:
                opened.enter_context(owner.acquire(blocking=False))
            except Timeout:
                raise InputError(f"another ingest uses {data_dir}; give each its own --data") from None
            self.db = db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            opened.callback(db.close)
            if is_new := not format_of(db, self.path, FORMAT_VERSION):
                self.path.chmod(0o600)
                db.execute("PRAGMA auto_vacuum=INCREMENTAL")
            db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST")
            if is_new:
                db.executescript(_SCHEMA)
            self.close = opened.pop_all().close

    def guarded(self) -> AbstractContextManager[None]:
        return guarded(self.path, self.lock)

    @contextmanager
    def transaction(self, durable: bool) -> Iterator[sqlite3.Connection]:
        """Every one outlives the process. A durable one also outlives a power cut, and waits for the disk."""
        with self.guarded(), ExitStack() as after:
            if durable:
                self.db.execute("PRAGMA synchronous=FULL")
                after.callback(self.db.execute, "PRAGMA synchronous=NORMAL")
            with self.db as db:
                db.execute("BEGIN IMMEDIATE")
                yield db
