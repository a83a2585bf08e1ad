import pytest

from roadmesh.config.storage import Storage
from roadmesh.storage import Blobs
from stack import Stack
from stack.scratch import fresh_name


@pytest.fixture(scope="session", autouse=True)
def _warming_up(private_stack):
    """SeaweedFS idles before it takes a write, so tests of folders run meanwhile."""
    if not Stack().seaweedfs.running:
        private_stack.seaweedfs.launch()


@pytest.fixture(scope="session")
def seaweedfs(started):
    return started("seaweedfs")


@pytest.fixture(scope="session", params=["folder", "bucket"])
def kind(request):
    return request.param


@pytest.fixture
def storage(kind, tmp_path, request):
    if kind == "folder":
        yield Storage(url=str(tmp_path / "shared"))
        return
    section = Storage(**request.getfixturevalue("seaweedfs").settings(fresh_name()))
    yield section
    Blobs(section).delete(dict(Blobs(section).list()))


@pytest.fixture
def blobs(storage):
    return Blobs(storage)
