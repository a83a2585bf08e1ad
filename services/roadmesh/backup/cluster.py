"""Copies of a Cassandra keyspace, by CQL alone.

Tables cannot be read at one instant, and an index row with no sighting could never be erased. So only what
cannot be made again is copied, and a restore writes each sighting as any writer does, with its indexes.
"""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import groupby, starmap
from operator import itemgetter
from pathlib import Path
from typing import Any

from roadmesh.backup import crops
from roadmesh.backup.files import WAIT_S, opened, set_journal
from roadmesh.backup.manifest import SITE, SUMS, VERSIONS
from roadmesh.config.cassandra import Cassandra
from roadmesh.domain.batches import chunks
from roadmesh.domain.errors import InputError
from roadmesh.domain.files import sha256_of
from roadmesh.store.cassandra import schema
from roadmesh.store.cassandra.changes import Change
from roadmesh.store.cassandra.cluster import Cluster
from roadmesh.store.cassandra.session import Session
from roadmesh.store.cassandra.shelves import CassandraShelves
from roadmesh.store.cassandra.versions import Version, parse_version, standing
from roadmesh.store.cassandra.writer import Writer
from roadmesh.store.sqlite.shelves import SqliteShelves
from roadmesh.store.watchlists.heads import Heads
from roadmesh.v1.stored_watchlists_pb2 import WatchlistHead

_SHELVES = "SELECT shelf, key, value, writetime(value), ttl(value) FROM {keyspace}.shelves"
_RUNS = "SELECT recording, run, ttl(run) FROM {keyspace}.runs"
_VERSIONS = "SELECT id, written_us, version, crop FROM {keyspace}.by_id"
_PUT_SHELF = "INSERT INTO {keyspace}.shelves (shelf, key, value) VALUES (?, ?, ?) USING TTL ?"
_PUT_RUN = "INSERT INTO {keyspace}.runs (recording, run) VALUES (?, ?) USING TTL ?"
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE runs (recording TEXT NOT NULL, run TEXT NOT NULL, expires_s REAL);
    CREATE TABLE versions (id TEXT NOT NULL, written_us INTEGER NOT NULL, version TEXT NOT NULL, crop BLOB);
"""
_UNFINISHED = ("restore", "unfinished")
"""Names the backup, so that only the same restore may go on in a keyspace that is not empty."""
_PAGE_ROWS = 200  # A row may hold a picture.
_WRITTEN_TOGETHER = 3000
_ATTEMPTS = 3
_REPORT_EVERY = 300_000

logger = logging.getLogger(__name__)


def save(config: Cassandra, folder: Path) -> int:
    """Counts the sightings. They are read last, so that no run or coverage claims more than is there."""
    with closing(Cluster(config, create=False)) as cluster, cluster.session() as session:
        _save_shelves(session, folder)
        with opened(folder / VERSIONS) as db:
            db.executescript(f"{_TABLES} PRAGMA user_version = {schema.latest_format()}; BEGIN")
            runs = ((recording, run, _expiry_s(ttl)) for recording, run, ttl in _scan(session, _RUNS))
            db.executemany("INSERT INTO runs VALUES (?, ?, ?)", runs)
            count = 0
            for _, group in groupby((row for row in _scan(session, _VERSIONS) if row[2]), itemgetter(0)):
                rows = {row[1]: row for row in group}
                version = standing(parse_version(*row[:3]) for row in rows.values())
                if version and version.revision:
                    db.execute("INSERT INTO versions VALUES (?, ?, ?, ?)", rows[version.written_us])
                    if version.sighting and (count := count + 1) % _REPORT_EVERY == 0:
                        logger.info("Copied %s sightings", f"{count:,}")
            db.commit()
    return count


def marked(folder: Path) -> Iterator[tuple[str, int]]:
    """The id and expiry of each sighting in the backup whose crop is in shared storage."""
    query = "SELECT id, written_us, version FROM versions WHERE substr(crop, 1, length(:mark)) = :mark"
    with opened(folder / VERSIONS) as db:
        for version in starmap(parse_version, db.execute(query, {"mark": crops.MARK})):
            if version.sighting:
                yield version.sighting.id, version.expires_s * 1000


def check_unused(folder: Path, config: Cassandra) -> None:
    """It may hold what an interrupted restore of the same backup left."""
    with closing(Cluster(config, create=False)) as cluster, cluster.session() as session:
        firsts = ((f"SELECT * FROM {{keyspace}}.{name} LIMIT 1", ()) for name in ("shelves", "runs", "by_id"))
        if any(session.read(firsts)) and CassandraShelves(cluster).get(*_UNFINISHED) != _mark(folder):
            raise InputError(
                f"{cluster.name} is in use: it holds data, and a restore overwrites nothing. Stop the "
                "services, and set cassandra.keyspace to a new name"
            )


@contextmanager
def restoring(folder: Path, config: Cassandra) -> Iterator[None]:
    """Fills the keyspace. Until it is left without an error, the same restore may be run again."""
    with closing(Cluster(config, create=True)) as cluster, opened(folder / VERSIONS) as db:
        [(found,)] = db.execute("PRAGMA user_version")
        if found > schema.latest_format():
            raise InputError(f"{folder} was made by a newer roadmesh (format {found}); upgrade roadmesh")
        shelves = CassandraShelves(cluster)
        shelves.put(_UNFINISHED[0], {_UNFINISHED[1]: _mark(folder)})
        # First, so that the site is never open to all for want of its users.
        with opened(folder / SITE) as site:
            _write(cluster, _PUT_SHELF, site.execute("SELECT shelf, key, value, expires_s FROM shelves"))
        crops.note_dues(folder, shelves)
        writer = _Restorer(cluster)
        for number, rows in enumerate(chunks(db.execute("SELECT * FROM versions"), _WRITTEN_TOGETHER), 1):
            writer.restore([(parse_version(*row[:3]), row[3]) for row in rows])
            if number * _WRITTEN_TOGETHER % _REPORT_EVERY == 0:
                logger.info("Restored %s sightings", f"{number * _WRITTEN_TOGETHER:,}")
        _write(cluster, _PUT_RUN, db.execute("SELECT * FROM runs"))
        yield
        shelves.delete(_UNFINISHED[0], [_UNFINISHED[1]])


class _Restorer(Writer):
    """Each sighting keeps the moments at which it was first stored, and expires."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster, retention_s=0)
        self._saved: dict[str, Version] = {}

    def restore(self, saved: list[tuple[Version, bytes | None]]) -> None:
        def rule(version: Version, crop: bytes | None, old: Version | None) -> Change | None:
            return None if old else Change(version.revision, version.recording, version.sighting, crop)

        now_s = time.time()
        self._saved = {version.id: version for version, _ in saved}
        self.apply({one.id: partial(rule, one, crop) for one, crop in saved if one.expires_s > now_s})

    def _version(self, id: str, *rest: Any) -> Version:
        saved = self._saved[id]
        return super()._version(id, *rest)._replace(stored_ms=saved.stored_ms, expires_s=saved.expires_s)


