"""Sightings from a CSV file."""

import hashlib
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from roadmesh.domain.colors import canonical_color
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.geo import check_position
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.table import parse_number, read_table
from roadmesh.index.dates import DateEvidence, DateOrder, is_bare_date, parse_stamp
from roadmesh.store import Store

MAX_CELL_CHARS = 256

_REQUIRED = {
    "plate": (
        *("license plate", "licence plate", "number plate", "plate number", "plate no", "plate text"),
        *("registration", "vrm", "vehicle", "vehicle id"),
    ),
    "time": ("timestamp", "datetime", "date and time", "time utc", "timestamp utc", "first seen", "date"),
    "lat": ("latitude",),
    "lon": ("longitude", "lng", "long"),
}
_OPTIONAL = {
    "date": (),
    "camera": ("camera id", "camera name", "cam"),
    "label": ("vehicle type", "vehicle class", "type", "class"),
    "color": ("colour", "vehicle color", "vehicle colour"),
}
# All imports are one run, so a row that a second file repeats keeps what the first file said of it.
_STREAM = "import"
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")


@dataclass(frozen=True)
class ImportReport:
    imported: int
    rejected: int
    duplicates: int
    not_vehicles: int


class SightingsFile:
    """Making one reads the file through, so a fault of the whole file shows before anything is stored."""

    def __init__(self, path: Path, zone: tzinfo | None = None, date_order: DateOrder | None = None) -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a file; give a CSV file, not a folder or a pipe")
        self._path = path
        self._zone = zone
        rows = read_table(path, _REQUIRED, _OPTIONAL, reject=lambda line, reason: None)
        dates = DateEvidence()
        for _, cells in rows:
            dates.add(_stamp(cells))
        try:
            self._date_order = date_order or dates.order()
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        with path.open("rb") as file:
            self._recording = digest(_STREAM, hashlib.file_digest(file, "sha256").hexdigest())
        self._source = path.name.encode(errors="replace").decode()

    def import_into(self, store: Store, reject: Callable[[int, str], None]) -> ImportReport:
        """`reject` is given each bad row's line and the reason."""
        tally: Counter[str] = Counter()

        def rejected(line: int, reason: str) -> None:
            tally["rejected"] += 1
            reject(line, reason)

        def sightings(repeats: _Repeats) -> Iterator[Sighting]:
            for line, cells in read_table(self._path, _REQUIRED, _OPTIONAL, rejected):
                if not is_vehicle(cells.get("label")):
                    tally["not vehicles"] += 1
                    continue
                try:
                    sighting = self._sighting(cells, repeats)
                except InputError as error:
                    rejected(line, str(error))
                else:
                    tally["sound"] += 1
                    yield sighting

        with closing(_Repeats()) as repeats:
            imported = store.put(sightings(repeats))
        return ImportReport(imported, tally["rejected"], tally["sound"] - imported, tally["not vehicles"])

    def _sighting(self, cells: Mapping[str, str], repeats: "_Repeats") -> Sighting:
        for name, cell in cells.items():
            if len(cell) > MAX_CELL_CHARS:
                raise InputError(f"{name} is longer than {MAX_CELL_CHARS} characters")
            if not cell and name in ("time", "lat", "lon"):
                raise InputError(f"{name} is empty")
        stamp = _stamp(cells)
        if cells["time"] == cells.get("date") and is_bare_date(stamp):
            raise InputError(f"{stamp!r} has no time of day; name the column that has it 'time'")
        time_ms = parse_stamp(stamp, self._zone, self._date_order)
        lat, lon = check_position(_degrees(cells, "lat", "NS"), _degrees(cells, "lon", "EW"))
        key, camera, color = plate_key(cells["plate"]), cells.get("camera") or None, cells.get("color")
        identity = digest(_STREAM, key, time_ms, lat, lon, camera)
        if not key:
            # Numbered among its equals, not by its line, so a sorted or extended copy adds only what is new.
            identity = digest(identity, repeats.number(identity))
        return Sighting(
            id=identity,
            track=identity,
            plate=cells["plate"] if key else None,
            confidence=None,
            time_ms=time_ms,
            last_seen_ms=time_ms,
            lat=lat,
            lon=lon,
            camera=camera,
            label=cells.get("label", "").lower() or None,
            color=canonical_color(color) or color.lower() if color else None,
            stream=_STREAM,
            recording=self._recording,
            source=self._source,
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


def _stamp(cells: Mapping[str, str]) -> str:
    text = cells["time"]
    if "date" in cells and _TIME_OF_DAY.match(text):
        text = f"{cells['date']} {text}"
    return " ".join(text.split())


def _degrees(cells: Mapping[str, str], name: str, hemispheres: str) -> float:
    """Reads -33.9, or 33.9° S."""
    text, sign = cells[name].upper(), 1
    if text[0].isdigit() and text[-1] in hemispheres:
        text, sign = text[:-1], 1 if text[-1] == hemispheres[0] else -1
    try:
        return sign * parse_number(text.rstrip("° ")) + 0.0  # Adding 0.0 makes -0.0 the same place as 0.0.
    except InputError:
        raise InputError(f"{name} {cells[name]!r} is not in decimal degrees") from None
