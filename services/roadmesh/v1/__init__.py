"""Generated from protos/roadmesh/v1 by `make protos`."""
