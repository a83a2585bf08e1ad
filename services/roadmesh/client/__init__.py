"""A typed client of a running mesh. docs/api.md describes it."""

from roadmesh.client.alerts import Alert, AlertObject, Hit, StandingQuery, Subscription
from roadmesh.client.client import Client
from roadmesh.client.pipelines import PipelineResult, PipelineSubscription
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
    "Alert",
    "AlertObject",
    "Area",
    "Camera",
    "Cell",
    "Client",
    "Count",
    "Coverage",
    "Detection",
    "Gap",
    "Hit",
    "Imported",
    "InputError",
    "Match",
    "PipelineResult",
    "PipelineSubscription",
    "Plate",
    "Results",
    "Row",
    "Sighting",
    "StandingQuery",
    "Status",
    "Subscription",
    "UnavailableError",
]
