"""The `roadmesh` command."""
