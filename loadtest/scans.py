"""The same questions as one SQL scan each: of the embedded store's own table, and of a copy in DuckDB."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from loadtest.city import City
from loadtest.questions import GRID_SIDE, Answer, Answerer
from roadmesh.store.search import Search

_WHERE = """time_ms >= $from_ms AND time_ms < $to_ms
    AND lat BETWEEN $south AND $north AND lon BETWEEN $west AND $east"""
_ROW = f"(lat - $south) / ($north - $south) * {GRID_SIDE}"
_COL = f"(lon - $west) / ($east - $west) * {GRID_SIDE}"


@contextmanager
def sqlite_scan(data: Path) -> Iterator[Answerer]:
    with closing(sqlite3.connect(data / "store.sqlite")) as db:
        db.executescript("PRAGMA cache_size = -32768; PRAGMA temp_store = MEMORY")
        live = f"expires_ms > {time.time_ns() // 1_000_000}"
        yield _answerer(db, f"sightings NOT INDEXED WHERE {_WHERE} AND {live}", "CAST({} AS INTEGER)")


@contextmanager
def duckdb_scan(city: City, folder: Path) -> Iterator[Answerer]:
    """One thread, as the store has. Rows are in time order, so DuckDB skips most outside a period."""
    with duckdb.connect(folder / "copy.duckdb", config={"threads": 1}) as db:
        db.register("city", {name: getattr(city, name) for name in ("time_ms", "lat", "lon", "vehicle")})
        db.execute("CREATE TABLE sightings AS FROM city; CHECKPOINT")
        yield _answerer(db, f"sightings WHERE {_WHERE}", "CAST(floor({}) AS INTEGER)")


def _answerer(db: sqlite3.Connection | duckdb.DuckDBPyConnection, source: str, floor: str) -> Answerer:
    groups = {
        "count": "CAST(vehicle >= 0 AS INTEGER)",
        "congestion": f"{floor.format(_ROW)} * {GRID_SIDE} + {floor.format(_COL)}",
    }

    def answer(query: str, search: Search) -> Answer:
        values = {name: getattr(search.area, name) for name in ("south", "west", "north", "east")}
        values |= {"from_ms": search.period.from_ms, "to_ms": search.period.to_ms}
        pairs = f"SELECT DISTINCT {groups[query]} AS part, vehicle FROM {source}"
        return dict(db.execute(f"SELECT part, count(*) FROM ({pairs}) GROUP BY part", values).fetchall())

    return answer
