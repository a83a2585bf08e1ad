"""The inputs of `roadmesh watch`."""
