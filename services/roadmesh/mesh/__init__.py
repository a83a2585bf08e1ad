"""The services wired together, as `roadmesh serve` runs them."""
