"""The real test data. It is read in place, and is no part of this repository."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

from roadmesh.domain.errors import InputError

SHARED_DATA = Path(os.environ.get("ROADMESH_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")


@dataclass(frozen=True)
class Photo:
    """One of the OpenALPR benchmark's photographs, as labelled by that project's contributors."""

    path: Path
    region: str
    plate: str
    box: tuple[int, ...]
    """xywh."""


def labels(folder: str) -> list[dict[str, str]]:
    path = SHARED_DATA / folder / "labels.csv"
    if not path.exists():
        raise InputError(f"{path} is missing; set ROADMESH_TEST_DATA as docs/development.md describes")
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def photos() -> list[Photo]:
    return [
        Photo(
            SHARED_DATA / "plates" / row["file"],
            row["region"],
            row["plate"],
            tuple(int(row[name]) for name in ("x", "y", "width", "height")),
        )
        for row in labels("plates")
    ]
