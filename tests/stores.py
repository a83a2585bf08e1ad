"""Every implementation of the store, and sightings to put in it."""

import pytest

from roadmesh.domain.sighting import Sighting

HOUR_MS = 3_600_000
STORE_FIXTURES = ["tests.store.fixtures"]
"""For the `pytest_plugins` of a module that uses `each_store`, so that all of them share one keyspace."""

each_store = pytest.mark.parametrize("new_store", ["sqlite", "cassandra"], indirect=True)
"""Gives a test `store`, which is empty, and `new_store`, which opens an empty one as a context manager."""


def sighting(id="a", **fields):
    time_ms = fields.setdefault("time_ms", 1_000)
    usual = {"track": f"track-{id}", "plate": "AB 123", "confidence": 0.5, "last_seen_ms": time_ms}
    usual |= {"lat": 51.5, "lon": -0.12, "camera": "gate", "stream": "s", "lineage": "l", "recording": "r"}
    return Sighting(id=id, **usual | fields)
