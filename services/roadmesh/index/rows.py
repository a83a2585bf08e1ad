"""Imported rows, from a file or from a call, and how they become sightings."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from roadmesh.domain.colors import canonical_color
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.store import Store
from roadmesh.store.coverage import ImportCoverage
from roadmesh.store.rules import check_not_removed

MAX_CELL_CHARS = 256

# All imports are one run, so a row that a second file repeats keeps what the first file said of it.
_STREAM = "import"


class Row(NamedTuple):
    """Checked, with empty text for what is unknown."""

    plate: str
    time_ms: int
    lat: float
    lon: float
    camera: str
    label: str
    color: str
    last_seen_ms: int | None = None
    confidence: float | None = None


class Source(NamedTuple):
    name: str
    sha256: str
    private: bool = False

    @property
    def recording(self) -> str:
        return digest(_STREAM, self.sha256)


@dataclass(frozen=True)
class Stored:
    imported: int
    duplicates: int
    not_vehicles: int


def store_rows(
    store: Store,
    rows: Iterable[Row],
    source: Source,
    counts_only: Callable[[str | None], bool] = lambda _: False,
) -> Stored:
    tally: Counter[bool] = Counter()
    recording = source.recording
    check_not_removed(store.shelves, recording)
    seen = ImportCoverage(recording, source.name)

    def sightings(repeats: _Repeats) -> Iterator[Sighting]:
        for row in rows:
            tally[vehicle := is_vehicle(row.label)] += 1
            if vehicle:
                # Before its id is made, which is a hash of the plate.
                kept = row._replace(plate="") if counts_only(row.camera or None) else row
                seen.add(sighting := _sighting(kept, repeats, recording, source))
                yield sighting

    with closing(_Repeats()) as repeats:
        imported = store.put(sightings(repeats))
    seen.save(store)
    return Stored(imported, tally[True] - imported, tally[False])


def _sighting(row: Row, repeats: "_Repeats", recording: str, source: Source) -> Sighting:
    lat, lon = row.lat + 0.0, row.lon + 0.0  # Adding 0.0 makes -0.0 the same place as 0.0.
    key, camera = plate_key(row.plate), row.camera or None
    identity = digest(_STREAM, key, row.time_ms, lat, lon, camera)
    if source.private:
        # Or a case's rows would hide the town's that repeat them, and `duplicates` would give them away.
        identity = digest(identity, recording)
    if not key:
        # Numbered among its equals, not by its line, so a sorted or extended copy adds only what is new.
        identity = digest(identity, repeats.number(identity))
    return Sighting(
        id=identity,
        track=identity,
        plate=row.plate if key else None,
        confidence=row.confidence if key else None,
        time_ms=row.time_ms,
        last_seen_ms=row.time_ms if row.last_seen_ms is None else row.last_seen_ms,
        lat=lat,
        lon=lon,
        camera=camera,
        label=row.label.lower() or None,
        color=canonical_color(row.color) or row.color.lower() if row.color else None,
        stream=_STREAM,
        recording=recording,
        source=source.name,
    )


class _Repeats:
    """Counts keys in a temporary database, because a file may have more of them than memory holds."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")

    def number(self, key: str) -> int:
        """1 the first time that it is given this key, then 2, and so on."""
        try:
            self._db.execute(
                "INSERT INTO seen VALUES (?, 1) ON CONFLICT (key) DO UPDATE SET times = times + 1", (key,)
            )
        except sqlite3.OperationalError as error:
            raise UnavailableError(f"the folder for temporary files: {error}") from None
        return int(self._db.execute("SELECT times FROM seen WHERE key = ?", (key,)).fetchone()[0])

    def close(self) -> None:
        self._db.close()
