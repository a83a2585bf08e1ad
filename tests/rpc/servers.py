"""Real servers on loopback."""

import socket
from contextlib import contextmanager

import grpc
import pytest

from roadmesh import rpc
from roadmesh.config import rpc as sections
from roadmesh.rpc.server import Server
from roadmesh.runtime.health import Health

KEY = "a-key-that-must-stay-secret"


def serving(*servicers, health=None, **settings):
    config = sections.Serve.model_validate({"listen": "127.0.0.1:0"} | settings)
    return Server(config, health or Health(), ["query"], servicers)


def channel(server, **settings):
    return rpc.channel(sections.Server(address=server.address, **settings))


@contextmanager
def status(code, details=""):
    """The block must fail with this status."""
    with pytest.raises(grpc.RpcError) as raised:
        yield raised
    assert raised.value.code().name == code, raised.value
    assert details in raised.value.details()


@contextmanager
def closed_port():
    """An address that is ours, and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
