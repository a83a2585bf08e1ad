import pytest

from roadmesh.access.caller import caller
from tests.feedback.rig import feedback_on


@pytest.fixture(autouse=True)
def _caller_ends_with_the_test():
    token = caller.set(None)
    yield
    caller.reset(token)


@pytest.fixture
def service(store, tmp_path):
    return feedback_on(store, tmp_path)
