"""A sighting as a row of values. Their order is part of the stored format."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from roadmesh.domain.sighting import Sighting

FIELDS = (
    *("id", "track", "plate", "confidence", "time_ms", "last_seen_ms", "lat", "lon", "camera", "label"),
    *("color", "direction", "heading", "mobile", "revision", "final", "stream", "lineage", "recording"),
    *("source", "offset_ms", "amended", "corrected", "original"),
)

to_row = attrgetter(*FIELDS)


def from_row(row: Sequence[Any]) -> Sighting:
    """The last two may be left out where they are empty."""
    values = dict(zip(FIELDS, row, strict=len(row) != len(FIELDS) - 2))
    values["mobile"], values["final"] = bool(values["mobile"]), bool(values["final"])
    return Sighting(**values)
