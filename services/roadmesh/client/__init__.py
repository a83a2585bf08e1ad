"""A typed client of a running mesh. docs/api.md describes it."""

from roadmesh.client.client import Client
from roadmesh.client.values import Camera, Cell, Count, Detection, Imported, Plate, Row, Sighting, Status
from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError, UnavailableError

__all__ = [
    "Area",
    "Camera",
    "Cell",
    "Client",
    "Count",
    "Detection",
    "Imported",
    "InputError",
    "Plate",
    "Row",
    "Sighting",
    "Status",
    "UnavailableError",
]
