"""The questions bound to a store, so that a caller can hold either this or `RemoteQueries`."""

from functools import partial

from roadmesh.query import queries
from roadmesh.store import Store


class LocalQueries:
    def __init__(self, store: Store) -> None:
        self.sightings = partial(queries.sightings, store)
        self.trajectory = partial(queries.trajectory, store)
        self.count = partial(queries.count, store)
        self.congestion = partial(queries.congestion, store)
