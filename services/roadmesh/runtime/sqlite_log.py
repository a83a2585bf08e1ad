"""The embedded log."""

import json
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.runtime.lag import Lag
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.sqlite_guard import format_of, guarded
from roadmesh.runtime.topics import Topic

FORMAT_VERSION = 1
FILE_NAME = "log.sqlite"
_DOMAIN = "roadmesh"
_FETCHED, _FETCHED_BULKY = 500, 4
_WAIT_S = 60
_IN_USE_S = 3600
_DROPPED = 2000
_UNFINISHED = "SELECT run FROM checkpoints GROUP BY run, name HAVING NOT max(finished)"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (
    run TEXT PRIMARY KEY, camera TEXT NOT NULL, stream TEXT NOT NULL, written_s REAL NOT NULL);
CREATE TABLE IF NOT EXISTS partitions (
    id INTEGER PRIMARY KEY, run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, topic TEXT NOT NULL,
    lineage TEXT, length INTEGER NOT NULL, length_before_end INTEGER NOT NULL, UNIQUE (run, topic));
CREATE TABLE IF NOT EXISTS records (
    part INTEGER NOT NULL REFERENCES partitions ON DELETE CASCADE, position INTEGER NOT NULL,
    key TEXT NOT NULL, value BLOB NOT NULL, written_s INTEGER NOT NULL,
    PRIMARY KEY (part, position)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS checkpoints (
    id INTEGER PRIMARY KEY, run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL,
    offsets TEXT NOT NULL, replay TEXT NOT NULL, finished INTEGER NOT NULL, UNIQUE (run, name, finished));
CREATE TABLE IF NOT EXISTS snapshots (
    checkpoint INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE, stage TEXT NOT NULL,
    state BLOB NOT NULL, PRIMARY KEY (checkpoint, stage));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class RunName(NamedTuple):
    id: str
    camera: str


class SqliteLog:
    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / FILE_NAME
        self._lock = threading.Lock()
        # Of two processes that switch to WAL together, SQLite fails one without waiting.
        with guarded(self._path, self._lock), FileLock(self._path.with_suffix(".lock"), timeout=_WAIT_S):
            self._db = sqlite3.connect(
                self._path, timeout=_WAIT_S, isolation_level=None, check_same_thread=False
            )
            try:
                version = format_of(self._db, self._path, FORMAT_VERSION)
            except InputError:
                self._db.close()
                raise
            if version == 0:  # So that a disk that runs low can be given the free pages.
                self._db.execute("PRAGMA auto_vacuum=INCREMENTAL")
            # FULL: the store is written from this log, so a commit must outlive a power cut.
            self._db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")
            self._db.execute("PRAGMA secure_delete=ON")  # Or expired plates would stay in free pages.
            if version == 0:
                self._path.chmod(0o600)
                self._db.executescript(_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def commit(self, run: Run, group: str, entries: Sequence[Entry], checkpoint: Checkpoint) -> None:
        by_topic: dict[Topic[Any], list[Entry]] = defaultdict(list)
        for entry in entries:
            by_topic[entry.topic].append(entry)
        with self._transaction() as db:
            db.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET written_s = excluded.written_s",
                (run.id, run.camera, run.stream, time.time()),
            )
            for topic, added in by_topic.items():
                self._append(run, topic, added, checkpoint.finished)
            db.execute(
                "DELETE FROM checkpoints WHERE run = ? AND name = ? AND finished = ?",
                (run.id, group, checkpoint.finished),
            )
            row = db.execute(
                "INSERT INTO checkpoints VALUES (NULL, ?, ?, ?, ?, ?)",
                (
                    run.id,
                    group,
                    json.dumps(checkpoint.offsets),
                    json.dumps(checkpoint.replay),
                    checkpoint.finished,
                ),
            ).lastrowid
            states = [(row, stage, state) for stage, state in checkpoint.snapshots.items()]
            db.executemany("INSERT INTO snapshots VALUES (?, ?, ?)", states)

    def checkpoint(self, run: Run, group: str) -> Checkpoint | None:
        with self._transaction() as db:
            query = "SELECT id, offsets, replay, finished FROM checkpoints WHERE run = ? AND name = ?"
            if not (found := db.execute(f"{query} ORDER BY finished DESC", (run.id, group)).fetchone()):
                return None
            row, offsets, replay, finished = found
            snapshots = dict(db.execute("SELECT stage, state FROM snapshots WHERE checkpoint = ?", (row,)))
        return Checkpoint(json.loads(offsets), json.loads(replay), snapshots, bool(finished))

    def fetch(self, run: Run, topic: Topic[Any], offset: int) -> list[Entry]:
        return self.fetch_at(RunName(run.id, run.camera), topic, offset)

    def offset(self, run: Run, group: str, topic: Topic[Any]) -> int:
        """That of the group's checkpoint, without reading its snapshots."""
        with guarded(self._path, self._lock):
            query = "SELECT offsets FROM checkpoints WHERE run = ? AND name = ? ORDER BY finished DESC"
            found = self._db.execute(query, (run.id, group)).fetchall()
        return int(json.loads(found[0][0]).get(topic.data_name, 0)) if found else 0

    def offset_at(self, run: Run, topic: Topic[Any], written_s: int) -> int:
        """That of the first record written at or after this time. It reads back from the end."""
        with guarded(self._path, self._lock):
            found = self._db.execute(
                "SELECT position + 1 FROM records WHERE written_s < ? AND part ="
                " (SELECT id FROM partitions WHERE run = ? AND topic = ?) ORDER BY position DESC LIMIT 1",
                (written_s, run.id, _name(run, topic)),
            ).fetchall()
        return int(found[0][0]) if found else 0

    def unread(self, run: Run, topic: Topic[Any], offset: int) -> Lag:
        with guarded(self._path, self._lock):
            found = self._db.execute(
                "SELECT length - position, written_s FROM partitions JOIN records ON part = id"
                " WHERE run = ? AND topic = ? AND position >= ? ORDER BY position LIMIT 1",
                (run.id, _name(run, topic), offset),
            ).fetchall()
        return Lag.since(*found[0]) if found else Lag()

    def lengths(self, topic: Topic[Any]) -> dict[RunName, int]:
        """The next offset of each run that has the topic."""
        with guarded(self._path, self._lock):
            rows = self._db.execute("SELECT run, camera, topic, length FROM partitions JOIN runs USING (run)")
            return {RunName(*row[:2]): row[3] for row in rows if row[2] == topic.name(_DOMAIN, row[1])}

    def find(self, stream: str, topic: Topic[Any], lineage: str) -> RunName | None:
        """A run that has records of this lineage on the topic."""
        with guarded(self._path, self._lock):
            query = "SELECT run, camera, topic FROM partitions JOIN runs USING (run)"
            rows = self._db.execute(f"{query} WHERE stream = ? AND lineage = ?", (stream, lineage)).fetchall()
        return next((RunName(*row[:2]) for row in rows if row[2] == topic.name(_DOMAIN, row[1])), None)

    def fetch_at(self, run: RunName, topic: Topic[Any], offset: int) -> list[Entry]:
        with guarded(self._path, self._lock):
            rows = self._db.execute(
                "SELECT key, value, position FROM records WHERE position >= ? AND part ="
                " (SELECT id FROM partitions WHERE run = ? AND topic = ?) ORDER BY position LIMIT ?",
                (offset, run.id, _name(run, topic), _FETCHED_BULKY if topic.bulky else _FETCHED),
            )
            return [Entry(topic, *row) for row in rows]

    def drop(self, run: Run) -> None:
        """Forgets the run's records and checkpoints."""
        with self._transaction() as db:
            db.execute("DELETE FROM runs WHERE run = ?", (run.id,))

    def extend(self, shorter: Run, longer: Run, group: str) -> None:
        """Hands a run's work to a new run whose stream begins in the same way, as if it had never ended.

        `group` must be the only one that published anything. The others start again.
        """
        with self._transaction() as db:
            db.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?)", (longer.id, longer.camera, longer.stream, time.time())
            )
            db.execute(
                "UPDATE checkpoints SET run = ? WHERE run = ? AND name = ? AND NOT finished",
                (longer.id, shorter.id, group),
            )
            moved = db.execute(
                "UPDATE partitions SET run = ?, length = length_before_end WHERE run = ?"
                " RETURNING id, length",
                (longer.id, shorter.id),
            ).fetchall()
            db.executemany("DELETE FROM records WHERE part = ? AND position >= ?", moved)
            db.executemany(
                "UPDATE partitions SET lineage = ? WHERE run = ? AND lineage = ?",
                [(lineage, longer.id, shorter.lineages[name]) for name, lineage in longer.lineages.items()],
            )
            db.execute("DELETE FROM runs WHERE run = ?", (shorter.id,))

    def expire(self, age_s: float) -> None:
        """Drops every run that has not been written to for this long.

        An unfinished one is kept for at least an hour, because another process may be working on it.
        """
        now_s = time.time()
        # A camera's week in one transaction would need as much free disk again, for the WAL.
        while self._drop_some_finished(now_s - age_s):
            pass
        with self._transaction() as db:
            db.execute(
                f"DELETE FROM runs WHERE written_s < ? AND (written_s < ? OR run NOT IN ({_UNFINISHED}))",
                (now_s - age_s, now_s - _IN_USE_S),
            )

    def trim(self, run: Run, age_s: float, unread: Mapping[Topic[Any], int]) -> None:
        """Drops the old records of a run that goes on, except from each offset in `unread`."""
        kept = {_name(run, topic): offset for topic, offset in unread.items()}
        with self._transaction() as db:
            query = "SELECT id, topic, length FROM partitions WHERE run = ?"
            for part, topic, length in db.execute(query, (run.id,)).fetchall():
                young = db.execute(
                    "SELECT position FROM records WHERE part = ? AND written_s > ? ORDER BY position LIMIT 1",
                    (part, time.time() - age_s),
                ).fetchone()
                before = min(young[0] if young else length, kept.get(topic, length))
                db.execute("DELETE FROM records WHERE part = ? AND position < ?", (part, before))

    def expire_records(self, topics: Collection[Topic[Any]], age_s: float) -> None:
        """Drops these topics' old records from every run, since one that keeps growing never expires."""
        with self._transaction() as db:
            for part, _ in self._partitions(topics):
                db.execute(
                    "DELETE FROM records WHERE part = :part AND position < coalesce((SELECT position FROM"
                    " records WHERE part = :part AND written_s > :since ORDER BY position LIMIT 1), 1 << 62)",
                    {"part": part, "since": time.time() - age_s},
                )

    def revise(self, topic: Topic[Any], edit: Callable[[str, bytes], bytes | None]) -> None:
        """`edit` is given each record's run and value, and returns what is to stand. None deletes it."""
        with guarded(self._path, self._lock):
            partitions = self._partitions([topic])
        query = "SELECT position, value FROM records WHERE part = ? AND position > ? ORDER BY 1 LIMIT ?"
        for part, run in partitions:
            position = -1
            while True:
                with self._transaction() as db:
                    if not (rows := db.execute(query, (part, position, _FETCHED)).fetchall()):
                        break
                    for position, old in rows:
                        where, place = "WHERE part = ? AND position = ?", (part, position)
                        if (new := edit(run, old)) is None:
                            db.execute(f"DELETE FROM records {where}", place)
                        elif new != old:
                            db.execute(f"UPDATE records SET value = ? {where}", (new, *place))

    def revise_snapshots(self, stage: str, edit: Callable[[str, bytes], bytes]) -> None:
        """Likewise, for a stage's saved state."""
        with self._transaction() as db:
            query = "SELECT snapshots.rowid, run FROM snapshots JOIN checkpoints ON checkpoint = id"
            for row, run in db.execute(f"{query} WHERE stage = ?", (stage,)).fetchall():
                (old,) = db.execute("SELECT state FROM snapshots WHERE rowid = ?", (row,)).fetchone()
                if (new := edit(run, old)) != old:
                    db.execute("UPDATE snapshots SET state = ? WHERE rowid = ?", (new, row))

    def empty_wal(self) -> bool:
        """The WAL keeps old pages after they are deleted. False if a reader is in the way."""
        with guarded(self._path, self._lock):
            return not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def scrub(self) -> None:
        """Writes the file afresh: `secure_delete` misses what moving cells between pages leaves."""
        with guarded(self._path, self._lock):
            self._db.execute("VACUUM")
        if not self.empty_wal():
            raise UnavailableError(f"{self._path}: another process is reading it; try again")

    def _drop_some_finished(self, before_s: float) -> bool:
        with self._transaction() as db:
            return bool(
                db.execute(
                    "DELETE FROM records WHERE (part, position) IN (SELECT part, position FROM records"
                    " WHERE part IN (SELECT id FROM partitions JOIN runs USING (run) WHERE runs.written_s < ?"
                    f" AND run NOT IN ({_UNFINISHED})) LIMIT ?)",
                    (before_s, _DROPPED),
                ).rowcount
            )

    def _partitions(self, topics: Collection[Topic[Any]]) -> list[tuple[int, str]]:
        """Each one's id and run."""
        rows = self._db.execute("SELECT id, run, camera, topic FROM partitions JOIN runs USING (run)")
        return [row[:2] for row in rows if any(row[3] == topic.name(_DOMAIN, row[2]) for topic in topics)]

    def _append(self, run: Run, topic: Topic[Any], entries: Sequence[Entry], is_end: bool) -> None:
        count = len(entries)
        ((part, length),) = self._db.execute(
            "INSERT INTO partitions VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT (run, topic) DO UPDATE SET"
            " length = length + excluded.length, length_before_end = length + excluded.length_before_end"
            " RETURNING id, length",
            (run.id, _name(run, topic), run.lineages.get(topic.data_name), count, 0 if is_end else count),
        )
        now_s = int(time.time())
        rows = ((part, position, e.key, e.value, now_s) for position, e in enumerate(entries, length - count))
        self._db.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with guarded(self._path, self._lock), self._db as db:
            db.execute("BEGIN IMMEDIATE")
            yield db


def _name(run: Run | RunName, topic: Topic[Any]) -> str:
    """Embedded, each camera is a group of its own."""
    return topic.name(_DOMAIN, run.camera)
