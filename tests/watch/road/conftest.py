import pytest

from roadmesh.config import Config
from roadmesh.store import open_store
from tests.watch.road.street import Street


@pytest.fixture
def street(tmp_path):
    config = Config(data=tmp_path / "data")
    with open_store(config) as store:
        yield Street(config, store)
