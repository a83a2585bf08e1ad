import pytest

from roadmesh.config import Config
from roadmesh.store import open_store
from tests.callers import _caller_ends_with_the_test  # noqa: F401
from tests.video.rig import Site, numbered


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    return numbered(tmp_path_factory.mktemp("film") / "gate.mp4")


@pytest.fixture
def site(tmp_path):
    with open_store(Config(data=tmp_path / "data")) as store:
        yield Site(store, tmp_path)
