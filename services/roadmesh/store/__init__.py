"""Where sightings are kept: a protocol, the planner, and the implementations."""

from roadmesh.store.protocol import Run, Store

__all__ = ["Run", "Store"]
