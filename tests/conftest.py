import logging
import shutil

import pytest
from hypothesis import settings

from roadmesh.config import Config
from roadmesh.config.cassandra import Cassandra
from roadmesh.config.triton import Triton
from roadmesh.inference.models import Models
from stack import Stack
from stack.scratch import fresh_domain, fresh_keyspace, fresh_name

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _warnings_are_captured(caplog):
    """A library that an earlier test loaded may have silenced the root logger."""
    caplog.set_level("WARNING")


@pytest.fixture
def heard(caplog, monkeypatch):
    """caplog, though a command that an earlier test ran has kept roadmesh's logger to itself."""
    monkeypatch.setattr(logging.getLogger("roadmesh"), "propagate", True)
    return caplog


@pytest.fixture(scope="session")
def default_models():
    return Models(Config())


@pytest.fixture(scope="session")
def private_stack(tmp_path_factory):
    """This run's own components. Start what you use, since another test may have killed it."""
    with Stack(tmp_path_factory.mktemp("stack")) as stack:
        yield stack
    shutil.rmtree(stack.folder)


@pytest.fixture(scope="session")
def started(private_stack):
    """Gives a ready component by its name: that of `make stack` if it is running, so never kill it."""

    def component(name):
        if (shared := Stack().components[name]).running:
            shared.wait()
            return shared
        private_stack.components[name].start()
        return private_stack.components[name]

    return component


@pytest.fixture
def kafka(started):
    with fresh_domain(started("kafka")) as section:
        yield section


@pytest.fixture
def secure_kafka(started):
    """TLS and SCRAM-SHA-512. The same user may log in by PLAIN."""
    with fresh_domain(started("kafka"), secure=True) as section:
        yield section


@pytest.fixture
def cassandra(started):
    with fresh_keyspace(started("cassandra")) as section:
        yield section


@pytest.fixture
def secure_cassandra(private_stack):
    """TLS and a password. It is `private_stack.secure_cassandra`, so a test may kill it."""
    private_stack.secure_cassandra.start()
    return Cassandra(**private_stack.secure_cassandra.settings(), keyspace=fresh_name())


@pytest.fixture
def triton(started):
    return Triton(address=started("triton").address)


@pytest.fixture
def mediamtx(started):
    return started("mediamtx")
