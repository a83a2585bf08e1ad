"""Labelled pictures and videos, from a CSV file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from roadmesh.domain.boxes import Box
from roadmesh.domain.errors import InputError
from roadmesh.domain.labels import is_vehicle
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sheets import as_written
from roadmesh.domain.table import parse_number, read_table

MAX_ROWS = 1_000_000
Measure = Literal["boxes", "plates", "vehicles"]

_SIDES = ("x", "y", "width", "height")
_COLUMNS: Mapping[Measure, tuple[str, ...]] = {
    "plates": ("plate",),
    "vehicles": ("vehicles",),
    "boxes": _SIDES,
}
_OPTIONAL = {"plate": (), "vehicles": ("count",), "label": (), "x": (), "y": (), "width": (), "height": ()}
_PICTURES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".avif"}


@dataclass
class Truth:
    """Of one file."""

    boxes: list[Box] = field(default_factory=list)
    ignored: list[Box] = field(default_factory=list)
    """Regions where a detection counts neither for nor against."""
    plates: list[str] = field(default_factory=list)
    """A key for each vehicle."""
    vehicles: int = 0


@dataclass(frozen=True)
class Labels:
    measure: Measure
    files: dict[Path, Truth]

    @property
    def are_pictures(self) -> bool:
        return _is_picture(next(iter(self.files)))


def read_labels(path: Path, folder: Path) -> Labels:
    """The columns say what is measured. A row with nothing but a file says that it has no vehicle."""
    files: dict[Path, Truth] = {}
    measure: Measure = "boxes"
    rows = read_table(path, {"file": ("image", "video")}, _OPTIONAL, one_of=list(_COLUMNS.values()))
    for count, (line, row) in enumerate(rows):
        measure = next(name for name, columns in _COLUMNS.items() if set(columns) <= row.keys())
        file = folder / as_written(row["file"]).replace("\\", "/")
        try:
            if count == MAX_ROWS:
                raise InputError(f"labels may have at most {MAX_ROWS:,} rows")
            if file not in files:
                _check(file, measure, next(iter(files), file))
            _add(files.setdefault(file, Truth()), measure, row)
        except InputError as error:
            raise InputError(f"{path}: line {line}: {error}") from None
    if not any(truth.boxes or truth.plates or truth.vehicles for truth in files.values()):
        raise InputError(f"{path}: no vehicle is labelled, so there is nothing to score")
    return Labels(measure, files)


def _check(file: Path, measure: Measure, first: Path) -> None:
    if not file.is_file():
        raise InputError(f"there is no file {file}; `files` in the grid names the folder that holds them")
    if _is_picture(file) != _is_picture(first):
        raise InputError(f"{file.name} and {first.name} mix pictures and video; evaluate them apart")
    if measure == ("vehicles" if _is_picture(file) else "boxes"):
        raise InputError("pictures are labelled with boxes or plates, and videos with plates or vehicles")


def _add(truth: Truth, measure: Measure, row: Mapping[str, str]) -> None:
    if measure == "plates":
        truth.plates += filter(None, [plate_key(row["plate"])])
    elif measure == "vehicles":
        if (count := parse_number(row["vehicles"] or "0")) < 0 or count % 1:
            raise InputError(f"{row['vehicles']!r} is not a number of vehicles")
        truth.vehicles += int(count)
    elif any(row[name] for name in _SIDES):
        x, y, width, height = (parse_number(row[name]) for name in _SIDES)
        if min(width, height) <= 0:
            raise InputError("a box's width and height must be above 0")
        if row.get("label", "").lower() == "ignore":
            truth.ignored.append((x, y, x + width, y + height))
        elif is_vehicle(row.get("label")):
            truth.boxes.append((x, y, x + width, y + height))


def _is_picture(file: Path) -> bool:
    return file.suffix.lower() in _PICTURES
