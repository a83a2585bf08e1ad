"""What the user has said about a set of recordings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from roadmesh.config import Camera

# What --assume can say of files that do not say it themselves, or say it wrongly.
ASSUMPTIONS = {
    "created-at-end": "the creation time marks the end of the clip",
    "created-local": "the creation time is local time written as UTC",
    "gps-local": "the GPS times are local time written as UTC",
    "gps-utc": "the GPS times, which have no offset, are UTC",
    "lat-first": "an SRT's GPS(a,b,c) has the latitude first",
    "lon-first": "an SRT's GPS(a,b,c) has the longitude first",
}


@dataclass(frozen=True)
class PlanOptions:
    camera: str | None = None
    at: tuple[float, float] | None = None
    gps: Path | None = None
    start_ms: int | None = None
    # For times that have no offset.
    zone: tzinfo | None = None
    name_pattern: str | None = None
    bearing_deg: float | None = None
    cameras: Mapping[str, Camera] = field(default_factory=dict)
    # Keys of ASSUMPTIONS.
    assume: frozenset[str] = frozenset()
