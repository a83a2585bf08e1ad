"""What the user has said about a set of recordings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from roadmesh.config import Camera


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
