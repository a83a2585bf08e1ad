"""The Store protocol on SQLite."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from roadmesh.domain.batches import chunks
from roadmesh.domain.geohash import Span
from roadmesh.domain.patterns import Pattern, is_near, near_patterns
from roadmesh.domain.period import ALWAYS
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.store.facts import Facts
from roadmesh.store.protocol import Kept, KeyRange, Revision, Run
from roadmesh.store.rows import FIELDS, from_row
from roadmesh.store.search import Search
from roadmesh.store.sqlite import numbering, rows, vehicles
from roadmesh.store.sqlite.database import Database
from roadmesh.store.sqlite.matching import matches
from roadmesh.store.sqlite.schema import LAYOUT
from roadmesh.store.sqlite.shelves import SqliteShelves
from roadmesh.store.sqlite.writes import Writes

# Other writers get their turn between transactions. Each rewrites most pages of the indexes, so what is
# in memory already goes in large ones.
_ROWS_PER_TRANSACTION = 10_000
_LISTED_ROWS_PER_TRANSACTION = 250_000
_TURN_S = 0.1  # A writer that waits for SQLite's lock looks this often, and has no place in a queue.
_COLUMNS = ", ".join(f"sightings.{name}" for name in FIELDS)
_CROP = "(SELECT jpeg FROM crops WHERE crops.id = sightings.id)"
_OLDEST_FIRST = "ORDER BY sightings.time_ms, sightings.id"

_T = TypeVar("_T")


class SqliteStore:
    """Without `create`, a folder that holds no store is left alone, and reads as an empty store.

    A write waits `wait_s` for other processes' writes before it gives up.
    """

    def __init__(
        self, data_dir: Path, create: bool = True, wait_s: float = 60, retention_s: float = 90 * 86_400
    ) -> None:
        self.name = str(data_dir)
        self.retention_s = retention_s
        self._database = Database(data_dir, LAYOUT, create, wait_s)
        self.shelves = SqliteShelves(data_dir, self._database.exists, wait_s)
        self._kinds = numbering.Kinds()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()
        self.shelves.database.close()

    @property
    def exists(self) -> bool:
        return self._database.exists

    def check(self) -> None:
        self._all("SELECT 1 FROM runs LIMIT 1")

    def put(self, sightings: Iterable[Sighting], crops: Mapping[str, bytes] = {}) -> int:
        size = _LISTED_ROWS_PER_TRANSACTION if isinstance(sightings, Sequence) else _ROWS_PER_TRANSACTION
        new = 0
        for batch in chunks(sightings, size):
            with self._writes() as writes:
                new += writes.put(batch, crops)
        return new

    def retract(self, sightings: Iterable[Sighting]) -> None:
        self._in_batches(Writes.retract, sightings)

    def rewrite(self, sightings: Iterable[Sighting]) -> None:
        self._in_batches(Writes.rewrite, sightings)

    def remove(self, sighting_ids: Iterable[str]) -> None:
        self._in_batches(Writes.remove, sighting_ids)

    def forget_plate(self, key: str) -> None:
        with self._database.transaction() as db:
            vehicles.forget_unseen(db, numbering.find(db, "vehicles", [key]).values())

    def expire(self) -> None:
        if self.exists:
            for step in (Writes.expire_sightings, Writes.expire_notes, Writes.forget_unseen):
                self._until_done(step)
            self._database.empty_log()
            self.shelves.expire()

    def scrub(self) -> None:
        if self.exists:
            self._until_done(Writes.forget_unseen)
            self._database.rebuild()
            self.shelves.database.rebuild()

    def get(self, sighting_id: str) -> Sighting | None:
        row = self._live(_COLUMNS, sighting_id)
        return from_row(row) if row else None

    def crop(self, sighting_id: str) -> bytes | None:
        row = self._live(_CROP, sighting_id)
        return row[0] if row else None

    def kept(self, sighting_ids: Iterable[str]) -> dict[str, Kept]:
        ids, state = list(sighting_ids), "revision, stream, lineage, expires_ms"
        retracted = f"SELECT id, {state}, NULL FROM retractions WHERE id IN ({{}})"
        with self._database.snapshot() as db:
            found = [*rows.with_ids(db, f"{state}, {_CROP}", ids), *numbering.select_in(db, retracted, ids)]
        return {row[0]: Kept(Revision(*row[1:4]), *row[4:]) for row in found if row[4] > now_ms()}

    def first_stored_ms(self, sighting_id: str) -> int | None:
        row = self._live("stored_ms", sighting_id)
        return row[0] if row else None

    def begin_run(self, recordings: Sequence[str], stream: str, lineage: str) -> None:
        with self._writes() as writes:
            writes.note_run(recordings, stream, lineage, None)

    def finish_run(
        self, recordings: Sequence[str], stream: str, lineage: str, settings: Mapping[str, str] = {}
    ) -> None:
        with self._writes() as writes:
            writes.note_run(recordings, stream, lineage, settings)
            writes.delete_other_runs(recordings, stream, lineage)

    def run_of(self, recording: str) -> Run | None:
        sql = "SELECT stream, lineage, finished, settings FROM runs WHERE recording = ? AND expires_ms > ?"
        for stream, lineage, finished, settings in self._all(sql, recording, now_ms()):
            return Run(stream, lineage, bool(finished), settings)
        return None

    def of_recordings(self, recordings: Sequence[str]) -> Iterator[Sighting]:
        source = "sightings INDEXED BY by_recording WHERE recording IN (SELECT value FROM json_each(?))"
        return self._sightings(source, json.dumps(list(recordings)))

    def cells(self, first: int, last: int, camera: str | None) -> Mapping[int, int]:
        sql = "SELECT cell, longest_stay_ms FROM {} WHERE cell BETWEEN ? AND ?"
        if camera is None:
            return dict(self._all(sql.format("cells"), first, last))
        sql = sql.format("camera_cells CROSS JOIN cells USING (cell)")
        return dict(self._all(f"{sql} AND camera = ?", first, last, camera))

    def buckets(self, cell: int, first: int, last: int, seen_from_ms: int) -> Sequence[int]:
        sql = "SELECT bucket FROM buckets WHERE cell = ? AND bucket BETWEEN ? AND ? AND last_seen_ms >= ?"
        return [bucket for (bucket,) in self._all(sql, cell, first, last, seen_from_ms)]

    def in_bucket(self, bucket: int, spans: Sequence[Span], search: Search) -> Iterator[Sighting]:
        ranges = [KeyRange(*span, [bucket]) for span in spans]
        sql = f"SELECT {_COLUMNS} FROM json_each(?) CROSS JOIN sightings ON number = value {_OLDEST_FIRST}"
        with self._database.snapshot() as db:
            for entries, _ in list(matches(db, self._kinds, ranges, search, now_ms())):
                with closing(db.execute(sql, (json.dumps(entries["number"].tolist()),))) as found:
                    yield from map(from_row, found)

    def facts(self, ranges: Sequence[KeyRange], search: Search) -> Iterator[Facts]:
        if not ranges:
            return
        with (
            self._database.snapshot() as db,
            closing(matches(db, self._kinds, ranges, search, now_ms())) as batches,
        ):
            for entries, kinds in batches:
                yield Facts(
                    vehicle=entries["vehicle"].copy(),
                    time_ms=entries["time_ms"].copy(),
                    last_seen_ms=entries["last_seen_ms"].copy(),
                    lat=entries["lat"].copy(),
                    lon=entries["lon"].copy(),
                    kind=entries["kind"].astype(np.int64),
                    kinds=kinds,
                    plate_key=self._plate_key,
                )

    def of_plate(self, key: str, search: Search) -> Iterator[Sighting]:
        source = """
            vehicles CROSS JOIN by_vehicle ON by_vehicle.vehicle = vehicles.number
            CROSS JOIN sightings ON sightings.number = by_vehicle.number
            WHERE text = ? AND by_vehicle.time_ms >= ? AND by_vehicle.time_ms < ?"""
        period = search.period
        earliest_ms = ALWAYS.from_ms if period.present else period.from_ms
        return filter(search.admits, self._sightings(source, key, earliest_ms, period.to_ms))

    def plates_like(self, pattern: Pattern) -> Iterator[str]:
        with self._database.connection() as db:
            return iter(vehicles.like(db, pattern))

    def plates_near(self, key: str) -> Iterator[str]:
        candidates = {other for pattern in near_patterns(key) for other in self.plates_like(pattern)}
        return iter(sorted(other for other in candidates if is_near(key, other)))

    @contextmanager
    def _writes(self) -> Iterator[Writes]:
        with self._database.transaction() as db:
            yield Writes(db, self.retention_s)

    def _in_batches(self, write: Callable[[Writes, Sequence[_T]], None], items: Iterable[_T]) -> None:
        for batch in chunks(items, _ROWS_PER_TRANSACTION):
            with self._writes() as writes:
                write(writes, batch)

    def _until_done(self, step: Callable[[Writes, int], bool]) -> None:
        while True:
            with self._writes() as writes:
                if not step(writes, _ROWS_PER_TRANSACTION):
                    return
            time.sleep(_TURN_S)

    def _plate_key(self, vehicle: int) -> str:
        with self._database.connection() as db:
            return vehicles.key_of(db, vehicle)

    def _live(self, columns: str, sighting_id: str) -> Sequence[Any] | None:
        with self._database.connection() as db:
            found = rows.with_ids(db, f"expires_ms, {columns}", [sighting_id])
            return next((row[2:] for row in found if row[1] > now_ms()), None)

    def _all(self, sql: str, *values: object) -> list[Any]:
        with self._database.connection() as db:
            return db.execute(sql, values).fetchall()

    def _sightings(self, source: str, *values: object) -> Iterator[Sighting]:
        sql = f"SELECT {_COLUMNS} FROM {source} AND expires_ms > ? {_OLDEST_FIRST}"
        with self._database.connection() as db, closing(db.execute(sql, (*values, now_ms()))) as found:
            yield from map(from_row, found)
