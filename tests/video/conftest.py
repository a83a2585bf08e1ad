import pytest

from roadmesh.access.caller import caller
from roadmesh.config import Config
from roadmesh.store import open_store
from tests.video.rig import Site, numbered


@pytest.fixture(autouse=True)
def _caller_ends_with_the_test():
    token = caller.set(None)
    yield
    caller.reset(token)


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    return numbered(tmp_path_factory.mktemp("film") / "gate.mp4")


@pytest.fixture
def site(tmp_path):
    with open_store(Config(data=tmp_path / "data")) as store:
        yield Site(store, tmp_path)
