import numpy as np
import pytest

from roadmesh.config import Config
from roadmesh.query import columns
from roadmesh.store import open_store
from roadmesh.store.keys import BUCKET_MS


@pytest.fixture
def small_batches(monkeypatch):
    """Each hour is a batch, so whatever one batch must hand on to the next is put to use."""
    begin = columns.Reading.__init__

    def by_hour(batches):
        for facts in batches:
            hours = facts.time_ms // BUCKET_MS
            for hour in np.unique(hours):
                yield facts._replace(**{f: getattr(facts, f)[hours == hour] for f in columns.Rows._fields})

    def begin_by_hour(reading, *arguments):
        begin(reading, *arguments)
        reading._facts = by_hour(reading._facts)

    monkeypatch.setattr(columns.Reading, "__init__", begin_by_hour)
    monkeypatch.setattr(columns, "BATCH_ROWS", 1)


@pytest.fixture
def embedded(tmp_path):
    """For rules that no store has a part in."""
    with open_store(Config(data=tmp_path)) as store:
        yield store
