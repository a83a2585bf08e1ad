import logging

import pytest

from roadmesh.ingest.spool import Spool
from tests.ingest.live.rig import PLENTY


@pytest.fixture
def spool(tmp_path):
    with Spool(tmp_path, PLENTY) as spool:
        yield spool


@pytest.fixture
def log(heard):
    heard.set_level(logging.DEBUG)
    return heard
