"""Sightings from a CSV file."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from pathlib import Path

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_position
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.points import parse_degrees
from roadmesh.domain.table import read_table
from roadmesh.index.dates import DateEvidence, DateOrder, is_bare_date, parse_stamp
from roadmesh.index.rows import MAX_CELL_CHARS, Row, Source, Stored, store_rows
from roadmesh.store import Store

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
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        self._source = Source(path.name.encode(errors="replace").decode(), sha256)

    def import_into(self, store: Store, reject: Callable[[int, str], None]) -> ImportReport:
        """`reject` is given each bad row's line and the reason."""
        return self.import_with(partial(store_rows, store), reject)

    def import_with(
        self, save: Callable[[Iterable[Row], Source], Stored], reject: Callable[[int, str], None]
    ) -> ImportReport:
        tally: Counter[str] = Counter()

        def rejected(line: int, reason: str) -> None:
            tally["rejected"] += 1
            reject(line, reason)

        def rows() -> Iterator[Row]:
            for line, cells in read_table(self._path, _REQUIRED, _OPTIONAL, rejected):
                if not is_vehicle(cells.get("label")):
                    tally["not vehicles"] += 1
                    continue
                try:
                    row = self._row(cells)
                except InputError as error:
                    rejected(line, str(error))
                else:
                    yield row

        stored = save(rows(), self._source)
        return ImportReport(stored.imported, tally["rejected"], stored.duplicates, tally["not vehicles"])

    def _row(self, cells: Mapping[str, str]) -> Row:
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
        camera, label, color = (cells.get(name, "") for name in ("camera", "label", "color"))
        return Row(cells["plate"], time_ms, lat, lon, camera, label, color)


def _stamp(cells: Mapping[str, str]) -> str:
    text = cells["time"]
    if "date" in cells and _TIME_OF_DAY.match(text):
        text = f"{cells['date']} {text}"
    return " ".join(text.split())


def _degrees(cells: Mapping[str, str], name: str, hemispheres: str) -> float:
    try:
        return parse_degrees(cells[name], hemispheres)
    except InputError as error:
        raise InputError(f"{name} {error}") from None
