"""Where sightings are kept: a protocol, the planner, and the implementations."""

from roadmesh.store.opening import open_store
from roadmesh.store.protocol import Run, Store

__all__ = ["Run", "Store", "open_store"]
