"""Where sightings are kept: a protocol, the planner, and the implementations."""
