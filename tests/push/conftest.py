import logging

import pytest

from tests.ingest.live.rig import Ingest


@pytest.fixture
def ingest(tmp_path):
    with Ingest(tmp_path / "server") as ingest:
        yield ingest


@pytest.fixture
def log(heard):
    heard.set_level(logging.INFO)
    return heard
