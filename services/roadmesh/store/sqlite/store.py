"""The Store protocol on SQLite."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, Self

from roadmesh.domain.geohash import Span
from roadmesh.domain.sighting import Sighting
from roadmesh.store.protocol import Count, KeyRange, Run
from roadmesh.store.rows import from_row
from roadmesh.store.search import Search
from roadmesh.store.sqlite import writes
from roadmesh.store.sqlite.database import Database
from roadmesh.store.sqlite.schema import COLUMNS, HAS_PLATE, LAYOUT
from roadmesh.store.sqlite.shelves import SqliteShelves

_ROWS_PER_TRANSACTION = 10_000  # Other writers get their turn between transactions.
_OLDEST_FIRST = "ORDER BY time_ms, sightings.id"
# CROSS JOIN fixes the order of the loops, and LIMIT has each range unpacked once, not once for each bucket.
_IN_RANGES = """
    (
        SELECT json_extract(value, '$[0]') AS low, json_extract(value, '$[1]') AS high,
            json_extract(value, '$[2]') AS hours
        FROM json_each(:ranges) LIMIT -1
    )
    CROSS JOIN json_each(hours) AS hour
    CROSS JOIN sightings INDEXED BY by_cell ON bucket = hour.value AND geohash BETWEEN low AND high"""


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
        remaining, new = iter(sightings), 0
        while batch := list(islice(remaining, _ROWS_PER_TRANSACTION)):
            with self._database.transaction() as db:
                new += writes.put(db, batch, crops)
        return new

    def retract(self, sightings: Iterable[Sighting]) -> None:
        if batch := list(sightings):
            with self._database.transaction() as db:
                writes.retract(db, batch)

    def expire(self) -> None:
        self.shelves.expire()

    def crop(self, sighting_id: str) -> bytes | None:
        rows = self._all("SELECT jpeg FROM crops WHERE id = ?", sighting_id)
        return rows[0][0] if rows else None

    def first_stored_ms(self, sighting_id: str) -> int | None:
        rows = self._all("SELECT stored_ms FROM sightings WHERE id = ?", sighting_id)
        return rows[0][0] if rows else None

    def begin_run(self, recordings: Sequence[str], stream: str, lineage: str) -> None:
        with self._database.transaction() as db:
            writes.note_run(db, recordings, stream, lineage, finished=False, settings={})

    def finish_run(
        self, recordings: Sequence[str], stream: str, lineage: str, settings: Mapping[str, str] = {}
    ) -> None:
        with self._database.transaction() as db:
            writes.note_run(db, recordings, stream, lineage, finished=True, settings=settings)
            writes.delete_other_runs(db, recordings, stream, lineage)

    def run_of(self, recording: str) -> Run | None:
        rows = self._all(
            "SELECT stream, lineage, finished, settings FROM runs WHERE recording = ?", recording
        )
        return next(
            (Run(stream, lineage, bool(done), settings) for stream, lineage, done, settings in rows), None
        )

    def of_recordings(self, recordings: Sequence[str]) -> Iterator[Sighting]:
        sql = f"SELECT {COLUMNS} FROM sightings WHERE recording IN (SELECT value FROM json_each(:recordings))"
        return map(from_row, self._stream(f"{sql} {_OLDEST_FIRST}", recordings=json.dumps(list(recordings))))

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
        sql = f"SELECT {COLUMNS} FROM {_IN_RANGES} WHERE {_condition(search)} {_OLDEST_FIRST}"
        return map(from_row, self._stream(sql, ranges=json.dumps(ranges), **_values(search)))

    def count(self, ranges: Sequence[KeyRange], search: Search) -> Count:
        vehicles = f"SELECT DISTINCT vehicle FROM {_IN_RANGES} WHERE {_condition(search)}"
        sql = f"SELECT count(*), total({HAS_PLATE}) FROM ({vehicles})"
        [(total, identified)] = self._stream(sql, ranges=json.dumps(ranges), **_values(search))
        return Count(int(identified), total - int(identified))

    def positions(self, ranges: Sequence[KeyRange], search: Search) -> Iterator[tuple[str, float, float]]:
        sql = f"SELECT vehicle, lat, lon FROM {_IN_RANGES} WHERE {_condition(search)} ORDER BY vehicle"
        return self._stream(sql, ranges=json.dumps(ranges), **_values(search))

    def of_plate(self, key: str, search: Search) -> Iterator[Sighting]:
        sql = f"""
            SELECT {COLUMNS} FROM sightings INDEXED BY by_plate
            WHERE vehicle = :key AND {HAS_PLATE} AND {_condition(search)} {_OLDEST_FIRST}"""
        return map(from_row, self._stream(sql, key=key, **_values(search)))

    def _all(self, sql: str, *values: object) -> list[Any]:
        with self._database.connection() as db:
            return db.execute(sql, values).fetchall()

    def _stream(self, sql: str, **values: object) -> Iterator[Any]:
        with self._database.connection() as db, closing(db.execute(sql, values)) as rows:
            yield from rows


def _condition(search: Search) -> str:
    """The exact test, which drops what a key range holds beyond the search's edges."""
    start = "last_seen_ms" if search.period.present else "time_ms"
    joint = "AND" if search.area.west <= search.area.east else "OR"
    return (
        f"{start} >= :from_ms AND time_ms < :to_ms AND lat BETWEEN :south AND :north "
        f"AND (lon >= :west {joint} lon <= :east)"
        + ("" if search.camera is None else " AND camera = :camera")
    )


def _values(search: Search) -> dict[str, object]:
    area, period = search.area, search.period
    edges = {"south": area.south, "west": area.west, "north": area.north, "east": area.east}
    return {"from_ms": period.from_ms, "to_ms": period.to_ms, "camera": search.camera, **edges}
