"""The cluster's store. docs/cassandra.md describes its tables, and why its writes can be interrupted."""

from roadmesh.store.cassandra.store import CassandraStore

__all__ = ["CassandraStore"]
