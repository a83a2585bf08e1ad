"""Every implementation of the store, and sightings to put in it."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from roadmesh.domain.sighting import Sighting
from roadmesh.store.sqlite import SqliteStore

HOUR_MS = 3_600_000


@contextmanager
def sqlite_store():
    with tempfile.TemporaryDirectory() as folder, SqliteStore(Path(folder)) as store:
        yield store


each_store = pytest.mark.parametrize("new_store", [sqlite_store])
"""Gives a test `new_store`, which opens an empty store as a context manager."""


def sighting(id="a", **fields):
    time_ms = fields.setdefault("time_ms", 1_000)
    usual = {"track": f"track-{id}", "plate": "AB 123", "confidence": 0.5, "last_seen_ms": time_ms}
    usual |= {"lat": 51.5, "lon": -0.12, "camera": "gate", "stream": "s", "lineage": "l", "recording": "r"}
    return Sighting(id=id, **usual | fields)
