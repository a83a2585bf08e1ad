"""A typed client of a running mesh. docs/api.md describes it."""

from roadmesh.client.client import Client
from roadmesh.client.results import Results
from roadmesh.client.values import (
    Camera,
    Cell,
    Count,
    Coverage,
    Detection,
    Gap,
    Imported,
    Match,
    Plate,
    Row,
    Sighting,
    Status,
)
from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError, UnavailableError

__all__ = [
    "Area",
    "Camera",
    "Cell",
    "Client",
    "Count",
    "Coverage",
    "Detection",
    "Gap",
    "Imported",
    "InputError",
    "Match",
    "Plate",
    "Results",
    "Row",
    "Sighting",
    "Status",
    "UnavailableError",
]
