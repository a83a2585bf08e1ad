"""What queries on live sightings give."""

from dataclasses import dataclass, field
from typing import NamedTuple

from roadmesh.watch.observation import Match


class Found(NamedTuple):
    id: str
    """A revision, a replay or another stream may find the same match again, and it then has this id."""
    match: Match


@dataclass(frozen=True, slots=True)
class Outcome:
    found: list[Found] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    """Why queries must be stopped, by key."""
