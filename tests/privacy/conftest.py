import pytest

from tests.callers import _caller_ends_with_the_test  # noqa: F401
from tests.privacy.rig import service_on


@pytest.fixture
def service(store, tmp_path):
    return service_on(store, tmp_path)
