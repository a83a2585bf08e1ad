"""Import this fixture where tests act as a user, so that the next test does not."""

import pytest

from roadmesh.access.caller import caller


@pytest.fixture(autouse=True)
def _caller_ends_with_the_test():
    token = caller.set(None)
    yield
    caller.reset(token)
