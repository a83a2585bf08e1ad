"""The embedded store: one SQLite file in the data folder."""

from roadmesh.store.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
