import pytest

from tests.callers import _caller_ends_with_the_test  # noqa: F401
from tests.feedback.rig import feedback_on


@pytest.fixture
def service(store, tmp_path):
    return feedback_on(store, tmp_path)