def _save_shelves(session: Session, folder: Path) -> None:
    shelves = SqliteShelves(folder, create=True, wait_s=WAIT_S)
    with closing(shelves.database):
        for _ in range(_ATTEMPTS):
            _copy_shelves(session, shelves)
            if not (torn := _torn_watchlists(Heads(shelves))):
                break
        else:
            logger.warning("The watchlist %r kept changing, and is not whole in this backup", torn[0])
    set_journal(folder / SITE, "DELETE")


def _copy_shelves(session: Session, shelves: SqliteShelves) -> None:
    """One pass could read the end of the audit log after it had grown, and leave a hole before that.

    So a second takes all that was written up to the first's latest row. One that has changed since keeps what
    the first pass found.
    """
    put, until_us = "REPLACE INTO shelves VALUES (?, ?, ?, ?)", 0
    with shelves.database.transaction() as db:
        db.execute("CREATE TEMP TABLE seen (shelf, key, PRIMARY KEY (shelf, key)) WITHOUT ROWID")
        for shelf, key, value, written_us, ttl in _scan(session, _SHELVES):
            if value is not None:
                db.execute(put, (shelf, key, value, _expiry_s(ttl)))
                until_us = max(until_us, written_us)
        for shelf, key, value, written_us, ttl in _scan(session, _SHELVES):
            if value is not None and (shelf, key) != _UNFINISHED:
                db.execute("INSERT INTO seen VALUES (?, ?)", (shelf, key))
                if written_us <= until_us:
                    db.execute(put, (shelf, key, value, _expiry_s(ttl)))
        db.execute("DELETE FROM shelves WHERE (shelf, key) NOT IN seen")
        db.execute("DROP TABLE seen")


def _torn_watchlists(heads: Heads) -> list[str]:
    """A change deletes the pages that it replaces."""
    found = map(WatchlistHead.FromString, heads.stored().values())
    return [head.watchlist.name for head in found if any(heads.page(one.id) is None for one in head.pages)]


def _scan(session: Session, cql: str) -> Iterator[Any]:
    statement = session.bind(cql, ())
    statement.fetch_size = _PAGE_ROWS
    yield from session.driver.execute(statement)


def _expiry_s(ttl: int | None) -> float | None:
    return None if ttl is None else int(time.time()) + ttl


def _write(cluster: Cluster, cql: str, rows: Iterator[Any]) -> None:
    """The last of each row is its expiry, if it has one."""
    for some in chunks(rows, _PAGE_ROWS):
        now_s = time.time()
        with cluster.writing() as session:
            session.write(
                (cql, (*values, 0 if expires_s is None else math.ceil(expires_s - now_s)))
                for *values, expires_s in some
                if expires_s is None or expires_s > now_s
            )


def _mark(folder: Path) -> bytes:
    return sha256_of(folder / SUMS).encode()
