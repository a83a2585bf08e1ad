import pytest
from hypothesis import settings

from roadmesh.config import Config
from roadmesh.inference.models import Models

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def default_models():
    return Models(Config())
