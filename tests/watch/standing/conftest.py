import pytest

from tests.watch.rig import WatchSite


@pytest.fixture
def site(tmp_path):
    with WatchSite(tmp_path) as running:
        yield running
