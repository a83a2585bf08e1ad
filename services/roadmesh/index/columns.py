"""The headings and cells that other plate readers write."""

import re
from collections.abc import Mapping

from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import PLATE_HEADINGS
from roadmesh.domain.table import parse_number

REQUIRED = {
    "plate": (*PLATE_HEADINGS, "vehicle", "vehicle id"),
    "time": (
        *("timestamp", "datetime", "date and time", "time utc", "timestamp utc", "first seen"),
        *("capture time", "captured at", "capture date time", "read time", "read timestamp", "event time"),
        *("entry time", "red timestamp", "epoch start", "epoch time start", "epoch time", "date"),
    ),
}
OPTIONAL = {
    "lat": ("latitude", "gps latitude", "gps lat", "camera latitude"),
    "lon": ("longitude", "lng", "long", "gps longitude", "gps lon", "camera longitude"),
    "point": ("coordinates", "gps", "lat lon", "lat long", "geometry", "position", "location 1", "location"),
    "date": ("capture date", "read date"),
    "last_seen": ("exit time", "epoch end", "epoch time end"),
    "camera": ("camera id", "camera name", "cam", "camera no", "device name"),
    "label": ("vehicle type", "vehicle class", "vehicle body type", "body type", "type", "class"),
    "color": ("colour", "vehicle color", "vehicle colour"),
    "confidence": ("plate confidence", "best confidence", "plate score", "score"),
    "vehicle": (),
    "gap": (),
}
NAMES = [name for name in (*REQUIRED, *OPTIONAL) if name not in ("vehicle", "gap")]

# Not NULL, NONE or NA, which are on real cars.
_UNREAD = re.compile(
    r"no[ _-]?(plate|read|licen[sc]e)|not[ _]read|unknown|unread(able)?|n/a|无车牌", re.IGNORECASE
)
_FIRST_GUESS = re.compile(r"""['"](?:type|color)['"]:\s*['"]([^'"]*)""")


def plate_of(cells: Mapping[str, str]) -> str:
    return "" if _UNREAD.fullmatch(cells["plate"]) else cells["plate"]


def word_of(cells: Mapping[str, str], name: str) -> str:
    """A type or colour. Plate Recognizer writes its guesses as a list or dict, the best first."""
    cell = cells.get(name, "")
    if name == "label" and cells.get("vehicle", "").startswith("{"):
        cell = cells["vehicle"]
    if cell[:1] in ("[", "{"):
        cell = guess[1] if (guess := _FIRST_GUESS.search(cell)) else ""
    return "" if cell.lower() == "unknown" else cell


def score_of(cells: Mapping[str, str]) -> float | None:
    """On the file's own scale. None for a word such as `high`."""
    try:
        score = parse_number(cell.rstrip("%")) if (cell := cells.get("confidence")) else None
    except InputError:
        return None
    return score if score is not None and 0 <= score <= 100 else None
