import pytest

from roadmesh.config import Config
from roadmesh.query import columns
from roadmesh.store import open_store


@pytest.fixture
def small_batches(monkeypatch):
    """Each hour is a batch, so whatever one batch must hand on to the next is put to use."""
    monkeypatch.setattr(columns, "BATCH_ROWS", 1)


@pytest.fixture
def embedded(tmp_path):
    """For rules that no store has a part in."""
    with open_store(Config(data=tmp_path)) as store:
        yield store
