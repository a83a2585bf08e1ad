"""One of the store's files: making it, checking and upgrading its format, and lending out connections."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, LifoQueue
from typing import NamedTuple

from filelock import FileLock

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.store.cancel import abandoned

_CACHE_KIB = 32_768
_WAL_BYTES = 64 << 20  # What is kept of the log's file after a large transaction.
_STEPS_PER_CHECK = 200_000  # Of SQLite's virtual machine: some milliseconds.


class Layout(NamedTuple):
    file_name: str
    application_id: int
    version: int
    tables: str
    """Of format 1."""
    upgrades: tuple[str, ...] = ()
    """The steps to formats 2, 3 and so on."""

    @property
    def script(self) -> str:
        return self.script_from(0)

    def script_from(self, found: int) -> str:
        return f"""
            BEGIN IMMEDIATE; {"".join((self.tables, *self.upgrades)[found:])}
            PRAGMA application_id = {self.application_id}; PRAGMA user_version = {self.version}; COMMIT;"""


class Database:
    """Each caller has a connection to itself, so a slow reader holds up neither writers nor other threads."""

    def __init__(self, data_dir: Path, layout: Layout, create: bool, wait_s: float) -> None:
        self._layout = layout
        self._path = data_dir / layout.file_name
        self._wait_s = wait_s
        self._idle: LifoQueue[sqlite3.Connection] = LifoQueue()
        self._closed = False
        self.exists = True
        if data_dir.exists() and not data_dir.is_dir():
            raise InputError(f"{data_dir}: the data folder must be a folder, and this is a file")
        try:
            found = self._format() if self._path.exists() else 0
            if found == layout.version:
                return
            if create or found:
                self._make()
            else:
                self._close_idle()
                self.exists = False
        except BaseException:
            self.close()
            raise

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                db = self._idle.get_nowait()
            except Empty:
                db = self._connect()
            try:
                db.set_progress_handler(abandoned.get(), _STEPS_PER_CHECK)
                yield db
            finally:
                self._idle.put(db)
                if self._closed:
                    self._close_idle()
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!r} is not valid text") from None
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError | sqlite3.DataError):
                raise  # The values are at fault, so trying again would not help.
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from None
            raise UnavailableError(f"{self._path}: {error}") from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connection() as db, db:
            # A transaction that read first could not wait for another writer; it would fail at once.
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """Its reads all see the same state."""
        with self.connection() as db:
            db.execute("BEGIN")
            try:
                yield db
            finally:
                db.set_progress_handler(None, 0)
                db.rollback()

    def rebuild(self) -> None:
        """`secure_delete` alone misses the log, and the copies left where rows moved between pages."""
        with self.connection() as db:
            db.execute("VACUUM")
            [(busy, _, _)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if busy:
            raise UnavailableError(
                f"{self._path}: a long search is still reading what was deleted; try again"
            )

    def empty_log(self) -> None:
        """If that needs no waiting: writers could not go on meanwhile."""
        with self.connection() as db:
            db.execute("PRAGMA busy_timeout = 0")
            try:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            finally:
                db.execute(f"PRAGMA busy_timeout = {round(self._wait_s * 1000)}")

    def close(self) -> None:
        self._closed = True
        self._close_idle()

    def _close_idle(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def _connect(self) -> sqlite3.Connection:
        target = self._path if self.exists else ":memory:"
        db = sqlite3.connect(target, timeout=self._wait_s, isolation_level=None, check_same_thread=False)
        # FULL, because the log moves past a record once it is stored, and a power cut must not undo that.
        db.executescript(
            f"PRAGMA synchronous = FULL; PRAGMA cache_size = -{_CACHE_KIB}; PRAGMA secure_delete = ON;"
            f"PRAGMA journal_size_limit = {_WAL_BYTES}"
        )
        if not self.exists:
            db.executescript(self._layout.script + "PRAGMA query_only = ON;")
        return db

    def _format(self) -> int:
        """0 for a blank file, as when another process is making it, or was killed while it did."""
        with self.connection() as db:
            application, version, tables = db.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
        if not (application or version or tables):
            return 0
        if application != self._layout.application_id:
            raise self._foreign()
        if version > self._layout.version:
            raise InputError(
                f"{self._path}: written by a newer roadmesh (format {version}, and this one reads up to "
                f"{self._layout.version}); upgrade roadmesh"
            )
        return int(version)

    def _make(self) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # Of two processes that switch to WAL together, SQLite fails one without waiting.
            with FileLock(self._path.with_suffix(".lock"), timeout=self._wait_s):
                if 0 < (found := self._format()) < self._layout.version:
                    with self.connection() as db:
                        db.executescript(self._layout.script_from(found))
                elif not found:
                    with self.connection() as db:
                        self._path.chmod(0o600)  # It holds plates, or the hashes of passwords.
                        # So that a disk that runs low can be given the free pages.
                        db.execute("PRAGMA auto_vacuum = INCREMENTAL")
                        db.executescript("PRAGMA journal_mode = WAL;" + self._layout.script)
        except OSError as error:
            raise UnavailableError(f"{self._path}: cannot be made: {error.strerror or error}") from None

    def _foreign(self) -> InputError:
        return InputError(
            f"{self._path}: not a roadmesh store; move it away, or pick another folder with --data"
        )
