"""Numbers for vehicle keys, and the index that finds a plate by any part of it."""

import re
from collections.abc import Iterable
from sqlite3 import Connection

from roadmesh.domain.patterns import Pattern
from roadmesh.store.keys import NO_PLATE
from roadmesh.store.sqlite import numbering

_GRAM_CHARS = 4
_MOST_CANDIDATES = 50_000  # Past this, testing every plate in order is as quick as looking each one up.
_FROM = "BETWEEN :start AND :start || char(1114111)"


def assign(db: Connection, keys: set[str]) -> dict[str, int]:
    """A key with no plate gets the negative of its number."""
    numbers, new = numbering.assign(db, "vehicles", keys)
    entries = [(gram, numbers[key]) for key in new for gram in _grams(key)]
    entries.sort(key=lambda entry: entry[0])
    db.executemany("INSERT INTO grams VALUES (?, ?)", entries)
    return {key: -number if key[0] == NO_PLATE else number for key, number in numbers.items()}


def forget_unseen(db: Connection, vehicles: Iterable[int]) -> None:
    """Those that still have a sighting are kept."""
    for vehicle in vehicles:
        db.execute("DELETE FROM maybe_unseen WHERE vehicle = ?", (vehicle,))
        if not db.execute("SELECT 1 FROM by_vehicle WHERE vehicle = ? LIMIT 1", (vehicle,)).fetchall():
            entries = [(gram, vehicle) for gram in _grams(key_of(db, vehicle))]
            db.executemany("DELETE FROM grams WHERE gram = ? AND vehicle = ?", entries)
            db.execute("DELETE FROM vehicles WHERE number = ?", (abs(vehicle),))


def key_of(db: Connection, vehicle: int) -> str:
    """Empty once it is forgotten."""
    rows = db.execute("SELECT text FROM vehicles WHERE number = ?", (abs(int(vehicle)),)).fetchall()
    return rows[0][0] if rows else ""


def like(db: Connection, pattern: Pattern) -> list[str]:
    """Tests the plates that have the pattern's rarest part, or its beginning."""
    beginning, *_ = runs = re.split(r"[?*]+", pattern.glob + "$")
    sources = [("vehicles", "text", beginning.rstrip("$"))] if beginning else []
    sources += [
        ("grams", "gram", run[start : start + _GRAM_CHARS])
        for run in runs[1:]
        if run != "$"
        for start in range(max(len(run) - _GRAM_CHARS, 0) + 1)
    ]
    fewest, where, rarest = _MOST_CANDIDATES, "text >= '0'", ""
    for table, column, start in sorted(sources, key=lambda source: -len(source[2])):
        sql = f"SELECT count(*) FROM (SELECT 1 FROM {table} WHERE {column} {_FROM} LIMIT :most)"
        [(found,)] = db.execute(sql, {"start": start, "most": fewest})
        if found < fewest:
            fewest, rarest, where = found, start, f"text {_FROM}"
            if table == "grams":
                where = f"number IN (SELECT vehicle FROM grams WHERE gram {_FROM}) AND +text >= '0'"
    sql = f"SELECT text FROM vehicles WHERE {where} AND text GLOB :glob"
    return [key for (key,) in db.execute(sql, {"start": rarest, "glob": pattern.glob})]


def _grams(key: str) -> set[str]:
    """What follows each position, with `$` for the end."""
    if key.startswith(NO_PLATE):
        return set()
    ended = key + "$"
    return {ended[start : start + _GRAM_CHARS] for start in range(len(key))}
