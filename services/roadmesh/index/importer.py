"""Sightings from a CSV file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from roadmesh.domain.dates import DateEvidence, DateOrder, is_bare_date, parse_stamp
from roadmesh.domain.errors import InputError
from roadmesh.domain.files import sha256_of
from roadmesh.domain.geo import check_position
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.points import find_point, parse_degrees
from roadmesh.domain.sheets import as_written
from roadmesh.domain.table import read_table
from roadmesh.index.columns import OPTIONAL, REQUIRED, plate_of, score_of, word_of
from roadmesh.index.rows import MAX_CELL_CHARS, Row, Source, Stored

_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_POSITIONS = (("lat", "lon"), ("point",), ("camera",))

Reject = Callable[[int, str], None]
"""It is given each bad row's line and the reason."""


@dataclass(frozen=True)
class ImportReport:
    imported: int
    rejected: int
    duplicates: int
    not_vehicles: int


@dataclass(frozen=True)
class Reading:
    """What the user says of a file."""

    zone: tzinfo | None = None
    date_order: DateOrder | None = None
    headings: Mapping[str, str] = field(default_factory=dict)
    camera: str = ""
    """For rows that name none."""
    at: tuple[float, float] | None = None
    """For rows that have no position."""
    camera_position: Callable[[str], tuple[float, float] | None] = lambda _: None


class SightingsFile:
    """Making one reads the file through, so a fault of the whole file shows before anything is stored."""

    def __init__(self, path: Path, reading: Reading) -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a file; give a CSV file, not a folder or a pipe")
        self._path = path
        self._reading = reading
        self._full_score = 1
        dates = DateEvidence()
        for _, cells in self._cells(reject=lambda line, reason: None):
            if ("lat" in cells) != ("lon" in cells):
                raise InputError(f"{path}: no column for {'lon' if 'lat' in cells else 'lat'}")
            dates.add(_stamp(cells, "time"))
            if (score_of(cells) or 0) > 1:
                self._full_score = 100
        try:
            self._date_order = reading.date_order or dates.order()
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self.source = Source(path.name.encode(errors="replace").decode(), sha256_of(path))

    def import_with(self, save: Callable[[Iterable[Row], Source], Stored], reject: Reject) -> ImportReport:
        tally: Counter[str] = Counter()

        def rejected(line: int, reason: str) -> None:
            tally["rejected"] += 1
            reject(line, reason)

        def rows() -> Iterator[Row]:
            for line, cells in self._cells(rejected):
                if not is_vehicle(word_of(cells, "label")):
                    tally["not vehicles"] += 1
                    continue
                try:
                    row = self._row(cells)
                except InputError as error:
                    rejected(line, str(error))
                else:
                    yield row

        stored = save(rows(), self.source)
        return ImportReport(stored.imported, tally["rejected"], stored.duplicates, tally["not vehicles"])

    def _cells(self, reject: Reject) -> Iterator[tuple[int, dict[str, str]]]:
        reading = self._reading
        positions = ((),) if reading.at or reading.camera else _POSITIONS
        for line, cells in read_table(self._path, REQUIRED, OPTIONAL, reject, positions, reading.headings):
            if cells["time"] or not cells.get("gap"):  # An export's notes of what it could not see.
                yield line, cells

    def _row(self, cells: Mapping[str, str]) -> Row:
        texts = {
            "plate": as_written(plate_of(cells)),
            "camera": as_written(cells.get("camera", "")) or self._reading.camera,
            "label": as_written(word_of(cells, "label")),
            "color": as_written(word_of(cells, "color")),
        }
        for name, cell in {**cells, **texts}.items():
            if name not in ("vehicle", "point") and len(cell) > MAX_CELL_CHARS:
                raise InputError(f"{name} is longer than {MAX_CELL_CHARS} characters")
        if not cells["time"]:
            raise InputError("time is empty")
        if cells["time"] == cells.get("date") and is_bare_date(stamp := _stamp(cells, "time")):
            raise InputError(f"{stamp!r} has no time of day; give its column with --column time=HEADING")
        time_ms = self._time(cells, "time")
        last_seen_ms = self._time(cells, "last_seen") if cells.get("last_seen") else None
        if last_seen_ms is not None and last_seen_ms < time_ms:
            raise InputError(f"it was last seen ({cells['last_seen']}) before it was first seen")
        lat, lon = self._position(cells, texts["camera"])
        score = score_of(cells)
        confidence = None if score is None else score / self._full_score
        return Row(
            time_ms=time_ms, last_seen_ms=last_seen_ms, lat=lat, lon=lon, confidence=confidence, **texts
        )

    def _time(self, cells: Mapping[str, str], name: str) -> int:
        return parse_stamp(_stamp(cells, name), self._reading.zone, self._date_order)

    def _position(self, cells: Mapping[str, str], camera: str) -> tuple[float, float]:
        if cells.get("lat") or cells.get("lon"):
            return check_position(_degrees(cells, "lat", "NS"), _degrees(cells, "lon", "EW"))
        reading = self._reading
        if found := find_point(cells.get("point", "")) or reading.at or reading.camera_position(camera):
            return found
        cause = "lat is empty" if "lat" in cells else "it has no position"
        advice = f"camera {camera!r} has none; register it with one, or " if camera else ""
        raise InputError(f"{cause}; {advice}give --at LAT,LON")


def _stamp(cells: Mapping[str, str], name: str) -> str:
    text = cells[name]
    if "date" in cells and _TIME_OF_DAY.match(text):
        text = f"{cells['date']} {text}"
    return " ".join(text.split())


def _degrees(cells: Mapping[str, str], name: str, hemispheres: str) -> float:
    if not cells[name]:
        raise InputError(f"{name} is empty")
    try:
        return parse_degrees(cells[name], hemispheres)
    except InputError as error:
        raise InputError(f"{name} {error}") from None
