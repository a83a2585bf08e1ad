import logging

import pytest

from tests.ingest.live.rig import Ingest


@pytest.fixture
def ingest(tmp_path):
    with Ingest(tmp_path / "server") as ingest:
        yield ingest


@pytest.fixture
def log(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("roadmesh"), "propagate", True)
    caplog.set_level(logging.INFO)
    return caplog
